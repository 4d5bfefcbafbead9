// Tells a shuffle's pair entries from the padding between them, and checks its form.
//
// The data bypasses this block. A beat that is at fault does not pass, nor does any after it, and
// the error stays until a reset.
module gf_shuffle_reader #(
    parameter int BUS_BYTES    = 8,
    parameter int PAIR_BEATS   = 3,
    parameter int WHOLE_FRAMES = 1   // if not, a shuffle may be any number of beats, or none
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [8*BUS_BYTES-1:0] in_data_i,
    input  logic [  BUS_BYTES-1:0] in_keep_i,
    input  logic                   in_last_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic                   out_pair_o,   // the beat is part of an entry
    output logic [            2:0] error_o       // 1 format, 3 length
);
  localparam logic [7:0] PAIR_TAG = 8'd1;
  localparam logic [2:0] NONE = 3'd0, FORMAT = 3'd1, LENGTH = 3'd3;
  localparam int INDEX_BITS = PAIR_BEATS > 1 ? $clog2(PAIR_BEATS) : 1;

  logic [INDEX_BITS-1:0] index_q;
  logic [$clog2(4096/BUS_BYTES)-1:0] beat_q;  // in its frame
  logic empty, ends_entry, may_end, malformed, cut, legal;

  assign empty       = WHOLE_FRAMES == 0 && in_last_i && in_keep_i == '0 && index_q == '0;
  assign out_pair_o  = !empty && (index_q != '0 || in_data_i[7:0] == PAIR_TAG);
  assign ends_entry  = !out_pair_o || index_q == INDEX_BITS'(PAIR_BEATS - 1);
  assign may_end     = ends_entry && (WHOLE_FRAMES == 0 || &beat_q);
  assign cut         = !empty && (!(&in_keep_i) || (in_last_i && !may_end));
  assign malformed   = !empty && !out_pair_o && in_data_i != '0;
  assign legal       = error_o == NONE && !cut && !malformed;
  assign out_valid_o = in_valid_i && legal;
  assign in_ready_o  = out_ready_i && legal;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {index_q, beat_q, error_o} <= '0;
    end else if (in_valid_i && error_o == NONE) begin
      if (!legal) error_o <= cut ? LENGTH : FORMAT;
      if (in_ready_o) begin
        index_q <= ends_entry ? '0 : index_q + 1'b1;
        beat_q  <= beat_q + 1'b1;
      end
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // The stream passes straight through, and gf_barrier asserts its handshake.
  `GF_ASSERT(index_is_in_range, 32'(index_q) < PAIR_BEATS)
  `GF_ASSERT_STABLE(error_stays_until_reset, error_o != NONE, error_o)
`endif
endmodule
