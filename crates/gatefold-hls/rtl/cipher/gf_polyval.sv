// POLYVAL (RFC 8452, section 3) of one message after another, at CYCLES cycles a block.
//
// Each cycle multiplies by one digit of the key, lowest first, and divides by x to the digit's
// width. Together those divisions are the x^-128 in POLYVAL's product. After a message's last
// block, nothing enters until its digest has been taken.
module gf_polyval #(
    parameter int CYCLES = 3  // 1 to 128: the multiplier's size is in inverse proportion
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic [127:0] key_i,        // steady during a message
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_last_i,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [127:0] out_data_o
);
  if (CYCLES < 1 || CYCLES > 128) begin : g_illegal
    $error("gf_polyval: CYCLES must be 1 to 128");
  end

  localparam int DIGIT = (128 + CYCLES - 1) / CYCLES;
  localparam int STEP_BITS = CYCLES > 1 ? $clog2(CYCLES) : 1;
  localparam int PIECES = (128 + DIGIT - 1) / DIGIT;
  localparam int WIDE = 128 + DIGIT;

  // Divides by x^DIGIT, after adding the multiple of x^128 + x^127 + x^126 + x^121 + 1 that
  // clears the low digit.
  function automatic logic [127:0] reduced(logic [WIDE-1:0] value);
    logic [WIDE-1:0] times;
    times   = WIDE'(DIGIT'(value ^ value << 121 ^ value << 126 ^ value << 127));
    reduced = 128'((value ^ times << 121 ^ times << 126 ^ times << 127 ^ times << 128) >> DIGIT);
  endfunction

  logic [CYCLES*DIGIT-1:0] digits;
  logic [DIGIT-1:0] digit_q;
  logic [PIECES*DIGIT-1:0] lows, highs;
  logic [127:0] partial_q, sum, block;
  logic [STEP_BITS-1:0] step_q, step_d;
  logic busy_q, midway_q, midway_d, ended_q, ended_d, take, last;

  // Zeros below the key make up for dividing by more than x^128.
  assign digits   = (CYCLES * DIGIT)'(key_i) << CYCLES * DIGIT - 128;
  assign step_d   = midway_q ? step_q + 1'b1 : '0;
  assign midway_d = CYCLES > 1 && (midway_q ? step_q != STEP_BITS'(CYCLES - 2) : take);
  assign ended_d  = ended_q ? !(out_valid_o && out_ready_i) : take && last;

  // With cycles to spare, a block waits in a register, so no path leads from the sender to the sum.
  if (CYCLES > 1) begin : g_held
    logic held_q, held_d;

    assign take   = held_q && !midway_q;
    assign held_d = held_q ? midway_q : in_valid_i && in_ready_o;

    always_ff @(posedge clk_i) begin
      if (rst_i) {block, last} <= '0;
      else if (in_ready_o) {block, last} <= {in_data_i, in_last_i};
      held_q     <= !rst_i && held_d;
      in_ready_o <= rst_i || (!held_d && !ended_d);
    end
  end else begin : g_direct
    assign {take, block, last} = {in_valid_i && in_ready_o, in_data_i, in_last_i};
    assign in_ready_o          = !ended_q;
  end

  for (genvar piece = 0; piece < PIECES; piece++) begin : g_piece
    gf_carryless #(
        .WIDTH(DIGIT)
    ) u_multiplier (
        .wanted_i (busy_q),
        .a_i      (DIGIT'(out_data_o >> DIGIT * piece)),
        .b_i      (digit_q),
        .product_o({highs[DIGIT*piece+:DIGIT], lows[DIGIT*piece+:DIGIT]})
    );
  end

  always_comb begin
    sum = out_data_o;
    if (busy_q) sum = reduced(WIDE'(lows) ^ WIDE'(highs) << DIGIT ^ WIDE'(partial_q));
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || !midway_q) partial_q <= '0;
    else partial_q <= sum;

    if (rst_i) digit_q <= '0;
    else begin
      for (int i = 0; i < CYCLES; i++) begin
        if (step_d == STEP_BITS'(i)) digit_q <= digits[DIGIT*i+:DIGIT];
      end
    end

    if (rst_i || (out_valid_o && out_ready_i)) out_data_o <= '0;
    else if (!midway_q) out_data_o <= take ? sum ^ block : sum;

    if (rst_i) begin
      {step_q, busy_q, midway_q, ended_q, out_valid_o} <= '0;
    end else begin
      step_q      <= step_d;
      busy_q      <= midway_q || take;
      midway_q    <= midway_d;
      ended_q     <= ended_d;
      out_valid_o <= ended_q && ended_d && !midway_q;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(digest_holds, out_valid_o, out_ready_i, out_data_o)
  `GF_ASSERT_IF(nothing_enters_before_the_digest_leaves, out_valid_o, !in_ready_o)
`endif
endmodule
