// Routes a worker's output into the frames of a mapper's streams (docs/reference/format.md): text
// and the trailer into part 0, and each pair into the shuffle that the MAC of its key chooses.
//
// The PRF is outside, and answers keys in their order. A round of the shuffles' frames is never
// interrupted, and part 0's last frame is the last of all.
module gf_partitioner #(
    parameter int BUS_BYTES   = 8,
    parameter int KEY_BYTES   = 16,
    parameter int PAIR_BEATS  = 3,
    parameter int PARTITIONS  = 3,   // 1 to 16
    parameter int QUEUE_DEPTH = 32,  // beats that wait for the PRF: a power of two
    parameter int SEALED      = 0    // whether wipe_i works, as for gf_fifo and gf_frame_store
) (
    input  logic                                         clk_i,
    input  logic                                         rst_i,
    input  logic                                         wipe_i,
    input  logic                                         in_valid_i,
    output logic                                         in_ready_o,
    input  logic [                      8*BUS_BYTES-1:0] in_data_i,
    input  logic                                         in_last_i,
    output logic                                         key_valid_o,
    input  logic                                         key_ready_i,
    output logic [8*(KEY_BYTES > 0 ? KEY_BYTES : 1)-1:0] key_o,
    input  logic                                         mac_valid_i,
    output logic                                         mac_ready_o,
    input  logic [                                 15:0] mac_i,
    output logic                                         out_valid_o,
    input  logic                                         out_ready_i,
    output logic [                      8*BUS_BYTES-1:0] out_data_o,
    output logic [                                  4:0] out_part_o,
    output logic                                         out_ends_frame_o,
    output logic                                         out_closing_o,     // its stream's last frame
    output logic                                         out_last_o,
    output logic                                         busy_o
);
  if (QUEUE_DEPTH <= KEY_BYTES / BUS_BYTES) begin : g_illegal
    $error("gf_partitioner: the queue must hold all the beats of a key");
  end

  localparam int BUS_BITS = 8 * BUS_BYTES;

  // The number of partitions is small, so a few additions spare a multiplier.
  function automatic logic [3:0] partition_of(logic [15:0] mac);
    logic [19:0] product;
    product = '0;
    for (int i = 0; i < 5; i++) if (PARTITIONS[i]) product = product + (20'(mac) << i);
    partition_of = product[19:16];
  endfunction

  // ---- Beats wait while their key goes through the PRF

  logic [BUS_BITS-1:0] data;
  logic [3:0] partition;
  logic key_room, queue_room, in_pair, in_ends_entry, queue_busy, unused_partitions_busy;
  logic queued, pair, ends_entry, last, partition_known, route;

  assign in_ready_o = key_room && queue_room;

  gf_key_reader #(
      .BUS_BYTES (BUS_BYTES),
      .KEY_BYTES (KEY_BYTES),
      .PAIR_BEATS(PAIR_BEATS)
  ) u_keys (
      .clk_i,
      .rst_i,
      .data_i      (in_data_i),
      .ready_o     (key_room),
      .passes_i    (in_valid_i && in_ready_o),
      .pair_o      (in_pair),
      .ends_entry_o(in_ends_entry),
      .key_valid_o,
      .key_ready_i,
      .key_o
  );

  gf_fifo #(
      .WIDTH (3 + BUS_BITS),
      .DEPTH (QUEUE_DEPTH),
      .SEALED(SEALED)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i (in_valid_i && key_room),
      .in_ready_o (queue_room),
      .in_data_i  ({in_last_i, in_ends_entry, in_pair, in_data_i}),
      .out_valid_o(queued),
      .out_ready_i(route),
      .out_data_o ({last, ends_entry, pair, data}),
      .busy_o     (queue_busy)
  );

  gf_fifo #(
      .WIDTH (4),
      .DEPTH (16),
      .SEALED(SEALED)
  ) u_partitions (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i (mac_valid_i),
      .in_ready_o (mac_ready_o),
      .in_data_i  (partition_of(mac_i)),
      .out_valid_o(partition_known),
      .out_ready_i(route && pair && ends_entry),
      .out_data_o (partition),
      .busy_o     (unused_partitions_busy)
  );

  // ---- Frames

  logic [BUS_BITS-1:0] shuffle_data, result_data;
  logic [3:0] shuffle_stream, unused_result_stream;
  logic shuffle_room, shuffle_valid, shuffle_ends_frame, shuffle_closing;
  logic result_room, result_valid, result_ends_frame, result_closing;
  logic shuffle_busy, result_busy, ending_q, result_turn_q;

  assign route = queued && !ending_q && shuffle_room && result_room && (!pair || partition_known);

  // The trailer's last beat also ends the shuffles, with a beat of padding.
  gf_frame_store #(
      .BUS_BYTES(BUS_BYTES),
      .STREAMS  (PARTITIONS),
      .PADDED   (1),
      .SEALED   (SEALED)
  ) u_shuffles (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i      (route && (pair || last)),
      .in_ready_o      (shuffle_room),
      .in_data_i       (pair ? data : '0),
      .in_stream_i     (pair ? partition : '0),
      .in_last_i       (last),
      .out_valid_o     (shuffle_valid),
      .out_ready_i     (out_ready_i && !result_turn_q),
      .out_data_o      (shuffle_data),
      .out_stream_o    (shuffle_stream),
      .out_ends_frame_o(shuffle_ends_frame),
      .out_closing_o   (shuffle_closing),
      .busy_o          (shuffle_busy)
  );

  gf_frame_store #(
      .BUS_BYTES(BUS_BYTES),
      .STREAMS  (1),
      .PADDED   (0),
      .SEALED   (SEALED)
  ) u_result (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i      (route && !pair),
      .in_ready_o      (result_room),
      .in_data_i       (data),
      .in_stream_i     (4'd0),
      .in_last_i       (last),
      .out_valid_o     (result_valid),
      .out_ready_i     (out_ready_i && result_turn_q),
      .out_data_o      (result_data),
      .out_stream_o    (unused_result_stream),
      .out_ends_frame_o(result_ends_frame),
      .out_closing_o   (result_closing),
      .busy_o          (result_busy)
  );

  assign {out_valid_o, out_data_o, out_part_o, out_ends_frame_o, out_closing_o} = result_turn_q
      ? {result_valid, result_data, 5'd0, result_ends_frame, result_closing}
      : {shuffle_valid, shuffle_data, 5'(shuffle_stream) + 1'b1, shuffle_ends_frame, shuffle_closing};
  assign out_last_o = result_turn_q && result_closing && result_ends_frame;
  assign busy_o = queue_busy || shuffle_busy || result_busy;

  // Part 0 has its turn only while no round is due. If it waits long, it holds up the pairs.
  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {ending_q, result_turn_q} <= '0;
    end else begin
      ending_q <= (route && last) || (ending_q && result_busy);
      if (result_turn_q) result_turn_q <= !(result_ends_frame && out_ready_i);
      else result_turn_q <= result_valid && !shuffle_busy;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i,
                       {out_data_o, out_part_o, out_ends_frame_o, out_closing_o, out_last_o})
  `GF_ASSERT_IF(part_is_in_range, out_valid_o, 32'(out_part_o) <= PARTITIONS)
  `GF_ASSERT_IF(shuffles_end_before_the_result, out_valid_o && out_last_o, !shuffle_busy)
`endif
endmodule
