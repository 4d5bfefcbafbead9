// The separate barrier: a counter that is set to a reducer's number of inputs, and lowered once
// for each distinct, complete one, in any order.
//
// An input is marked at its first beat. One that was marked before is taken and dropped. At zero
// an empty last beat ends the task of the worker behind, and the marks are cleared for the next.
// After a reset that takes 1,024 cycles. The data bypasses this block.
module gf_barrier (
    input  logic        clk_i,
    input  logic        rst_i,
    output logic        idle_o,
    input  logic        set_i,        // a pulse while idle
    input  logic [15:0] inputs_i,     // with it: 1 to 32,768
    output logic [15:0] left_o,
    input  logic        in_valid_i,
    output logic        in_ready_o,
    input  logic [31:0] in_number_i,  // from 0; read while an input's first beat waits
    input  logic        in_used_i,    // the beat is not padding
    input  logic        in_last_i,    // it completes its input
    output logic        foreign_o,    // an input's number is too high; it stays until a reset
    output logic        out_valid_o,
    input  logic        out_ready_i,
    output logic        out_last_o    // this beat is empty
);
  localparam int WORD_BITS = 10, BIT_BITS = 5;

  typedef enum logic [2:0] {
    CLEAR,
    IDLE,
    WAIT,     // for an input, whose word of marks is then read
    MARK,
    PASS,
    DROP,
    FINISH,
    FOREIGN
  } state_e;

  state_e state_q;
  (* ram_style = "block", no_rw_check *) logic [(1<<BIT_BITS)-1:0] marks[1<<WORD_BITS];
  logic [(1<<BIT_BITS)-1:0] word_q, mark;
  logic [WORD_BITS+BIT_BITS-1:0] highest_q, number_q;
  logic [WORD_BITS-1:0] word_at;
  logic ends;

  assign idle_o      = state_q == IDLE;
  assign foreign_o   = state_q == FOREIGN;
  assign in_ready_o  = state_q == DROP || (state_q == PASS && (out_ready_i || !in_used_i));
  assign out_last_o  = state_q == FINISH;
  assign out_valid_o = out_last_o || (state_q == PASS && in_valid_i && in_used_i);
  assign ends        = in_valid_i && in_ready_o && in_last_i;
  assign word_at     = number_q[BIT_BITS+:WORD_BITS];
  assign mark        = 32'd1 << number_q[BIT_BITS-1:0];

  always_ff @(posedge clk_i) begin
    if (state_q == CLEAR || state_q == MARK) marks[word_at] <= state_q == MARK ? word_q | mark : '0;
    if (rst_i) word_q <= '0;
    else if (state_q == WAIT) word_q <= marks[in_number_i[BIT_BITS+:WORD_BITS]];
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q   <= CLEAR;
      number_q  <= '1;
      highest_q <= '0;
      left_o    <= '0;
    end else begin
      case (state_q)
        CLEAR: begin
          number_q[BIT_BITS+:WORD_BITS] <= word_at - 1'b1;
          if (word_at == '0) state_q <= IDLE;
        end
        IDLE:
        if (set_i) begin
          state_q   <= WAIT;
          left_o    <= inputs_i;
          highest_q <= 15'(inputs_i - 1'b1);
        end
        WAIT:
        if (in_valid_i) begin
          state_q  <= in_number_i > 32'(highest_q) ? FOREIGN : MARK;
          number_q <= 15'(in_number_i);
        end
        MARK: state_q <= (word_q & mark) != '0 ? DROP : PASS;
        PASS:
        if (ends) begin
          state_q <= left_o == 16'd1 ? FINISH : WAIT;
          left_o  <= left_o - 1'b1;
        end
        DROP: if (ends) state_q <= WAIT;
        FINISH:
        if (out_ready_i) begin
          state_q  <= CLEAR;
          number_q <= highest_q;
        end
        default: ;
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // After a foreign number the barrier takes nothing more, so the sender may give up.
  `GF_ASSERT_HANDSHAKE(input_holds, in_valid_i, in_ready_o || foreign_o,
                       {in_number_i, in_used_i, in_last_i})
  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_last_o)
  `GF_ASSERT_IF(set_waits_until_idle, set_i, idle_o)
  `GF_ASSERT_IF(inputs_are_in_range, set_i, inputs_i != '0 && inputs_i <= 16'd32768)
  `GF_ASSERT_IF(counter_does_not_underflow, state_q == PASS, left_o != '0)
  `GF_ASSERT_IF(release_waits_for_every_input, out_last_o, left_o == '0)
`endif
endmodule
