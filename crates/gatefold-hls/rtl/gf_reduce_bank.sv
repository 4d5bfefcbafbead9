// A direct-mapped table in block RAM that reduces one pair a cycle into its key's accumulator.
//
// A pair always takes its slot. If another key was there, that key and its accumulator are
// evicted to the output. A pulse on flush_i, while the bank is not busy, sends out and empties
// every slot; after reset the same sweep runs silently. The kernel is outside: result_i answers
// stored_o, value_o and hit_o LATENCY cycles later. Pairs for one slot enter LATENCY + 1 cycles
// apart at least. wipe_i, which only comes during a reset, writes in_pair_i over a slot a cycle.
//
//   ISSUE    swap the key into the key RAM, so that hits do not depend on later stages
//   FETCH    read the accumulator RAM
//   COMPARE  compare the keys; take a newer accumulator from RESULT or WRITTEN if there is one
//   REDUCE   start the kernel; evict
//   RESULT   write the accumulator RAM (the same stage as REDUCE if LATENCY is 0)
//   WRITTEN  keep the result for a pair that read the RAM as it was being written
module gf_reduce_bank #(
    parameter int KEY_BITS    = 8,
    parameter int VALUE_BITS  = 8,
    parameter int ACC_BITS    = 16,
    parameter int DEPTH       = 16,  // slots: a power of two, 2 at least
    parameter int QUEUE_DEPTH = 32,  // of the gf_fifo at the output
    parameter int LATENCY     = 0,   // registers in the kernel
    parameter int BANK_BITS   = 0,   // low bits of the hash that the shuffle has used
    parameter int COMBINES    = 1,   // if 0, no pair hits, so each leaves uncombined
    parameter int SEALED      = 0    // whether wipe_i works, and seed_i as for gf_hash
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic                           wipe_i,
    input  logic [                  255:0] seed_i,
    input  logic                           flush_i,
    input  logic                           in_valid_i,
    output logic                           in_ready_o,
    input  logic [VALUE_BITS+KEY_BITS-1:0] in_pair_i,    // the value above the key
    output logic [           ACC_BITS-1:0] stored_o,
    output logic [         VALUE_BITS-1:0] value_o,
    output logic                           hit_o,
    input  logic [           ACC_BITS-1:0] result_i,
    output logic                           out_valid_o,
    input  logic                           out_ready_i,
    output logic [  ACC_BITS+KEY_BITS-1:0] out_pair_o,   // the accumulator above the key
    output logic                           evicted_o,    // a pair displaced another key
    output logic                           hazard_o,     // a pair waits for its slot's result
    output logic                           blocked_o,    // work waits for room at the output
    output logic                           busy_o
);
  if (DEPTH < 2 || (DEPTH & (DEPTH - 1)) != 0 || LATENCY < 0) begin : g_illegal
    $error("gf_reduce_bank: DEPTH must be a power of two, 2 at least, and LATENCY 0 at least");
  end

  localparam int SLOT_BITS = $clog2(DEPTH);
  localparam int COUNT_BITS = $clog2(QUEUE_DEPTH) + 1;
  localparam int ISSUE = 0, FETCH = 1, COMPARE = 2, REDUCE = 3;
  localparam int RESULT = REDUCE + LATENCY;

  // Only ISSUE can stall. The later stages always advance.
  logic [RESULT:0] valid_q;
  logic [REDUCE:0] sweep_q;
  logic [(RESULT+1)*SLOT_BITS-1:0] slots_q;
  logic [(COMPARE+1)*KEY_BITS-1:0] keys_q;
  logic [(REDUCE+1)*VALUE_BITS-1:0] values_q;

  logic [SLOT_BITS-1:0] in_slot, sweep_slot_q, entering_slot, issue_slot, fetch_slot, result_slot;
  logic sweeping_q, clearing_q, wipe, issue, vacant, occupies, hazard;
  // Each issue reserves a place in the output queue, until it is known not to need one.
  logic [COUNT_BITS-1:0] reserved_q;
  logic [1:0] released_q;

  gf_hash #(
      .KEY_BITS(KEY_BITS),
      .FIRST   (BANK_BITS),
      .BITS    (SLOT_BITS),
      .SEALED  (SEALED)
  ) u_hash (
      .seed_i,
      .key_i (in_pair_i[KEY_BITS-1:0]),
      .hash_o(in_slot)
  );

  assign wipe          = SEALED != 0 && wipe_i;
  assign entering_slot = sweeping_q ? sweep_slot_q : in_slot;
  assign issue_slot    = slots_q[ISSUE*SLOT_BITS+:SLOT_BITS];
  assign fetch_slot    = slots_q[FETCH*SLOT_BITS+:SLOT_BITS];
  assign result_slot   = slots_q[RESULT*SLOT_BITS+:SLOT_BITS];

  // A hazard is found a cycle ahead, so that no comparison delays in_ready_o.
  always_comb begin
    hazard = 1'b0;
    for (int stage = 0; stage < LATENCY; stage++) begin
      if (vacant ? slots_q[stage*SLOT_BITS+:SLOT_BITS] == entering_slot
                 : slots_q[stage*SLOT_BITS+:SLOT_BITS] == issue_slot && stage != ISSUE) begin
        hazard = hazard || valid_q[stage];
      end
    end
  end

  assign blocked_o  = valid_q[ISSUE] && reserved_q[COUNT_BITS-1];
  assign issue      = valid_q[ISSUE] && !hazard_o && !blocked_o;
  assign vacant     = !valid_q[ISSUE] || issue;
  assign in_ready_o = vacant && !sweeping_q && !clearing_q;
  assign occupies   = !vacant || sweeping_q || (in_valid_i && !clearing_q);  // ISSUE, next cycle

  always_ff @(posedge clk_i) begin
    if (vacant) begin
      sweep_q[ISSUE] <= sweeping_q;
      slots_q[0+:SLOT_BITS] <= entering_slot;
      {values_q[0+:VALUE_BITS], keys_q[0+:KEY_BITS]} <= in_pair_i;
    end
    sweep_q[REDUCE:FETCH] <= sweep_q[COMPARE:ISSUE];
    slots_q[SLOT_BITS+:RESULT*SLOT_BITS] <= slots_q[0+:RESULT*SLOT_BITS];
    keys_q[KEY_BITS+:COMPARE*KEY_BITS] <= keys_q[0+:COMPARE*KEY_BITS];
    values_q[VALUE_BITS+:REDUCE*VALUE_BITS] <= values_q[0+:REDUCE*VALUE_BITS];
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      valid_q      <= '0;
      hazard_o     <= 1'b0;
      sweep_slot_q <= wipe ? sweep_slot_q + 1'b1 : '0;
      sweeping_q   <= 1'b1;
      clearing_q   <= 1'b1;
    end else begin
      valid_q  <= {valid_q[RESULT-1:FETCH], issue, occupies};
      hazard_o <= occupies && hazard;
      if (flush_i) sweeping_q <= 1'b1;
      if (sweeping_q && vacant) begin
        sweep_slot_q <= sweep_slot_q + 1'b1;
        sweeping_q   <= !(&sweep_slot_q);
      end
      if (!sweeping_q && valid_q == '0) clearing_q <= 1'b0;
    end
  end

  // The top bit of a slot says that it is occupied.
  logic [KEY_BITS:0] key_ram[DEPTH];
  logic [KEY_BITS:0] fetched_key_q, old_key_q;

  always_ff @(posedge clk_i) begin
    if (issue || wipe) begin
      fetched_key_q <= key_ram[issue_slot];
      key_ram[issue_slot] <= {!sweep_q[ISSUE], keys_q[0+:KEY_BITS]};
    end
    old_key_q <= fetched_key_q;
  end

  // A read of the slot that is being written is never used.
  (* no_rw_check *) logic [ACC_BITS-1:0] accumulator_ram[DEPTH];
  logic [ACC_BITS-1:0] fetched_q, written_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[RESULT] || wipe) accumulator_ram[result_slot] <= result_i;
    fetched_q <= accumulator_ram[fetch_slot];
    written_q <= result_i;
  end

  logic [KEY_BITS-1:0] displaced_key_q;
  logic takes_result_q, takes_written_q, occupied_q, push, queue_busy, unused_room;

  always_ff @(posedge clk_i) begin
    hit_o <= COMBINES != 0 && !sweep_q[COMPARE]
        && old_key_q == {1'b1, keys_q[COMPARE*KEY_BITS+:KEY_BITS]};
    occupied_q <= old_key_q[KEY_BITS] && !clearing_q;
    displaced_key_q <= old_key_q[KEY_BITS-1:0];
    takes_result_q <= valid_q[RESULT-1] && slots_q[(RESULT-1)*SLOT_BITS+:SLOT_BITS] == fetch_slot;
    takes_written_q <= valid_q[RESULT] && result_slot == fetch_slot;
    stored_o <= takes_result_q ? result_i : takes_written_q ? written_q : fetched_q;
  end

  assign value_o   = values_q[REDUCE*VALUE_BITS+:VALUE_BITS];
  assign push      = valid_q[REDUCE] && occupied_q && !hit_o;
  assign evicted_o = push && !sweep_q[REDUCE];
  assign busy_o    = sweeping_q || clearing_q || valid_q != '0 || queue_busy;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      reserved_q <= '0;
      released_q <= '0;
    end else begin
      reserved_q <= reserved_q - COUNT_BITS'(released_q) + COUNT_BITS'(issue);
      released_q <= {1'b0, valid_q[REDUCE] && !push} + {1'b0, out_valid_o && out_ready_i};
    end
  end

  gf_fifo #(
      .WIDTH (ACC_BITS + KEY_BITS),
      .DEPTH (QUEUE_DEPTH),
      .SEALED(SEALED)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i(push),
      .in_ready_o(unused_room),
      .in_data_i ({stored_o, displaced_key_q}),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out_pair_o),
      .busy_o    (queue_busy)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_queue asserts the output's handshake.
  `GF_ASSERT_IF(eviction_has_room, push, unused_room)
  `GF_ASSERT(reservations_are_in_range,
             COUNT_BITS'(released_q) <= reserved_q && reserved_q <= COUNT_BITS'(QUEUE_DEPTH))
  `GF_ASSERT_IF(flush_waits_until_idle, flush_i, !busy_o)
  `GF_ASSERT(wipe_comes_only_in_reset, !wipe)

  for (genvar stage = FETCH; stage <= LATENCY; stage++) begin : g_hazard
    `GF_ASSERT_IF(pair_waits_for_its_slot, issue && valid_q[stage],
                  slots_q[stage*SLOT_BITS+:SLOT_BITS] != issue_slot)
  end
`endif
endmodule
