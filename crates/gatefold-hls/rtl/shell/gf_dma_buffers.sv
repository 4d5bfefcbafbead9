// Queues up to four buffers, and walks through each in bursts of 128 bytes. A buffer starts on a
// multiple of 128, so no burst crosses 4 KB.
//
// A buffer counts as held from give_i until return_i. After a step, valid_o is low for a cycle.
module gf_dma_buffers #(
    parameter int TAG_BITS = 1  // that travel with a buffer
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                give_i,     // only with room_o
    input  logic [        31:7] address_i,
    input  logic [        19:7] extra_bursts_i,  // how many it has, less one
    input  logic [TAG_BITS-1:0] tag_i,
    input  logic                return_i,
    output logic                room_o,
    output logic                empty_o,
    output logic                valid_o,    // a burst is due
    output logic [        31:7] address_o,
    output logic                final_o,    // it is its buffer's last
    output logic [TAG_BITS-1:0] tag_o,
    input  logic                step_i,     // only with valid_o
    input  logic                cut_i       // with it: the rest of the buffer stays unused
);
  logic [2:0] held_q;
  logic [31:7] next_address;
  logic [19:7] next_extra_bursts, extra_bursts_q;
  logic [TAG_BITS-1:0] next_tag;
  logic next_valid, open_q, unused_room, unused_busy;

  assign room_o  = !held_q[2];
  assign empty_o = held_q == '0;

  gf_fifo #(
      .WIDTH(25 + 13 + TAG_BITS),
      .DEPTH(4)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i     (1'b0),
      .in_valid_i (give_i),
      .in_ready_o (unused_room),
      .in_data_i  ({address_i, extra_bursts_i, tag_i}),
      .out_valid_o(next_valid),
      .out_ready_i(!open_q),
      .out_data_o ({next_address, next_extra_bursts, next_tag}),
      .busy_o     (unused_busy)
  );

  always_ff @(posedge clk_i) begin
    final_o <= extra_bursts_q == '0;
    if (!open_q) {address_o, extra_bursts_q, tag_o} <= {next_address, next_extra_bursts, next_tag};
    else if (step_i) {address_o, extra_bursts_q} <= {address_o + 1'b1, extra_bursts_q - 1'b1};

    if (rst_i) begin
      {held_q, open_q, valid_o} <= '0;
    end else begin
      held_q  <= held_q + 3'(give_i) - 3'(return_i);
      open_q  <= open_q ? !(step_i && (final_o || cut_i)) : next_valid;
      valid_o <= open_q && !step_i;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(burst_holds, valid_o, step_i, {address_o, final_o, tag_o})
  `GF_ASSERT_IF(no_overflow, give_i, room_o && unused_room)
  `GF_ASSERT_IF(no_underflow, return_i, !empty_o)
  `GF_ASSERT_IF(step_needs_a_burst, step_i, valid_o)
`endif
endmodule
