// Sends each lane's pairs to the bank that the low bits of their key's hash name.
//
// Each lane has a queue, and each bank takes one pair a cycle from the lanes in turn. Pairs from
// one lane to one bank stay in order. in_ready_o depends on no input.
module gf_shuffle #(
    parameter int LANES      = 3,
    parameter int BANKS      = 4,  // a power of two
    parameter int KEY_BITS   = 8,
    parameter int VALUE_BITS = 8,
    parameter int DEPTH      = 32, // of each gf_fifo; a smaller one saves no LUT on 7-series
    parameter int SEALED     = 0   // whether wipe_i and seed_i work, as for gf_fifo and gf_hash
) (
    input  logic                                   clk_i,
    input  logic                                   rst_i,
    input  logic                                   wipe_i,
    input  logic [                          255:0] seed_i,
    input  logic [                      LANES-1:0] in_valid_i,
    output logic [                      LANES-1:0] in_ready_o,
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

  logic [LANES-1:0] head_valid, head_taken, lane_busy;
  logic [LANES*PAIR_BITS-1:0] head_pairs;
  logic [LANES*BANK_BITS-1:0] head_banks;
  logic [BANKS*LANES-1:0] grants;
  logic [BANKS-1:0] bank_busy;

  assign busy_o = lane_busy != '0 || bank_busy != '0;

  always_comb begin
    head_taken = '0;
    for (int b = 0; b < BANKS; b++) head_taken = head_taken | grants[b*LANES+:LANES];
  end

  for (genvar j = 0; j < LANES; j++) begin : g_lane
    logic [BANK_BITS-1:0] hash;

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
        .WIDTH (BANK_BITS + PAIR_BITS),
        .DEPTH (DEPTH),
        .SEALED(SEALED)
    ) u_queue (
        .clk_i,
        .rst_i,
        .wipe_i,
        .in_valid_i (in_valid_i[j]),
        .in_ready_o (in_ready_o[j]),
        .in_data_i  ({hash & BANK_BITS'(BANKS - 1), in_pairs_i[j*PAIR_BITS+:PAIR_BITS]}),
        .out_valid_o(head_valid[j]),
        .out_ready_i(head_taken[j]),
        .out_data_o ({head_banks[j*BANK_BITS+:BANK_BITS], head_pairs[j*PAIR_BITS+:PAIR_BITS]}),
        .busy_o     (lane_busy[j])
    );
  end

  for (genvar b = 0; b < BANKS; b++) begin : g_bank
    logic [LANES-1:0] requests;

    for (genvar j = 0; j < LANES; j++) begin : g_request
      assign requests[j] = head_valid[j] && head_banks[j*BANK_BITS+:BANK_BITS] == BANK_BITS'(b);
    end

    gf_merge #(
        .INPUTS(LANES),
        .WIDTH (PAIR_BITS),
        .DEPTH (DEPTH),
        .SEALED(SEALED)
    ) u_merge (
        .clk_i,
        .rst_i,
        .wipe_i,
        .in_valid_i (requests),
        .in_ready_o (grants[b*LANES+:LANES]),
        .in_data_i  (head_pairs),
        .out_valid_o(out_valid_o[b]),
        .out_ready_i(out_ready_i[b]),
        .out_data_o (out_pairs_o[b*PAIR_BITS+:PAIR_BITS]),
        .busy_o     (bank_busy[b])
    );
  end
endmodule
