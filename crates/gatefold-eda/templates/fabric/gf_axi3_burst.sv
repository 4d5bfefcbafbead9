// Takes one AXI3 burst from an address channel, and gives the address of each of its beats in turn.
// It takes the next burst only after done_i.
module gf_axi3_burst (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic [11:0] id_i,
    input  logic [11:0] addr_i,
    input  logic [ 3:0] len_i,
    input  logic [ 1:0] size_i,
    input  logic [ 1:0] burst_i,
    input  logic        valid_i,
    output logic        ready_o,

    output logic        active_o,   // a burst is held, which the next four outputs describe
    output logic [11:0] id_o,
    output logic [11:0] addr_o,
    output logic        last_o,
    output logic        illegal_o,  // AXI forbids this burst on a bus of 32 bits
    input  logic        step_i,     // moves on to the next beat
    input  logic        done_i
);
  localparam logic [1:0] FIXED = 2'd0, INCR = 2'd1, WRAP = 2'd2;

  logic [3:0] left_q, len_q;
  logic [1:0] size_q, burst_q;
  logic [11:0] within_beat, following, moving;
  logic active_d, can_wrap;

  assign within_beat = (12'd1 << size_q) - 1'b1;
  assign following   = (addr_o | within_beat) + 1'b1;
  // These are the address bits that change from beat to beat. No burst crosses a 4 KB boundary.
  assign moving      = burst_q == INCR ? '1 : burst_q == WRAP ? 12'(len_q) << size_q : '0;
  assign can_wrap    = len_q == 4'd1 || len_q == 4'd3 || len_q == 4'd7 || len_q == 4'd15;
  assign illegal_o   = size_q == 2'd3 || !(burst_q == FIXED || burst_q == INCR || (burst_q == WRAP && can_wrap));
  assign last_o      = left_q == '0;
  assign active_d    = (valid_i && ready_o) || (active_o && !done_i);

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      {id_o, addr_o, left_q, len_q, size_q, burst_q} <= {id_i, addr_i, len_i, len_i, size_i, burst_i};
    end else if (step_i) begin
      addr_o <= (following & moving) | (addr_o & ~moving);
      left_q <= left_q - 1'b1;
    end
    active_o <= !rst_i && active_d;
    ready_o  <= !rst_i && !active_d;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(burst_holds, valid_i, ready_o, {id_i, addr_i, len_i, size_i, burst_i})
  `GF_ASSERT_IF(steps_stay_within_the_burst, step_i, active_o && !last_o)
  `GF_ASSERT_IF(only_a_whole_burst_is_done, done_i, active_o && last_o)
`endif
endmodule
