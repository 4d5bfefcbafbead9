// Cuts a stream of rows with texts into their fields, at one word of eight bytes a cycle.
//
// A row is FIXED_WORDS words of fixed fields and then TEXTS texts, each of which ends with the word
// whose last byte is 0xff. In the row's last word that byte is 0 instead. The blocks that look at
// the fields take word_o when advance_o is high, and hold a row's results while out_valid_o is.
//
// A row that opens with the byte 0xfe leaves through the text port as it came, and has no fields.
// Its offsets count from its number, and rows are numbered from reset.
module gf_text_splitter #(
    parameter int FIXED_WORDS = 1,
    parameter int TEXTS       = 2
) (
    input  logic                         clk_i,
    input  logic                         rst_i,
    input  logic                         in_valid_i,
    output logic                         in_ready_o,
    input  logic [                 63:0] in_data_i,
    input  logic [                  7:0] in_keep_i,
    input  logic                         in_last_i,
    output logic                         advance_o,
    output logic [                 63:0] next_word_o,   // what word_o will be after the next advance
    output logic [                 63:0] word_o,
    output logic [FIXED_WORDS+TEXTS-1:0] field_o,       // the one that word_o belongs to, if any
    output logic                         first_o,       // word_o is the first of its field
    output logic                         out_valid_o,
    input  logic                         out_ready_i,
    output logic                         out_passed_o,  // the row left through the text port
    output logic                         text_valid_o,
    input  logic                         text_ready_i,
    output logic [                 63:0] text_data_o,
    output logic [                 47:0] text_end_o,    // the offset of the byte after text_data_o
    output logic                         cut_o,         // since reset, the input ended inside a row
    output logic                         busy_o
);
  if (FIXED_WORDS < 0 || TEXTS < 1) begin : g_illegal
    $error("gf_text_splitter: FIXED_WORDS must be 0 at least, and TEXTS 1 at least");
  end

  localparam int FIELDS = FIXED_WORDS + TEXTS;
  localparam logic [FIELDS-1:0] TEXT_FIELDS = {FIELDS{1'b1}} << FIXED_WORDS;

  // The first stage only holds a word, so that the automata can classify its bytes a cycle early.
  logic held_q, held_last_q, held_part_q;
  // The place of the held word in its row.
  logic [FIELDS-1:0] place_q;
  logic opens_row_q, opens_field_q, passing_q;
  logic ends_row, ends_field, passes;
  // What is known of word_o.
  logic valid_q, passes_q, opened_row_q, ended_row_q;
  logic [47:0] row_q;

  assign advance_o  = (!out_valid_o || out_ready_i) && (!text_valid_o || text_ready_i);
  assign in_ready_o = advance_o;
  assign busy_o     = held_q || held_last_q || valid_q || out_valid_o || text_valid_o;

  assign ends_row   = next_word_o[63:56] == 8'h00;
  assign ends_field = (place_q & TEXT_FIELDS) == '0 || next_word_o[63:56] == 8'hff;
  assign passes     = opens_row_q ? next_word_o[7:0] == 8'hfe : passing_q;

  always_ff @(posedge clk_i) begin
    if (advance_o) {text_data_o, word_o, next_word_o} <= {word_o, next_word_o, in_data_i};
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {held_q, held_last_q, held_part_q, passing_q, cut_o} <= '0;
      {opens_row_q, opens_field_q} <= '1;
      place_q <= FIELDS'(1);
      {valid_q, passes_q, opened_row_q, ended_row_q, first_o} <= '0;
      field_o <= '0;
    end else if (advance_o) begin
      held_q      <= in_valid_i && in_keep_i[7];
      held_last_q <= in_valid_i && in_last_i;
      held_part_q <= in_keep_i != '0 && !in_keep_i[7];
      if (held_last_q && (held_part_q || !(held_q ? ends_row : opens_row_q))) cut_o <= 1'b1;
      if (held_q) begin
        place_q       <= ends_row ? FIELDS'(1) : ends_field ? place_q << 1 : place_q;
        opens_row_q   <= ends_row;
        opens_field_q <= ends_row || ends_field;
        passing_q     <= passes;
      end
      valid_q      <= held_q;
      field_o      <= held_q && !passes ? place_q : '0;
      first_o      <= opens_field_q;
      passes_q     <= held_q && passes;
      opened_row_q <= opens_row_q;
      ended_row_q  <= held_q && ends_row;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {out_valid_o, out_passed_o, text_valid_o} <= '0;
      {row_q, text_end_o} <= '0;
    end else if (advance_o) begin
      {out_valid_o, out_passed_o, text_valid_o} <= {ended_row_q, passes_q, passes_q};
      if (ended_row_q) row_q <= row_q + 1'b1;
      if (passes_q) text_end_o <= (opened_row_q ? row_q : text_end_o) + 48'd8;
    end else begin
      if (out_ready_i) out_valid_o <= 1'b0;
      if (text_ready_i) text_valid_o <= 1'b0;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(row_holds, out_valid_o, out_ready_i, out_passed_o)
  `GF_ASSERT_HANDSHAKE(text_holds, text_valid_o, text_ready_i, {text_data_o, text_end_o})
  `GF_ASSERT(word_has_one_field, (field_o & (field_o - 1'b1)) == '0)
  `GF_ASSERT_NEXT(cut_stays_until_reset, cut_o, cut_o)
`endif
endmodule
