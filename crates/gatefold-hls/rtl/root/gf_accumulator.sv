// A long signed number T, to which each row adds a word times a long number, a word a cycle.
//
// A row is a head beat, and then the long number's 16 words or more, the lowest first. Rows may
// follow each other at once. A beat's data comes two cycles after it, from a block RAM. After a
// row's eighth word a quotient beat may come. It works out, for the next row, the multiple of the
// modulus that makes T's lowest word zero.
module gf_accumulator (
    input  logic        clk_i,
    input  logic        rst_i,          // starts a wipe, during which busy_o is high
    // The beat.
    input  logic        head_i,
    input  logic        word_i,
    input  logic        quotient_i,
    input  logic [ 4:0] index_i,
    input  logic        last_i,
    // Its row, which multiplies by 1 unless one of the first three is set.
    input  logic        by_data_i,      // the head's data
    input  logic        by_quotient_i,
    input  logic        by_sign_i,      // 1 if T is negative, else 0; start when not busy
    input  logic        fresh_i,        // T starts at zero
    input  logic        subtract_i,     // only by 1
    input  logic        shift_i,        // T then loses its lowest word
    input  logic        emit_i,         // this word of the sum goes out
    input  logic [63:0] data_i,
    input  logic [63:0] inverse_i,      // -1 / modulus
    output logic        out_valid_o,
    output logic [63:0] out_data_o,
    output logic        busy_o
);
  typedef struct packed {
    logic head, word, quotient, last;
    logic by_data, by_quotient, by_sign, fresh, subtract, shift, emit;
    logic [4:0] index;
  } beat_t;

  // A beat's stages. Each uses only some of its fields.
  /* verilator lint_off UNUSEDSIGNAL */
  beat_t asked_q, read_q, factors_q, tiles_q, rows_q, halves_q, sum_q, close_q;
  /* verilator lint_on UNUSEDSIGNAL */

  (* ram_style = "distributed" *) logic [63:0] words[32];
  logic [65:0] top_q, top;  // T above its words
  logic [63:0] scalar_q, quotient_q, x_q, y_q, addend_q, carry_q;
  logic [127:0] product;
  logic [64:0] low;
  logic [5:0] wiped_q;
  logic overflow_q, wiping, closing;  // what is carried is carry_q + overflow_q

  assign wiping = !wiped_q[5];
  assign closing = close_q.word && close_q.last;
  assign busy_o = wiping || asked_q.word || read_q.word || factors_q.word || tiles_q.word ||
      rows_q.word || halves_q.word || sum_q.word || close_q.word;

  gf_word_multiplier u_multiplier (
      .clk_i,
      .enable_i(busy_o),
      .x_i     (x_q),
      .y_i     (y_q),
      .addend_i(addend_q),
      .result_o(product)
  );

  assign low = {1'b0, product[63:0]} + {1'b0, carry_q} + 65'(overflow_q);
  // A subtraction carries 0 or 1, and owes 1.
  assign top = top_q + (close_q.subtract ? {66{!carry_q[0]}} : 66'(carry_q)) + 66'(overflow_q);

  // A row closes while the next one's head passes, so they share the write port. A shifted row's
  // lowest word lands in word 31, which is no part of T.
  logic [ 4:0] address;
  logic [63:0] written;

  assign address = wiping ? wiped_q[4:0] : closing ? close_q.index : sum_q.index - 5'(sum_q.shift);
  assign written = wiping ? '0 : closing ? top[63:0] : low[63:0];

  always_ff @(posedge clk_i) begin
    if (wiping || sum_q.word || (closing && close_q.shift)) words[address] <= written;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {asked_q, read_q, factors_q, tiles_q, rows_q, halves_q, sum_q, close_q} <= '0;
      scalar_q    <= '0;
      quotient_q  <= '0;
      x_q         <= '0;
      y_q         <= '0;
      addend_q    <= '0;
      carry_q     <= '0;
      overflow_q  <= 1'b0;
      top_q       <= '0;
      wiped_q     <= '0;
      out_valid_o <= 1'b0;
      out_data_o  <= '0;
    end else begin
      if (wiping) wiped_q <= wiped_q + 1'b1;
      asked_q <= {
        {head_i, word_i, quotient_i, last_i},
        {by_data_i, by_quotient_i, by_sign_i, fresh_i, subtract_i, shift_i, emit_i},
        index_i
      };
      read_q <= asked_q;
      factors_q <= read_q;
      tiles_q <= factors_q;
      rows_q <= tiles_q;
      halves_q <= rows_q;
      sum_q <= halves_q;
      close_q <= sum_q;

      if (read_q.head) begin
        if (read_q.by_data) scalar_q <= data_i;
        else if (read_q.by_quotient) scalar_q <= quotient_q;
        else scalar_q <= {63'b0, !read_q.by_sign || top_q[65]};
      end
      if (read_q.word || read_q.quotient) begin
        x_q <= read_q.quotient ? quotient_q : read_q.subtract ? ~data_i : data_i;
        y_q <= read_q.quotient ? inverse_i : scalar_q;
      end
      addend_q <= factors_q.word && !factors_q.fresh ? words[factors_q.index] : '0;

      if (sum_q.head) {carry_q, overflow_q} <= 65'(sum_q.subtract);
      if (sum_q.word) begin
        carry_q <= product[127:64];
        {overflow_q, out_data_o} <= low;
      end
      out_valid_o <= sum_q.word && sum_q.emit;
      // It holds T's lowest word until it holds the quotient.
      if (sum_q.quotient) quotient_q <= product[63:0];
      else if (close_q.word && close_q.index == '0) quotient_q <= out_data_o;
      if (sum_q.head && sum_q.fresh) top_q <= '0;
      else if (closing) top_q <= close_q.shift ? top >> 64 : top;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT(beat_is_of_one_kind, $onehot0({head_i, word_i, quotient_i}))
  `GF_ASSERT_IF(one_write_at_a_time, sum_q.word, !wiping && !closing)
`endif
endmodule
