// Reads queued buffers from memory, and sends their bytes as one stream.
//
// Bursts of 128 bytes go to the ports in turn. Each has one of 32 slots in a block RAM before it is
// asked for, so RREADY can stay high. A buffer is read in whole beats, and an empty one as one beat
// with TKEEP 0. While halt_i is high, nothing more is asked for or taken from the slots.
module gf_dma_reader #(
    parameter int PORTS = 2  // of 64 bits each: 1, 2 or 4
) (
    input  logic                clk_i,
    input  logic                rst_i,      // only while busy_o is low
    input  logic                halt_i,
    output logic                busy_o,     // bursts are under way
    input  logic                give_i,     // a buffer, only with room_o
    input  logic [        31:7] address_i,
    input  logic [        19:0] bytes_i,
    input  logic                last_i,     // it ends with TLAST
    output logic                room_o,
    output logic                empty_o,    // the stream has taken every buffer

    output logic [   PORTS-1:0] arvalid_o,
    input  logic [   PORTS-1:0] arready_i,
    output logic [32*PORTS-1:0] araddr_o,
    output logic [ 4*PORTS-1:0] arlen_o,
    input  logic [   PORTS-1:0] rvalid_i,
    input  logic [64*PORTS-1:0] rdata_i,
    input  logic [   PORTS-1:0] rlast_i,

    output logic [64*PORTS-1:0] tdata_o,
    output logic [ 8*PORTS-1:0] tkeep_o,
    output logic                tlast_o,
    output logic                tvalid_o,
    input  logic                tready_i
);
  if (PORTS != 1 && PORTS != 2 && PORTS != 4) begin : g_illegal
    $error("gf_dma_reader: PORTS must be 1, 2 or 4");
  end

  localparam int PORT_BITS = $clog2(PORTS), TURN_BITS = PORTS > 1 ? PORT_BITS : 1;
  localparam int BYTE_BITS = 3 + PORT_BITS;  // of a byte's place in its beat
  localparam int BEAT_BITS = 7 - BYTE_BITS, PLACE_BITS = 5 - PORT_BITS + BEAT_BITS;

  // How a buffer ends.
  typedef struct packed {
    logic       last;
    logic       empty;
    logic [6:0] top;    // its last byte's place in its burst
  } tail_t;

  // ---- Requesting bursts

  tail_t tail;
  logic [31:7] address;
  logic [19:0] top;
  logic [5:0] asked_q, landed, taken_q;
  logic [PORTS-1:0] asks;
  logic due, is_final, slot_free_q, ask, returned;

  assign top = bytes_i - 20'(bytes_i != '0);
  assign ask = asks != '0;
  assign busy_o = asked_q != landed;

  gf_dma_buffers #(
      .TAG_BITS(9)
  ) u_buffers (
      .clk_i,
      .rst_i,
      .give_i,
      .address_i,
      .extra_bursts_i(top[19:7]),
      .tag_i    ({last_i, bytes_i == '0, top[6:0]}),
      .return_i (returned),
      .room_o,
      .empty_o,
      .valid_o  (due),
      .address_o(address),
      .final_o  (is_final),
      .tag_o    (tail),
      .step_i   (ask),
      .cut_i    (1'b0)
  );

  always_ff @(posedge clk_i) begin
    // It is a cycle old, but no two bursts are asked for in a row.
    slot_free_q <= 6'(asked_q - taken_q) < 6'd32;
    if (rst_i) asked_q <= '0;
    else if (ask) asked_q <= asked_q + 1'b1;
  end

  // ---- Storing their data

  (* ram_style = "block", no_rw_check *) logic [64*PORTS-1:0] slots[32<<BEAT_BITS];
  logic [TURN_BITS-1:0] turn_q;
  logic [PORTS-1:0] arrives, ends;
  logic [PORTS-1:0][64*PORTS+5+BEAT_BITS-1:0] arrivals;
  logic [64*PORTS+5+BEAT_BITS-1:0] arrival;
  logic [64*PORTS-1:0] landing_q;
  logic [5+BEAT_BITS-1:0] landing_at_q;
  logic lands_q, unused_step;

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    logic [64*PORTS-1:0] data;
    logic [PLACE_BITS-1:0] place;
    logic [4:0] slot;

    assign asks[p] = due && slot_free_q && !halt_i && !arvalid_o[p] && (asked_q & 6'(PORTS - 1)) == 6'(p);
    assign slot = 5'(place[PLACE_BITS-1:BEAT_BITS]) << PORT_BITS | 5'(p);
    assign arrivals[p] = {data, slot, place[BEAT_BITS-1:0]};

    gf_dma_read_port #(
        .PORTS(PORTS)
    ) u_port (
        .clk_i,
        .rst_i,
        .ask_i    (asks[p]),
        .address_i(address),
        .length_i (is_final ? tail.top[6:3] | 4'(PORTS - 1) : 4'd15),
        .arvalid_o(arvalid_o[p]),
        .arready_i(arready_i[p]),
        .araddr_o (araddr_o[32*p+:32]),
        .arlen_o  (arlen_o[4*p+:4]),
        .rvalid_i (rvalid_i[p]),
        .rdata_i  (rdata_i[64*p+:64]),
        .rlast_i  (rlast_i[p]),
        .turn_i   (turn_q == TURN_BITS'(p)),
        .valid_o  (arrives[p]),
        .data_o   (data),
        .place_o  (place),
        .ends_o   (ends[p])
    );
  end

  gf_select #(
      .INPUTS(PORTS),
      .WIDTH (64 * PORTS + 5 + BEAT_BITS)
  ) u_arrival (
      .index_i(turn_q),
      .items_i(arrivals),
      .item_o (arrival)
  );

  gf_dma_order #(
      .PORTS(PORTS)
  ) u_order (
      .clk_i,
      .rst_i,
      .finished_i(arrives & ends),
      .step_o    (unused_step),
      .count_o   (landed)
  );

  always_ff @(posedge clk_i) begin
    turn_q <= rst_i || PORTS == 1 ? '0 : turn_q + 1'b1;
    {lands_q, landing_q, landing_at_q} <= {arrives != '0, arrival};
    if (lands_q) slots[landing_at_q] <= landing_q;
  end

  // ---- Sending

  tail_t burst_tail;
  logic [64*PORTS-1:0] data_q;
  logic [8*PORTS-1:0] keep;
  logic [BEAT_BITS-1:0] beat_q;
  logic [BYTE_BITS:0] kept_q;
  logic burst_final, burst_ends, fetch, fetched_q, closes_q, last_q, room, closes;
  logic unused_valid, unused_room, unused_bursts_busy, unused_beats_busy;

  assign fetch      = room && !halt_i && taken_q != landed;
  assign burst_ends = beat_q == (burst_final ? burst_tail.top[6:BYTE_BITS] : '1);
  assign keep       = ~({(8 * PORTS) {1'b1}} << kept_q);
  assign returned   = tvalid_o && tready_i && closes;

  // A burst's entry is through this queue long before its data has landed.
  gf_fifo #(
      .WIDTH(10),
      .DEPTH(32)
  ) u_bursts (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (ask),
      .in_ready_o (unused_room),
      .in_data_i  ({is_final, tail}),
      .out_valid_o(unused_valid),
      .out_ready_i(fetch && burst_ends),
      .out_data_o ({burst_final, burst_tail}),
      .busy_o     (unused_bursts_busy)
  );

  always_ff @(posedge clk_i) begin
    if (room) begin
      data_q   <= slots[{taken_q[4:0], beat_q}];
      closes_q <= burst_ends && burst_final;
      last_q   <= burst_ends && burst_final && burst_tail.last;
      if (!(burst_ends && burst_final)) kept_q <= (BYTE_BITS + 1)'(8 * PORTS);
      else kept_q <= {1'b0, burst_tail.top[BYTE_BITS-1:0]} + (BYTE_BITS + 1)'(!burst_tail.empty);
    end

    if (rst_i) begin
      {fetched_q, beat_q, taken_q} <= '0;
    end else begin
      if (room) fetched_q <= fetch;
      if (fetch) beat_q <= burst_ends ? '0 : beat_q + 1'b1;
      if (fetch && burst_ends) taken_q <= taken_q + 1'b1;
    end
  end

  gf_fifo #(
      .WIDTH(72 * PORTS + 2),
      .DEPTH(4)
  ) u_beats (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (fetched_q),
      .in_ready_o (room),
      .in_data_i  ({closes_q, last_q, keep, data_q}),
      .out_valid_o(tvalid_o),
      .out_ready_i(tready_i),
      .out_data_o ({closes, tlast_o, tkeep_o, tdata_o}),
      .busy_o     (unused_beats_busy)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // The ports assert AXI's rules, and u_beats the stream's handshake.
  `GF_ASSERT(slots_do_not_overflow, 6'(asked_q - taken_q) <= 6'd32)
  `GF_ASSERT(bursts_land_after_they_are_requested, 6'(landed - taken_q) <= 6'(asked_q - taken_q))
  `GF_ASSERT_IF(read_data_was_requested, rvalid_i != '0, busy_o)
  `GF_ASSERT_IF(burst_queue_has_room, ask, unused_room)
  `GF_ASSERT_IF(burst_is_known_before_its_data, fetch, unused_valid)
`endif
endmodule
