// One lane of gf_word_splitter: extracts the word, if any, that ends at one of the lane's two
// bytes. A word ends at the first byte after it, so two can never end side by side.
//
// The outputs follow the inputs by two cycles of advance_i.
module gf_word_lane (
    input  logic         clk_i,
    input  logic         advance_i,
    input  logic [ 18:0] letters_i,  // which are letters: 17 earlier bytes, then the lane's two
    input  logic [135:0] text_i,     // 16 earlier bytes, then the lane's first; separators are 0
    output logic         short_o,    // a word of at most 16 bytes ended
    output logic         long_o,     // a longer one did
    output logic         second_o,   // it ended at the lane's second byte
    output logic [132:0] record_o    // the short word's length, above its zero-padded bytes
);
  logic second, ends, short_q, long_q, second_q;
  logic [16:0] run;  // the letter bits just before the end
  logic [4:0] gap, start_q, length_q;
  logic [135:0] text_q;

  assign second = letters_i[17];
  assign ends   = second ? !letters_i[18] : letters_i[16];
  assign run    = second ? letters_i[17:1] : letters_i[16:0];

  always_comb begin
    gap = '0;
    for (int i = 1; i < 16; i++) if (!run[i]) gap = 5'(i);
  end

  always_ff @(posedge clk_i) begin
    if (advance_i) begin
      short_q  <= ends && !(&run);
      long_q   <= ends && &run;
      start_q  <= gap + 5'(second);
      length_q <= 5'd16 - gap;
      text_q   <= text_i;
      second_q <= second;

      short_o  <= short_q;
      long_o   <= long_q;
      second_o <= second_q;
      // Nothing needs masking: above the word lies at most its separator, which is zero.
      record_o <= {length_q, 128'(text_q >> {start_q, 3'b000})};
    end
  end
endmodule
