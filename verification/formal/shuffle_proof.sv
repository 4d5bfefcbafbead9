// gf_shuffle brings each pair once to the bank that its key's hash names, in its lane's order.
//
// The shuffle never reads a value, so this bench writes marks there. The solver chooses one pair to
// be marked FIRST, and any later one of the same lane and bank to be marked SECOND. What holds of
// those holds of any two. Its memories power up with any contents, marks too.
module shuffle_proof #(
    parameter int LANES    = 2,
    parameter int BANKS    = 2,
    parameter int DEPTH    = 2,
    parameter int KEY_BITS = 2,
    parameter int SEALED   = 0
) (
    input logic                           clk_i,
    input logic                           rst_i,
    input logic                           mark_i,
    input logic [      $clog2(LANES)-1:0] lane_i,
    input logic [      $clog2(BANKS)-1:0] bank_i,
    input logic [           KEY_BITS-1:0] seed_i,
    input logic [              LANES-1:0] in_valid_i,
    input logic [LANES-1:0][KEY_BITS-1:0] keys_i,
    input logic [              BANKS-1:0] out_ready_i
);
  typedef struct packed {
    logic                second;
    logic                first;
    logic [KEY_BITS-1:0] key;
  } pair_t;

  pair_t [LANES-1:0] in_pairs;
  pair_t [BANKS-1:0] out_pairs;
  logic [$clog2(LANES)-1:0] lane_q;
  logic [$clog2(BANKS)-1:0] bank_q, bank;
  logic [KEY_BITS-1:0] seed_q, key_q;
  logic [BANKS-1:0] out_valid;
  logic [1:0] sent_q, came_q, marks;
  logic [2:0] silent_q;
  logic rst, in_ready, busy, crowded_q;

  power_up u_power_up (.clk_i, .rst_i, .rst_o(rst));

  gf_shuffle #(
      .LANES(LANES), .BANKS(BANKS), .DEPTH(DEPTH), .SEALED(SEALED),
      .KEY_BITS(KEY_BITS), .VALUE_BITS(2)
  ) u_shuffle (
      .clk_i, .rst_i(rst), .wipe_i(1'b0), .seed_i(256'(seed_q)),
      .in_valid_i, .in_ready_o(in_ready), .in_pairs_i(in_pairs),
      .out_valid_o(out_valid), .out_ready_i, .out_pairs_o(out_pairs), .busy_o(busy)
  );

  gf_hash #(.KEY_BITS(KEY_BITS), .BITS($clog2(BANKS)), .SEALED(SEALED)) u_hash (
      .seed_i(256'(seed_q)), .key_i(keys_i[lane_q]), .hash_o(bank)
  );

  assign marks = mark_i && bank == bank_q ? {sent_q == 2'b01, sent_q == 2'b00} : 2'b00;

  always_comb for (int j = 0; j < LANES; j++) in_pairs[j] = {j == lane_q ? marks : 2'b00, keys_i[j]};

  always_ff @(posedge clk_i) begin
    silent_q <= !rst && busy && out_valid == '0 ? silent_q + 1'b1 : '0;
    if (rst) begin
      {sent_q, came_q, crowded_q} <= '0;
      {lane_q, bank_q, seed_q} <= {lane_i < LANES ? lane_i : '0, bank_i, seed_i};
    end else begin
      if (in_valid_i[lane_q] && in_ready) sent_q <= sent_q | marks;
      if (!sent_q[0]) key_q <= keys_i[lane_q];
      if (out_valid[bank_q] && out_ready_i[bank_q]) came_q <= came_q | out_pairs[bank_q][KEY_BITS+:2];
      if (!in_ready) crowded_q <= 1'b1;
    end
  end

  for (genvar b = 0; b < BANKS; b++) begin : g_bank
    always_comb begin
      if (!rst && out_valid[b] && out_pairs[b].first) begin
        right_bank : assert (b == bank_q);
        only_once : assert (sent_q[0] && !came_q[0]);
        key_intact : assert (out_pairs[b].key == key_q);
      end
      if (!rst && out_valid[b] && out_pairs[b].second) in_order : assert (came_q[0]);
    end
  end

  always_comb begin
    if (!rst) begin
      nothing_dropped : assert (busy || came_q[0] == sent_q[0]);
      nothing_stuck : assert (silent_q <= 4);
      passes_a_crowd : cover (crowded_q && &came_q && &out_valid);
    end
  end

`ifdef LEMMAS
  bind gf_fifo fifo_lemmas #(WIDTH, DEPTH, EARLY) u_lemmas (.*);

  // The marked pairs' path, from the front of their bank's queue to the back of their lane's.
  pair_t [LANES-1:0][DEPTH:0] in_lane;
  pair_t [BANKS-1:0][DEPTH:0] in_bank;
  pair_t [2*DEPTH+1:0] path;
  logic [2*DEPTH+1:0] firsts, seconds;
  logic [LANES-1:0][BANKS-1:0] moves;
  logic [BANKS-1:0] stored;

  assign path = {in_lane[lane_q], in_bank[bank_q]};

  for (genvar j = 0; j < LANES; j++) begin : g_lane_lemmas
    logic [DEPTH+1:0][$clog2(BANKS)-1:0] banks;
    logic taken;

    assign in_lane[j] = u_shuffle.g_lane[j].u_pairs.u_lemmas.list;
    assign taken = u_shuffle.head_taken_q[j];

    always_comb begin
      // A pair that moves now has left the queue of banks.
      banks = u_shuffle.g_lane[j].u_banks.u_lemmas.list;
      if (taken) banks = {banks[DEPTH:0], moves[j][bank_q] ? bank_q : ~bank_q};
      if (!rst) begin
        assert (u_shuffle.g_lane[j].u_pairs.u_lemmas.size == 32'(u_shuffle.g_lane[j].u_banks.u_lemmas.size) + taken);
        assert ($countones(moves[j]) == taken && (!taken || u_shuffle.g_lane[j].u_pairs.out_valid_o));
        assert (!in_ready || u_shuffle.g_lane[j].u_pairs.count_q < DEPTH);
        for (int i = 0; i <= DEPTH; i++) begin
          if (in_lane[j][i].first || in_lane[j][i].second) assert (j == lane_q && banks[i] == bank_q);
        end
      end
    end
  end

  for (genvar b = 0; b < BANKS; b++) begin : g_bank_lemmas
    assign in_bank[b] = u_shuffle.g_bank[b].u_queue.u_lemmas.list;
    assign stored[b]  = u_shuffle.g_bank[b].u_queue.stored_q;

    always_comb begin
      for (int j = 0; j < LANES; j++) moves[j][b] = u_shuffle.g_bank[b].granted_q && u_shuffle.g_bank[b].lane_q == j;
      if (!rst) begin
        if (u_shuffle.g_bank[b].granted_q) begin
          assert (u_shuffle.g_bank[b].u_queue.count_q < DEPTH && u_shuffle.g_bank[b].lane_q < LANES);
        end
        for (int i = 0; i <= DEPTH; i++) if (in_bank[b][i].first || in_bank[b][i].second) assert (b == bank_q);
      end
    end
  end

  always_comb begin
    for (int i = 0; i < 2 * DEPTH + 2; i++) {seconds[i], firsts[i]} = {path[i].second, path[i].first};
    if (!rst) begin
      // In each silent cycle, some pair comes a stage nearer.
      if (silent_q >= 1) assert ({out_valid, stored, moves, u_shuffle.head_valid} != '0);
      if (silent_q >= 2) assert ({out_valid, stored, moves} != '0);
      if (silent_q >= 3) assert ({out_valid, stored} != '0);
      if (silent_q >= 4) assert (out_valid != '0);
      assert (lane_q < LANES && sent_q != 2'b10 && (sent_q[0] || !came_q[0]));
      assert ((firsts & (firsts - 1'b1)) == '0 && (firsts != '0) == (sent_q[0] && !came_q[0]));
      assert (came_q[0] || (sent_q[0] ? (seconds & (firsts ^ (firsts - 1'b1))) : seconds) == '0);
      for (int i = 0; i < 2 * DEPTH + 2; i++) if (firsts[i]) assert (path[i].key == key_q);
    end
  end
`endif
endmodule
