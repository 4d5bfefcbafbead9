// AES-256 of UNITS blocks in lockstep, on one round key. A batch takes 14 cycles.
//
// The results stay until the next finish_i. They lack the last round key, which round_key_o is
// from due_o until the next load.
module gf_aes_batch #(
    parameter int UNITS = 3
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    output logic                 idle_o,
    input  logic                 load_i,      // when idle, or with finish_i
    input  logic [        255:0] key_i,
    input  logic [128*UNITS-1:0] blocks_i,    // with the low half of key_i added
    output logic                 due_o,       // only the last round is left
    input  logic                 finish_i,    // do it
    output logic [        127:0] round_key_o,
    output logic [128*UNITS-1:0] results_o
);
  localparam logic [3:0] LAST_MIX = 4'd13;

  logic [3:0] round_q;
  logic mix_q;

  assign idle_o = !mix_q && !due_o;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {round_q, mix_q, due_o} <= '0;
    end else if (mix_q) begin
      {round_q, mix_q, due_o} <= {round_q + 1'b1, round_q != LAST_MIX, round_q == LAST_MIX};
    end else begin
      {round_q, mix_q, due_o} <= {4'd1, load_i, due_o && !finish_i};
    end
  end

  gf_aes_schedule u_schedule (
      .clk_i,
      .rst_i,
      .load_i,
      .key_i,
      .step_i (mix_q),
      .round_i(round_q),
      .round_key_o
  );

  for (genvar unit = 0; unit < UNITS; unit++) begin : g_unit
    gf_aes_unit u_unit (
        .clk_i,
        .rst_i,
        .load_i,
        .block_i    (blocks_i[128*unit+:128]),
        .mix_i      (mix_q),
        .round_key_i(round_key_o),
        .finish_i,
        .result_o   (results_o[128*unit+:128])
    );
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_IF(load_waits_for_the_last_batch, load_i, idle_o || finish_i)
  `GF_ASSERT_IF(finish_waits_for_the_last_round, finish_i, due_o)
`endif
endmodule
