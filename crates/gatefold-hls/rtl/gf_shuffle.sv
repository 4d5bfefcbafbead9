// Sends each lane's pairs to the bank that the low bits of their key's hash name.
//
// Each lane has a queue, and each bank takes one pair a cycle from the lanes in turn. Pairs from
// one lane to one bank stay in order. in_ready_o is a register, which all lanes share: it
// enables everything before the shuffle.
//
// The banks choose among the lanes by a second, narrow queue that holds each pair's bank. The pair
// follows a cycle later, so that registers steer the wide multiplexers.
module gf_shuffle #(
    parameter int LANES      = 3,
    parameter int BANKS      = 4,  // a power of two
    parameter int KEY_BITS   = 8,
    parameter int VALUE_BITS = 8,
    parameter int DEPTH      = 32, // of each gf_fifo
    parameter int SEALED     = 0   // whether wipe_i and seed_i work, as for gf_fifo and gf_hash
) (
    input  logic                                   clk_i,
    input  logic                                   rst_i,
    input  logic                                   wipe_i,
    input  logic [                          255:0] seed_i,
    input  logic [                      LANES-1:0] in_valid_i,
    output logic                                   in_ready_o,
    input  logic [LANES*(VALUE_BITS+KEY_BITS)-1:0] in_pairs_i,   // each value above its key
    output logic [                      BANKS-1:0] out_valid_o,
    input  logic [                      BANKS-1:0] out_ready_i,
    output logic [BANKS*(VALUE_BITS+KEY_BITS)-1:0] out_pairs_o,
    output logic                                   busy_o
);
  if (LANES < 1 || BANKS < 1 || (BANKS & (BANKS - 1)) != 0) begin : g_illegal
    $error("gf_shuffle: LANES must be 1 at least, and BANKS a power of two");
  end

  localparam int PAIR_BITS = VALUE_BITS + KEY_BITS;
  localparam int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1;
  localparam int LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;

  logic [LANES-1:0] lane_room, lane_busy, head_valid, head_taken, head_taken_q;
  logic [LANES-1:0] unused_pair_valid;  // only an assertion reads it
  logic [LANES*PAIR_BITS-1:0] head_pairs;
  logic [LANES*BANK_BITS-1:0] head_banks;
  logic [BANKS*LANES-1:0] grants;
  logic [BANKS-1:0] bank_busy;

  assign busy_o = lane_busy != '0 || bank_busy != '0;

  always_comb begin
    head_taken = '0;
    for (int b = 0; b < BANKS; b++) head_taken = head_taken | grants[b*LANES+:LANES];
  end

  always_ff @(posedge clk_i) begin
    in_ready_o   <= rst_i || &lane_room;
    head_taken_q <= rst_i ? '0 : head_taken;
  end

  for (genvar j = 0; j < LANES; j++) begin : g_lane
    logic [BANK_BITS-1:0] hash;
    // The queue of banks runs ahead of the queue of pairs.
    logic unused_room, unused_busy;

    gf_hash #(
        .KEY_BITS(KEY_BITS),
        .BITS    (BANK_BITS),
        .SEALED  (SEALED)
    ) u_hash (
        .seed_i,
        .key_i (in_pairs_i[j*PAIR_BITS+:KEY_BITS]),
        .hash_o(hash)
    );

    gf_fifo #(
        .WIDTH (BANK_BITS),
        .DEPTH (DEPTH),
        .EARLY (1),
        .SEALED(SEALED)
    ) u_banks (
        .clk_i,
        .rst_i,
        .wipe_i,
        .in_valid_i (in_valid_i[j] && in_ready_o),
        .in_ready_o (unused_room),
        .in_data_i  (hash & BANK_BITS'(BANKS - 1)),
        .out_valid_o(head_valid[j]),
        .out_ready_i(head_taken[j]),
        .out_data_o (head_banks[j*BANK_BITS+:BANK_BITS]),
        .busy_o     (unused_busy)
    );

    gf_fifo #(
        .WIDTH (PAIR_BITS),
        .DEPTH (DEPTH),
        .EARLY (1),
        .SEALED(SEALED)
    ) u_pairs (
        .clk_i,
        .rst_i,
        .wipe_i,
        .in_valid_i (in_valid_i[j] && in_ready_o),
        .in_ready_o (lane_room[j]),
        .in_data_i  (in_pairs_i[j*PAIR_BITS+:PAIR_BITS]),
        .out_valid_o(unused_pair_valid[j]),
        .out_ready_i(head_taken_q[j]),
        .out_data_o (head_pairs[j*PAIR_BITS+:PAIR_BITS]),
        .busy_o     (lane_busy[j])
    );
  end

  for (genvar b = 0; b < BANKS; b++) begin : g_bank
    logic [LANES-1:0] requests;
    logic [LANE_BITS-1:0] lane, lane_q;
    logic [PAIR_BITS-1:0] pair;
    logic room, granted_q;

    for (genvar j = 0; j < LANES; j++) begin : g_request
      assign requests[j] = head_valid[j] && head_banks[j*BANK_BITS+:BANK_BITS] == BANK_BITS'(b);
    end

    always_ff @(posedge clk_i) begin
      granted_q <= !rst_i && room && requests != '0;
      lane_q    <= lane;
    end

    gf_arbiter #(
        .INPUTS(LANES)
    ) u_arbiter (
        .clk_i,
        .rst_i,
        .enable_i  (room),
        .requests_i(requests),
        .grants_o  (grants[b*LANES+:LANES]),
        .choice_o  (lane)
    );

    gf_select #(
        .INPUTS(LANES),
        .WIDTH (PAIR_BITS)
    ) u_select (
        .index_i(lane_q),
        .items_i(head_pairs),
        .item_o (pair)
    );

    gf_fifo #(
        .WIDTH (PAIR_BITS),
        .DEPTH (DEPTH),
        .EARLY (1),
        .SEALED(SEALED)
    ) u_queue (
        .clk_i,
        .rst_i,
        .wipe_i,
        .in_valid_i (granted_q),
        .in_ready_o (room),
        .in_data_i  (pair),
        .out_valid_o(out_valid_o[b]),
        .out_ready_i(out_ready_i[b]),
        .out_data_o (out_pairs_o[b*PAIR_BITS+:PAIR_BITS]),
        .busy_o     (bank_busy[b])
    );
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // The queues assert their own handshakes, and that they never overflow.
  `GF_ASSERT(one_bank_takes_each_pair, $countones(grants) == $countones(head_taken))
  `GF_ASSERT(pair_follows_its_bank, (head_taken_q & ~unused_pair_valid) == '0)
`endif
endmodule
