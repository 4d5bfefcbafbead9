// Takes the setup that opens a task, 64 bits a cycle, and lets the rest pass.
//
// The header, if there is one, stays in header_o. Then the table's entries, and the padding after
// them, leave one by one with their number. Nothing passes until the last has left. The data
// bypasses this block; only the handshake goes through. A wipe gives every entry again, as zeros.
module gf_setup #(
    parameter int BUS_BITS     = 128,
    parameter int HEADER_WORDS = 4,    // of 64 bits: 0 or 4
    parameter int TABLE_WORDS  = 8,    // a multiple of 4
    parameter int ENTRY_WORDS  = 2,
    parameter int NUMBER_BITS  = 3,
    parameter int SEALED       = 0     // whether wipe_i works
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      wipe_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [      BUS_BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [             128:0] header_o,     // `tail` above the origin
    output logic                      write_o,
    output logic [   NUMBER_BITS-1:0] number_o,
    output logic [64*ENTRY_WORDS-1:0] entry_o
);
  localparam int WORDS = HEADER_WORDS + TABLE_WORDS;

  if (WORDS < 4 || WORDS % 4 != 0 || ENTRY_WORDS < 1 || ENTRY_WORDS > 2) begin : g_illegal
    $error("gf_setup: the setup must be a multiple of 4 words, and ENTRY_WORDS 1 or 2");
  end

  localparam int BEAT_WORDS = BUS_BITS / 64;
  localparam int PLACE_BITS = BEAT_WORDS > 1 ? $clog2(BEAT_WORDS) : 1;
  localparam int COUNT_BITS = $clog2(WORDS);

  logic [COUNT_BITS-1:0] taken_q;
  logic [63:0] word;
  logic in_header_q, loading_q, wipe, take, open, beat_ends;

  assign wipe        = SEALED != 0 && wipe_i;
  assign take        = loading_q && in_valid_i;
  assign open        = !loading_q && !write_o;
  assign beat_ends   = BEAT_WORDS == 1 || &taken_q[PLACE_BITS-1:0];
  assign in_ready_o  = loading_q ? beat_ends : open && out_ready_i;
  assign out_valid_o = open && in_valid_i;

  gf_select #(
      .INPUTS(BEAT_WORDS),
      .WIDTH (64)
  ) u_word (
      .index_i(taken_q[PLACE_BITS-1:0]),
      .items_i(in_data_i),
      .item_o (word)
  );

  always_ff @(posedge clk_i) begin
    if (wipe) begin
      header_o <= '0;
      entry_o  <= '0;
    end else if (take) begin
      if (in_header_q && taken_q[1:0] == 2'd0) header_o[63:0] <= word;
      if (in_header_q && taken_q[1:0] == 2'd1) header_o[127:64] <= word;
      if (in_header_q && taken_q[1:0] == 2'd2) header_o[128] <= word[0];
      entry_o <= (64 * ENTRY_WORDS)'({word, entry_o} >> 64);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      taken_q     <= '0;
      in_header_q <= HEADER_WORDS != 0;
      loading_q   <= 1'b1;
    end else if (take) begin
      taken_q <= taken_q + 1'b1;
      if (&taken_q[1:0]) in_header_q <= 1'b0;
      if (taken_q == COUNT_BITS'(WORDS - 1)) loading_q <= 1'b0;
    end
    if (rst_i && !wipe) begin
      write_o  <= 1'b0;
      number_o <= '0;
    end else begin
      write_o  <= wipe || (take && !in_header_q && (ENTRY_WORDS == 1 || taken_q[0]));
      number_o <= number_o + NUMBER_BITS'(write_o);
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(input_holds, in_valid_i, in_ready_o, in_data_i)
  `GF_ASSERT_NEXT(output_holds, out_valid_o && !out_ready_i, out_valid_o)
  `GF_ASSERT_IF(count_is_in_range, loading_q, 32'(taken_q) < WORDS)
  `GF_ASSERT(wipe_comes_only_in_reset, !wipe)
`endif
endmodule
