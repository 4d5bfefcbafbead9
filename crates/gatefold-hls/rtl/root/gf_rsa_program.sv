// RSA's private operation (RFC 8017, 5.1.2) as steps of gf_montgomery, whose RAM it uses.
//
// It raises the input to dq modulo q and to dp modulo p, four bits of the exponent at a time, and
// joins the two by Garner's formula. Which steps run depends on the size alone. Each prime's top
// bit must be set. Slots 0 to 18 are its own, and those from 32 are gf_key_store's.
module gf_rsa_program #(
    parameter logic [5:0] INPUT  = 20,  // two slots each, the lower half first
    parameter logic [5:0] RESULT = 22
) (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        large_i,
    input  logic        run_i,            // steady until done_o, which stays until rst_i
    output logic        done_o,
    output logic [10:0] read_address_o,
    input  logic [63:0] read_data_i,      // two cycles after its address
    output logic        write_o,
    output logic [10:0] write_address_o,
    output logic [63:0] write_data_o
);
  localparam logic [5:0] POWERS = 0, X = 16, BASE = 17, R_SQUARED = 18;
  localparam logic [5:0] P = 34, Q = 35, DP = 36, DQ = 37, Q_INVERSE = 38;
  localparam logic [5:0] ONE = 62, HALF_R = 63;  // constants, in no RAM

  localparam logic [4:0] PREPARE = 5'b00001, MULTIPLY = 5'b00010, ADD = 5'b00100;
  localparam logic [4:0] SUBTRACT = 5'b01000, EXPAND = 5'b10000;

  // The steps that repeat, or that a jump leads from or to.
  localparam logic [4:0] DOUBLE = 3, RAISE = 4, TABULATE = 9, SQUARE = 11, WINDOW = 12;
  localparam logic [4:0] LEAVE_Q = 13, JOIN = 14, DONE = 18;

  typedef enum logic [1:0] {
    FETCH,
    CHOOSE,
    START,
    WAIT
  } phase_e;

  phase_e phase_q;
  logic [4:0] step_q, count_q, last_count, last_word;
  logic [8:0] windows_q, window;  // counted from the top, and from the bottom
  logic [3:0] digit_q;
  logic on_p_q, idle;

  assign last_word = large_i ? 5'd23 : 5'd15;
  assign window    = {last_word, 4'hf} - windows_q;
  assign done_o    = step_q == DONE;

  logic [22:0] instruction, instruction_q;
  logic [4:0] operation;
  logic [5:0] d, a, b;

  assign {operation, d, a, b} = instruction_q;

  always_comb begin
    case (step_q)
      0:        instruction = {PREPARE, X, X, X};
      // R is the Montgomery form of 1. Doubling it once for each word, and then squaring it six
      // times, gives R squared, which is the Montgomery form of R.
      1:        instruction = {ADD, POWERS, HALF_R, HALF_R};
      2:        instruction = {ADD, R_SQUARED, HALF_R, HALF_R};
      DOUBLE:   instruction = {ADD, R_SQUARED, R_SQUARED, R_SQUARED};
      RAISE:    instruction = {MULTIPLY, R_SQUARED, R_SQUARED, R_SQUARED};
      // The input in Montgomery form, and its powers up to the 15th.
      5:        instruction = {MULTIPLY, X, INPUT + 6'd1, R_SQUARED};
      6:        instruction = {MULTIPLY, X, X, R_SQUARED};
      7:        instruction = {MULTIPLY, BASE, INPUT, R_SQUARED};
      8:        instruction = {ADD, BASE, BASE, X};
      TABULATE: instruction = {MULTIPLY, POWERS + 6'(count_q) + 6'd1, POWERS + 6'(count_q), BASE};
      // The exponentiation.
      10:       instruction = {ADD, X, HALF_R, HALF_R};
      SQUARE:   instruction = {MULTIPLY, X, X, X};
      WINDOW:   instruction = {MULTIPLY, X, X, POWERS + 6'(digit_q)};
      LEAVE_Q:  instruction = {MULTIPLY, RESULT, X, ONE};
      // result = m_q + q * ((m_p - m_q) / q mod p)
      JOIN:     instruction = {MULTIPLY, BASE, RESULT, R_SQUARED};
      15:       instruction = {SUBTRACT, X, X, BASE};
      16:       instruction = {MULTIPLY, X, X, Q_INVERSE};
      default:  instruction = {EXPAND, RESULT, X, Q};
    endcase
    case (step_q)
      DOUBLE:   last_count = last_word;
      RAISE:    last_count = 5'd5;
      TABULATE: last_count = 5'd14;
      SQUARE:   last_count = 5'd3;
      default:  last_count = '0;
    endcase
  end

  // Between operations, the read port fetches the exponent.
  logic [10:0] operand_address, asked_q;
  logic constant_q, lowest_bit_q, highest_bit_q;

  assign read_address_o = idle ? {on_p_q ? DP : DQ, window[8:4]} : operand_address;

  always_ff @(posedge clk_i) begin
    asked_q       <= operand_address;
    constant_q    <= asked_q[10:5] >= ONE;
    lowest_bit_q  <= asked_q == {ONE, 5'd0};
    highest_bit_q <= asked_q == {HALF_R, last_word};
  end

  gf_montgomery u_montgomery (
      .clk_i,
      .rst_i,
      .large_i,
      .start_i       (phase_q == START),
      .idle_o        (idle),
      .prepare_i     (operation[0]),
      .multiply_i    (operation[1]),
      .add_i         (operation[2]),
      .subtract_i    (operation[3]),
      .expand_i      (operation[4]),
      .a_i           (a),
      .b_i           (b),
      .d_i           (d),
      .modulus_i     (on_p_q ? P : Q),
      .read_address_o(operand_address),
      .read_data_i   (constant_q ? {highest_bit_q, 62'b0, lowest_bit_q} : read_data_i),
      .write_o,
      .write_address_o,
      .write_data_o
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      phase_q       <= FETCH;
      step_q        <= '0;
      count_q       <= '0;
      windows_q     <= '0;
      digit_q       <= '0;
      on_p_q        <= 1'b0;
      instruction_q <= '0;
    end else begin
      case (phase_q)
        FETCH: if (run_i && idle && !done_o) phase_q <= CHOOSE;
        CHOOSE: begin
          instruction_q <= instruction;
          phase_q       <= START;
        end
        START: begin
          // The digit is for the next instruction: a window's squarings come before its use.
          digit_q <= read_data_i[4*window[3:0]+:4];
          phase_q <= WAIT;
        end
        default:
        if (idle) begin
          phase_q <= FETCH;
          count_q <= count_q == last_count ? '0 : count_q + 1'b1;
          if (step_q == WINDOW) begin
            windows_q <= window == '0 ? '0 : windows_q + 1'b1;
            step_q    <= window != '0 ? SQUARE : on_p_q ? JOIN : LEAVE_Q;
          end else if (step_q == LEAVE_Q) begin
            on_p_q <= 1'b1;
            step_q <= '0;
          end else if (count_q == last_count) step_q <= step_q + 1'b1;
        end
      endcase
    end
  end
endmodule
