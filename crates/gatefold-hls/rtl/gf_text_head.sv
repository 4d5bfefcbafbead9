// Keeps the first words and the length of one text, as gf_text_splitter gives its words.
//
// The outputs follow a cycle after each word that is taken.
module gf_text_head #(
    parameter int WORDS = 4
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                take_i,
    input  logic                first_i,  // the word starts another text
    input  logic [        63:0] word_i,
    output logic [64*WORDS-1:0] head_o,   // padded with zeros
    output logic [        31:0] length_o  // in bytes
);
  if (WORDS < 1) begin : g_illegal
    $error("gf_text_head: WORDS must be 1 at least");
  end

  logic [63:0] text;
  logic [3:0] count;
  logic [WORDS-1:0] slot, next_slot_q;

  assign slot = first_i ? WORDS'(1) : next_slot_q;

  // Padding comes only after a text's own bytes.
  always_comb begin
    count = '0;
    text  = '0;
    for (int i = 0; i < 8; i++) begin
      if (word_i[8*i+:8] != 8'hff && word_i[8*i+:8] != 8'h00) begin
        count        = 4'(i + 1);
        text[8*i+:8] = word_i[8*i+:8];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      next_slot_q <= '0;
      length_o    <= '0;
    end else if (take_i) begin
      next_slot_q <= slot << 1;
      length_o    <= (first_i ? '0 : length_o) + 32'(count);
    end
    for (int i = 0; i < WORDS; i++) begin
      if (rst_i || (take_i && first_i && i > 0)) head_o[64*i+:64] <= '0;
      else if (take_i && slot[i]) head_o[64*i+:64] <= text;
    end
  end
endmodule
