// Follows the entries of a worker's output (docs/internals/worker.md), and lifts out each pair's
// key.
//
// The beats bypass this block. One may pass only while ready_o is high.
module gf_key_reader #(
    parameter int BUS_BYTES  = 8,
    parameter int KEY_BYTES  = 16,  // with 0, key_o is zero
    parameter int PAIR_BEATS = 3
) (
    input  logic                                         clk_i,
    input  logic                                         rst_i,
    input  logic [                      8*BUS_BYTES-1:0] data_i,
    output logic                                         ready_o,
    input  logic                                         passes_i,
    output logic                                         pair_o,        // the beat is a pair's
    output logic                                         ends_entry_o,
    output logic                                         key_valid_o,
    input  logic                                         key_ready_i,
    output logic [8*(KEY_BYTES > 0 ? KEY_BYTES : 1)-1:0] key_o
);
  localparam logic [7:0] PAIR_TAG = 8'd1, TEXT_TAG = 8'd2;
  localparam int TEXT_HEADER_BYTES = 8;
  localparam int MOST_TEXT_BEATS = (TEXT_HEADER_BYTES + 255) / BUS_BYTES + 1;
  localparam int INDEX_BITS = $clog2(PAIR_BEATS > MOST_TEXT_BEATS ? PAIR_BEATS : MOST_TEXT_BEATS);
  // The tag comes before the key.
  localparam logic [INDEX_BITS-1:0] KEY_ENDS = INDEX_BITS'(KEY_BYTES / BUS_BYTES);
  localparam int HELD_BITS = 8 * BUS_BYTES * (KEY_BYTES / BUS_BYTES + 1);
  localparam int KEY_BITS = 8 * (KEY_BYTES > 0 ? KEY_BYTES : 1);

  logic [INDEX_BITS-1:0] index_q, last_q, last;
  logic [7:0] tag, count;
  logic pair_q, keyed_q, key_beat;

  assign {count, tag} = data_i[15:0];

  always_comb begin
    if (index_q != '0) last = last_q;
    else if (tag == PAIR_TAG) last = INDEX_BITS'(PAIR_BEATS - 1);
    else if (tag == TEXT_TAG) last = INDEX_BITS'((TEXT_HEADER_BYTES - 1 + 32'(count)) / BUS_BYTES);
    else last = '0;
  end

  assign pair_o       = index_q == '0 ? tag == PAIR_TAG : pair_q;
  assign ends_entry_o = index_q == last;
  assign key_beat     = pair_o && !keyed_q;
  assign ready_o      = !key_beat || !key_valid_o || key_ready_i;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {index_q, last_q, pair_q, keyed_q, key_valid_o} <= '0;
    end else begin
      if (key_ready_i) key_valid_o <= 1'b0;
      if (passes_i) begin
        {last_q, pair_q} <= {last, pair_o};
        if (key_beat && index_q == KEY_ENDS) {keyed_q, key_valid_o} <= '1;
        if (ends_entry_o) {index_q, keyed_q} <= '0;
        else index_q <= index_q + 1'b1;
      end
    end
  end

  // The key's beats shift in from the top.
  logic [HELD_BITS-1:0] held_q;
  logic unused_held;

  assign key_o       = KEY_BYTES > 0 ? held_q[8+:KEY_BITS] : KEY_BITS'(0);
  assign unused_held = ^held_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) held_q <= HELD_BITS'(0);
    else if (passes_i && key_beat) held_q <= HELD_BITS'({data_i, held_q} >> 8 * BUS_BYTES);
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(key_holds, key_valid_o, key_ready_i, key_o)
  `GF_ASSERT_IF(beat_waits_for_room, passes_i, ready_o)
`endif
endmodule
