// Arithmetic modulo an odd N on numbers in a RAM, in a time that depends only on their size.
//
// A number has 16 or 24 words of 64 bits, and R is 2 to the power of its bits. It lies in a slot
// of 32 words, the lowest first; an address is a slot and a word. One of the five operations and
// its slots are steady from start_i, which comes when idle, until idle_o. d may be a or b, except
// in an expansion.
module gf_montgomery (
    input  logic        clk_i,
    input  logic        rst_i,            // starts a wipe, during which idle_o is low
    input  logic        large_i,          // 24 words
    input  logic        start_i,
    output logic        idle_o,
    input  logic        prepare_i,        // comes before the products with a new N
    input  logic        multiply_i,       // d = a * b / R mod N, where a or b is below N
    input  logic        add_i,            // d = a + b mod N, where both are below N
    input  logic        subtract_i,       // d = a - b mod N, where both are below N
    input  logic        expand_i,         // d and the slot after it = a * b + d, with no modulus
    input  logic [ 5:0] a_i,
    input  logic [ 5:0] b_i,
    input  logic [ 5:0] d_i,
    input  logic [ 5:0] modulus_i,
    output logic [10:0] read_address_o,
    input  logic [63:0] read_data_i,      // two cycles after its address
    output logic        write_o,
    output logic [10:0] write_address_o,
    output logic [63:0] write_data_o
);
  // From LOAD on, each is a row of the accumulator T. A product is SCALE and REDUCE for each word
  // of b (the CIOS method), which leaves T below 2 N. SUBTRACT and CORRECT take it below N.
  typedef enum logic [3:0] {
    IDLE,
    INVERT,
    SETTLE,
    DRAIN,
    LOAD     = 4'd8,
    ADD,
    SCALE,
    REDUCE,
    SUBTRACT,
    CORRECT
  } state_e;

  localparam logic [4:0] BEFORE_QUOTIENT = 7;

  state_e state_q, after_row;
  logic [4:0] last_word, index_q, outer_q, written_q;
  logic [5:0] slot;
  logic [63:0] inverse;
  logic in_row, head_q, quotient_q, word, last, upper_q, inverted, busy;

  assign last_word       = large_i ? 5'd23 : 5'd15;
  assign idle_o          = state_q == IDLE;
  assign in_row          = state_q >= LOAD;
  assign word            = in_row && !head_q && !quotient_q;
  assign last            = index_q == last_word;
  assign read_address_o  = in_row && head_q ? {b_i, outer_q} : {slot, index_q};
  assign write_address_o = {d_i + 6'(upper_q), written_q};

  always_comb begin
    case (state_q)
      LOAD:     slot = expand_i ? d_i : a_i;
      ADD:      slot = b_i;
      SCALE:    slot = a_i;
      SUBTRACT: slot = subtract_i ? b_i : modulus_i;
      default:  slot = modulus_i;
    endcase
    case (state_q)
      LOAD:     after_row = add_i ? ADD : subtract_i ? SUBTRACT : SCALE;
      ADD:      after_row = SUBTRACT;
      SCALE:    after_row = multiply_i ? REDUCE : outer_q == last_word ? SETTLE : SCALE;
      REDUCE:   after_row = outer_q == last_word ? SUBTRACT : SCALE;
      SUBTRACT: after_row = SETTLE;
      default:  after_row = DRAIN;
    endcase
  end

  gf_word_inverse u_inverse (
      .clk_i,
      .rst_i,
      .run_i    (state_q == INVERT),
      .word_i   (read_data_i),
      .done_o   (inverted),
      .inverse_o(inverse)
  );

  gf_accumulator u_accumulator (
      .clk_i,
      .rst_i,
      .head_i       (in_row && head_q),
      .word_i       (word),
      .quotient_i   (quotient_q),
      .index_i      (index_q),
      .last_i       (last),
      .by_data_i    (state_q == SCALE),
      .by_quotient_i(state_q == REDUCE),
      .by_sign_i    (state_q == CORRECT),
      .fresh_i      (state_q == LOAD || (state_q == SCALE && multiply_i && outer_q == '0)),
      .subtract_i   (state_q == SUBTRACT),
      .shift_i      (state_q == REDUCE || (state_q == SCALE && expand_i)),
      .emit_i       (state_q == CORRECT || (state_q == SCALE && expand_i && index_q == '0)),
      .data_i       (read_data_i),
      .inverse_i    (inverse),
      .out_valid_o  (write_o),
      .out_data_o   (write_data_o),
      .busy_o       (busy)
  );

  always_ff @(posedge clk_i) begin
    if (rst_i || idle_o) begin
      head_q     <= 1'b1;
      quotient_q <= 1'b0;
      index_q    <= '0;
      outer_q    <= '0;
      written_q  <= '0;
      upper_q    <= 1'b0;
    end else begin
      if (in_row) head_q <= word && last;
      quotient_q <= word && state_q == SCALE && multiply_i && index_q == BEFORE_QUOTIENT;
      if (word) index_q <= last ? '0 : index_q + 1'b1;
      if (word && last && state_q != LOAD && after_row == SCALE) outer_q <= outer_q + 1'b1;
      if (write_o) written_q <= written_q == last_word ? '0 : written_q + 1'b1;
      if (write_o && written_q == last_word) upper_q <= 1'b1;
    end

    if (rst_i) state_q <= DRAIN;
    else begin
      case (state_q)
        IDLE:    if (start_i) state_q <= prepare_i ? INVERT : multiply_i ? SCALE : LOAD;
        INVERT:  if (inverted) state_q <= IDLE;
        SETTLE:  if (!busy) state_q <= CORRECT;
        DRAIN:   if (!busy) state_q <= IDLE;
        default: if (word && last) state_q <= after_row;
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_IF(start_waits_until_idle, start_i, idle_o)
  `GF_ASSERT_IF(one_operation_at_a_time, start_i,
                $onehot({prepare_i, multiply_i, add_i, subtract_i, expand_i}))
`endif
endmodule
