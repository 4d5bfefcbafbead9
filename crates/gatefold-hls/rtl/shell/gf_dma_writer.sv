// Writes a stream into queued buffers. A buffer is filled to its end, or to the beat with TLAST.
//
// Beats gather in a block RAM of 32 slots, each a burst of 128 bytes. Only a whole burst goes to a
// port, so its data never waits for the stream. A buffer is reported once memory has answered all
// of its bursts. While halt_i is high, no burst begins.
module gf_dma_writer #(
    parameter int PORTS = 2  // of 64 bits each: 1, 2 or 4
) (
    input  logic                clk_i,
    input  logic                rst_i,           // only while busy_o is low
    input  logic                halt_i,
    output logic                busy_o,          // bursts are under way
    input  logic                give_i,          // a buffer, only with room_o
    input  logic [        31:7] address_i,
    input  logic [        19:7] bytes_i,         // not 0
    output logic                room_o,
    output logic                filled_o,        // the oldest buffer is done with
    output logic [        19:3] filled_bytes_o,
    output logic                filled_last_o,   // it ends with TLAST
    input  logic                collect_i,       // forgets it, only with filled_o
    output logic                finished_o,      // a pulse: the beat with TLAST is in memory

    output logic                space_o,         // for three more beats at least
    input  logic                valid_i,
    input  logic [64*PORTS-1:0] data_i,
    input  logic [         2:0] words_i,         // that count; all but on the last beat
    input  logic                last_i,

    output logic [   PORTS-1:0] awvalid_o,
    input  logic [   PORTS-1:0] awready_i,
    output logic [32*PORTS-1:0] awaddr_o,
    output logic [ 4*PORTS-1:0] awlen_o,
    output logic [   PORTS-1:0] wvalid_o,
    input  logic [   PORTS-1:0] wready_i,
    output logic [64*PORTS-1:0] wdata_o,
    output logic [   PORTS-1:0] wlast_o,
    input  logic [   PORTS-1:0] bvalid_i
);
  if (PORTS != 1 && PORTS != 2 && PORTS != 4) begin : g_illegal
    $error("gf_dma_writer: PORTS must be 1, 2 or 4");
  end

  localparam int PORT_BITS = $clog2(PORTS), TURN_BITS = PORTS > 1 ? PORT_BITS : 1;
  localparam int BEAT_BITS = 4 - PORT_BITS, PLACE_BITS = 5 - PORT_BITS + BEAT_BITS;

  // ---- Gathering

  (* ram_style = "block", no_rw_check *) logic [64*PORTS-1:0] slots[32<<BEAT_BITS];
  logic [5:0] gathered_q, started_q, answered;
  logic [BEAT_BITS-1:0] beat_q, top_beat;
  logic [2:0] top_words;
  logic gathers, whole, is_last, start, unused_gathered_room, unused_gathered_busy;

  assign gathers = valid_i && (last_i || &beat_q);

  always_ff @(posedge clk_i) begin
    if (valid_i) slots[{gathered_q[4:0], beat_q}] <= data_i;
    space_o <= 6'(gathered_q - answered) < 6'd28;

    if (rst_i || gathers) beat_q <= '0;
    else if (valid_i) beat_q <= beat_q + 1'b1;
    if (rst_i) gathered_q <= '0;
    else if (gathers) gathered_q <= gathered_q + 1'b1;
  end

  gf_fifo #(
      .WIDTH(BEAT_BITS + 4),
      .DEPTH(32)
  ) u_gathered (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (gathers),
      .in_ready_o (unused_gathered_room),
      .in_data_i  ({beat_q, words_i, last_i}),
      .out_valid_o(whole),
      .out_ready_i(start),
      .out_data_o ({top_beat, top_words, is_last}),
      .busy_o     (unused_gathered_busy)
  );

  // ---- Sending

  logic [31:7] address;
  logic [TURN_BITS-1:0] turn_q;
  logic [PORTS-1:0] starts, fetches, fetched_q, rooms;
  logic [PORTS-1:0][5+BEAT_BITS:0] requests;
  logic [5+BEAT_BITS-1:0] fetch_at;
  logic [64*PORTS-1:0] data_q;
  logic due, is_final, fetch_ends, ends_q, advance, unused_empty, unused_tag;

  assign start   = starts != '0;
  assign busy_o  = started_q != answered;
  // One port is served in every cycle, so a beat may have to wait at the RAM. Several take turns,
  // and each fetches only when it has room.
  assign advance = PORTS > 1 || !fetched_q[0] || rooms[0];

  gf_dma_buffers u_buffers (
      .clk_i,
      .rst_i,
      .give_i,
      .address_i,
      .extra_bursts_i(bytes_i - 1'b1),
      .tag_i    (1'b0),
      .return_i (collect_i),
      .room_o,
      .empty_o  (unused_empty),
      .valid_o  (due),
      .address_o(address),
      .final_o  (is_final),
      .tag_o    (unused_tag),
      .step_i   (start),
      .cut_i    (is_last)
  );

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    logic [PLACE_BITS-1:0] place;
    logic [4:0] slot;
    logic free, wants, ends;

    assign starts[p] = due && whole && !halt_i && free && (started_q & 6'(PORTS - 1)) == 6'(p);
    assign fetches[p] = wants && turn_q == TURN_BITS'(p) && (PORTS > 1 ? rooms[p] : advance);
    assign slot = 5'(place[PLACE_BITS-1:BEAT_BITS]) << PORT_BITS | 5'(p);
    assign requests[p] = {ends, slot, place[BEAT_BITS-1:0]};

    gf_dma_write_port #(
        .PORTS(PORTS)
    ) u_port (
        .clk_i,
        .rst_i,
        .free_o   (free),
        .start_i  (starts[p]),
        .address_i(address),
        .length_i (4'(top_beat) << PORT_BITS | 4'(PORTS - 1)),
        .wants_o  (wants),
        .place_o  (place),
        .ends_o   (ends),
        .fetch_i  (fetches[p]),
        .room_o   (rooms[p]),
        .valid_i  (fetched_q[p]),
        .data_i   (data_q),
        .ends_i   (ends_q),
        .awvalid_o(awvalid_o[p]),
        .awready_i(awready_i[p]),
        .awaddr_o (awaddr_o[32*p+:32]),
        .awlen_o  (awlen_o[4*p+:4]),
        .wvalid_o (wvalid_o[p]),
        .wready_i (wready_i[p]),
        .wdata_o  (wdata_o[64*p+:64]),
        .wlast_o  (wlast_o[p])
    );
  end

  gf_select #(
      .INPUTS(PORTS),
      .WIDTH (6 + BEAT_BITS)
  ) u_request (
      .index_i(turn_q),
      .items_i(requests),
      .item_o ({fetch_ends, fetch_at})
  );

  always_ff @(posedge clk_i) begin
    turn_q <= rst_i || PORTS == 1 ? '0 : turn_q + 1'b1;
    if (advance) data_q <= slots[fetch_at];
    if (advance) ends_q <= fetch_ends;

    if (rst_i) begin
      {fetched_q, started_q} <= '0;
    end else begin
      if (advance) fetched_q <= fetches;
      if (start) started_q <= started_q + 1'b1;
    end
  end

  // ---- Reporting

  logic [19:3] total_q;
  logic [4:0] words;
  logic answer, answer_q, closes, closes_last, closed_q;
  logic unused_sent_valid, unused_sent_room, unused_sent_busy, unused_room, unused_busy;

  gf_dma_order #(
      .PORTS(PORTS)
  ) u_order (
      .clk_i,
      .rst_i,
      .finished_i(bvalid_i),
      .step_o    (answer),
      .count_o   (answered)
  );

  // A burst's entry is through this queue before its data has left.
  gf_fifo #(
      .WIDTH(7),
      .DEPTH(32)
  ) u_sent (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (start),
      .in_ready_o (unused_sent_room),
      .in_data_i  ({(5'(top_beat) << PORT_BITS) + 5'(top_words), is_final || is_last, is_last}),
      .out_valid_o(unused_sent_valid),
      .out_ready_i(answer_q),
      .out_data_o ({words, closes, closes_last}),
      .busy_o     (unused_sent_busy)
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {answer_q, closed_q, finished_o, total_q} <= '0;
    end else begin
      answer_q   <= answer;
      closed_q   <= answer_q && closes;
      finished_o <= answer_q && closes_last;
      total_q    <= (closed_q ? '0 : total_q) + (answer_q ? 17'(words) : '0);
    end
  end

  gf_fifo #(
      .WIDTH(18),
      .DEPTH(4)
  ) u_filled (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (closed_q),
      .in_ready_o (unused_room),
      .in_data_i  ({total_q, finished_o}),
      .out_valid_o(filled_o),
      .out_ready_i(collect_i),
      .out_data_o ({filled_bytes_o, filled_last_o}),
      .busy_o     (unused_busy)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // The ports assert AXI's rules.
  `GF_ASSERT_IF(slots_do_not_overflow, valid_i, 6'(gathered_q - answered) < 6'd32)
  `GF_ASSERT(bursts_start_after_they_are_gathered,
             6'(started_q - answered) <= 6'(gathered_q - answered))
  `GF_ASSERT_IF(response_follows_a_burst, bvalid_i != '0, busy_o)
  `GF_ASSERT_IF(only_filled_buffers_are_collected, collect_i, filled_o)
  `GF_ASSERT_IF(gathered_queue_has_room, gathers, unused_gathered_room)
  `GF_ASSERT_IF(sent_queue_has_room, start, unused_sent_room)
  `GF_ASSERT_IF(burst_is_known_before_its_response, answer_q, unused_sent_valid)
  `GF_ASSERT_IF(filled_queue_has_room, closed_q, unused_room)
`endif
endmodule
