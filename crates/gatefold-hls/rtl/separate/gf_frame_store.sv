// Gathers the beats of several streams into frames of 4,096 bytes, in block RAM.
//
// When any stream has a frame full, or with the last beat, a round leaves: a frame of each stream
// in turn. The next round gathers meanwhile. Nothing else reveals which stream a beat was for.
//
// wipe_i, which only comes during a reset, writes in_data_i over a beat of the RAM a cycle.
module gf_frame_store #(
    parameter int BUS_BYTES = 8,
    parameter int STREAMS   = 3,  // 1 to 16
    parameter int PADDED    = 1,  // whether zeros fill every frame up; if not, there is one stream
    parameter int SEALED    = 0   // whether wipe_i works
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   wipe_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,        // depends on no input
    input  logic [8*BUS_BYTES-1:0] in_data_i,
    input  logic [            3:0] in_stream_i,
    input  logic                   in_last_i,         // ends every stream
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [8*BUS_BYTES-1:0] out_data_o,        // zero while not valid
    output logic [            3:0] out_stream_o,
    output logic                   out_ends_frame_o,
    output logic                   out_closing_o,     // the round is the last
    output logic                   busy_o             // a round is due, or on its way out
);
  if (STREAMS < 1 || STREAMS > (PADDED != 0 ? 16 : 1)) begin : g_illegal
    $error("gf_frame_store: STREAMS must be 1 to 16, and 1 unless PADDED");
  end

  localparam int BEAT_BITS = $clog2(4096 / BUS_BYTES);
  localparam int FILL_BITS = BEAT_BITS + 1;
  localparam int DEPTH = STREAMS << (1 + BEAT_BITS);
  localparam int ADDRESS_BITS = $clog2(DEPTH);
  localparam int STREAM_BITS = STREAMS > 1 ? $clog2(STREAMS) : 1;

  // Each stream has two halves. One gathers while the other is sent.
  (* no_rw_check *) logic [8*BUS_BYTES-1:0] beats[DEPTH];
  logic [FILL_BITS*STREAMS-1:0] fills_q, sent_fills_q;
  logic [FILL_BITS-1:0] fill, sent_fill;
  logic [ADDRESS_BITS-1:0] wiped_q, write_at, read_at;
  logic [BEAT_BITS-1:0] beat_q;
  logic [3:0] stream_q;
  logic half_q, due_q, last_q, sending_q, closing_q;
  logic wipe, write, swap, advance, read, stored, ends_frame, ends_round;

  gf_select #(
      .INPUTS(STREAMS),
      .WIDTH (FILL_BITS)
  ) u_fill (
      .index_i(in_stream_i[STREAM_BITS-1:0]),
      .items_i(fills_q),
      .item_o (fill)
  );

  assign wipe       = SEALED != 0 && wipe_i;
  assign in_ready_o = !due_q;
  assign write      = in_valid_i && in_ready_o;
  assign write_at   = wipe ? wiped_q : ADDRESS_BITS'({in_stream_i, half_q, fill[BEAT_BITS-1:0]});
  assign swap       = due_q && !sending_q;

  assign advance    = !out_valid_o || out_ready_i;
  assign read       = sending_q && advance;
  assign read_at    = ADDRESS_BITS'({stream_q, !half_q, beat_q});
  assign sent_fill  = sent_fills_q[FILL_BITS-1:0];
  assign stored     = sending_q && FILL_BITS'(beat_q) < sent_fill;
  assign ends_frame = PADDED != 0 ? &beat_q : FILL_BITS'(beat_q) + 1'b1 == sent_fill;
  assign ends_round = ends_frame && stream_q == 4'(STREAMS - 1);
  assign busy_o     = due_q || sending_q || out_valid_o;

  always_ff @(posedge clk_i) begin
    wiped_q <= wipe && wiped_q != ADDRESS_BITS'(DEPTH - 1) ? wiped_q + 1'b1 : '0;
    if (write || wipe) beats[write_at] <= in_data_i;
    if (rst_i || (advance && !stored)) out_data_o <= '0;
    else if (advance) out_data_o <= beats[read_at];
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || swap) begin
      {fills_q, due_q, last_q} <= '0;
    end else if (write) begin
      {due_q, last_q} <= {in_last_i || &fill[BEAT_BITS-1:0], in_last_i};
      for (int i = 0; i < STREAMS; i++) begin
        if (in_stream_i == 4'(i)) fills_q[FILL_BITS*i+:FILL_BITS] <= fill + 1'b1;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {half_q, sending_q, closing_q, sent_fills_q, stream_q, beat_q} <= '0;
    end else if (swap) begin
      {half_q, sending_q, closing_q, sent_fills_q} <= {!half_q, 1'b1, last_q, fills_q};
    end else if (read) begin
      beat_q <= ends_frame ? '0 : beat_q + 1'b1;
      if (ends_frame) sent_fills_q <= sent_fills_q >> FILL_BITS;
      if (ends_round) {sending_q, stream_q} <= '0;
      else if (ends_frame) stream_q <= stream_q + 1'b1;
    end

    if (rst_i) begin
      {out_valid_o, out_stream_o, out_ends_frame_o, out_closing_o} <= '0;
    end else if (advance) begin
      {out_valid_o, out_stream_o, out_closing_o} <= {sending_q, stream_q, closing_q};
      out_ends_frame_o <= ends_frame;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i,
                       {out_data_o, out_stream_o, out_ends_frame_o, out_closing_o})
  `GF_ASSERT_IF(output_is_zero_unless_valid, !out_valid_o, out_data_o == '0)
  `GF_ASSERT_IF(stream_is_in_range, write, 32'(in_stream_i) < STREAMS)
  `GF_ASSERT_IF(no_overflow, write, !fill[BEAT_BITS])
  `GF_ASSERT(wipe_comes_only_in_reset, !wipe)
`endif
endmodule
