// Sends the pairs that one record emitted, one a cycle, straight from the map kernel's outputs.
//
// done_o says that no pair will be left after this cycle. Only then may advance_i replace the
// record.
module gf_emitter #(
    parameter int EMITS      = 3,  // places in the kernel that emit
    parameter int KEY_BITS   = 8,
    parameter int VALUE_BITS = 4
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic                           advance_i,
    input  logic                           valid_i,      // the kernel's outputs are a record's
    input  logic [              EMITS-1:0] emit_i,
    input  logic [     EMITS*KEY_BITS-1:0] keys_i,
    input  logic [   EMITS*VALUE_BITS-1:0] values_i,
    output logic                           done_o,
    output logic                           out_valid_o,
    input  logic                           out_ready_i,
    output logic [VALUE_BITS+KEY_BITS-1:0] out_pair_o    // the value above the key
);
  if (EMITS < 1 || KEY_BITS < 1 || VALUE_BITS < 1) begin : g_illegal
    $error("gf_emitter: every parameter must be 1 at least");
  end

  logic [EMITS-1:0] sent_q, waiting, first;

  assign waiting = emit_i & ~sent_q & {EMITS{valid_i}};
  assign done_o  = !out_valid_o || (out_ready_i && waiting == first);

  // The same as `waiting & -waiting`, whose carry chain would delay advance_i.
  always_comb begin
    out_valid_o = 1'b0;
    for (int i = 0; i < EMITS; i++) begin
      first[i]    = waiting[i] && !out_valid_o;
      out_valid_o = waiting[i] || out_valid_o;
    end
  end

  always_comb begin
    out_pair_o = {values_i[0+:VALUE_BITS], keys_i[0+:KEY_BITS]};
    for (int i = 1; i < EMITS; i++) begin
      if (first[i]) out_pair_o = {values_i[i*VALUE_BITS+:VALUE_BITS], keys_i[i*KEY_BITS+:KEY_BITS]};
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || advance_i) sent_q <= '0;
    else if (out_ready_i) sent_q <= sent_q | first;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_pair_o)
  `GF_ASSERT(one_pair_at_a_time, $onehot0(first))
  `GF_ASSERT_IF(no_pair_is_skipped, advance_i, done_o)
`endif
endmodule
