// Splits text into words, at two bytes a cycle for each lane.
//
// Every beat in gives one beat out, in which lane j holds the word that ends at byte 2j or
// 2j + 1. Words of more than 16 bytes leave through the text port instead: it carries the text
// with all other bytes zeroed, and skips beats that hold neither part nor end of such a word.
// Blank beats follow the last one, to push everything out. Offsets count from reset.
module gf_word_splitter #(
    parameter int LANES = 4,
    // One bit for each byte that can be part of a word. NUL cannot.
    parameter logic [255:0] LETTERS = 256'h07fffffe_07fffffe_00000000_00000000,
    parameter logic UPPER_CASE = 1'b0  // the case that ASCII letters are changed to
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 in_valid_i,
    output logic                 in_ready_o,
    input  logic [ 16*LANES-1:0] in_data_i,
    input  logic [  2*LANES-1:0] in_keep_i,
    input  logic                 in_last_i,
    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output logic [    LANES-1:0] out_lanes_o,     // which lanes hold a record
    output logic [133*LANES-1:0] out_records_o,
    output logic [    LANES-1:0] out_bypassed_o,  // in which lanes a long word ended
    output logic [    LANES-1:0] out_second_o,    // in which a word ended at byte 2j + 1
    output logic                 text_valid_o,
    input  logic                 text_ready_i,
    output logic [ 16*LANES-1:0] text_data_o,
    output logic [         47:0] text_end_o,      // the offset of the byte after text_data_o
    output logic                 busy_o
);
  if (LANES < 1 || LETTERS[0]) begin : g_illegal
    $error("gf_word_splitter: LANES must be 1 at least, and NUL no letter");
  end

  localparam int BYTES = 2 * LANES;
  localparam int HEAD = 16;
  localparam int BLANK_BEATS = (HEAD + BYTES) / BYTES;

  logic advance, shift, draining;
  logic [3:0] blanks_q;
  logic [1:0] valid_q;

  assign advance    = (!out_valid_o || out_ready_i) && (!text_valid_o || text_ready_i);
  assign draining   = blanks_q != '0;
  assign in_ready_o = advance && !draining;
  assign shift      = advance && (in_valid_i || draining);
  assign busy_o     = draining || valid_q != '0 || out_valid_o || text_valid_o;

  // The window holds the newest beat above the bytes before it. One more letter bit than bytes
  // tells a word of 16 bytes from a longer one.
  logic [BYTES-1:0] new_letters;
  logic [8*BYTES-1:0] new_text;
  logic [BYTES+HEAD:0] letters_q;
  logic [8*(BYTES+HEAD)-1:0] window_q;

  for (genvar i = 0; i < BYTES; i++) begin : g_byte
    logic [7:0] raw, recased;
    logic alphabetic;
    assign raw = in_data_i[8*i+:8];
    assign alphabetic = raw[7:6] == 2'b01 && raw[4:0] != 5'd0 && raw[4:0] <= 5'd26;
    assign recased = {raw[7:6], alphabetic ? !UPPER_CASE : raw[5], raw[4:0]};
    assign new_letters[i] = LETTERS[raw] && in_keep_i[i] && !draining;
    assign new_text[8*i+:8] = new_letters[i] ? recased : 8'd0;
  end

  always_ff @(posedge clk_i) begin
    if (shift) window_q <= {new_text, window_q[8*BYTES+:8*HEAD]};
    if (rst_i) begin
      letters_q   <= '0;
      blanks_q    <= '0;
      valid_q     <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (shift) begin
        letters_q <= {new_letters, letters_q[BYTES+:HEAD+1]};
        if (draining) blanks_q <= blanks_q - 1'b1;
        else if (in_last_i) blanks_q <= 4'(BLANK_BEATS);
      end
      if (advance) {out_valid_o, valid_q} <= {valid_q, shift};
      else if (out_ready_i) out_valid_o <= 1'b0;
    end
  end

  for (genvar j = 0; j < LANES; j++) begin : g_lane
    gf_word_lane u_lane (
        .clk_i,
        .advance_i(advance),
        .letters_i(letters_q[2*j+:HEAD+3]),
        .text_i   (window_q[16*j+:8*(HEAD+1)]),
        .short_o  (out_lanes_o[j]),
        .long_o   (out_bypassed_o[j]),
        .second_o (out_second_o[j]),
        .record_o (out_records_o[133*j+:133])
    );
  end

  // The oldest bytes of the window are 16 behind the input, so it is known by now whether they
  // start a long word. Bit 0 of `in_long` is for the byte before them.
  logic [BYTES:0] in_long, unbroken;
  logic in_long_q, examine;

  assign examine = advance && valid_q[0];

  // A long word spreads from its start along the letters, twice as far in each step.
  always_comb begin
    in_long  = (BYTES + 1)'(in_long_q);
    unbroken = letters_q[BYTES:0];
    for (int i = 1; i <= BYTES; i++) in_long[i] = &letters_q[i+:HEAD+1];
    for (int step = 1; step <= BYTES; step *= 2) begin
      in_long  = in_long | (unbroken & (in_long << step));
      unbroken = unbroken & (unbroken << step);
    end
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      for (int i = 0; i < BYTES; i++) text_data_o[8*i+:8] <= in_long[i+1] ? window_q[8*i+:8] : '0;
    end
    if (rst_i) begin
      in_long_q    <= 1'b0;
      text_valid_o <= 1'b0;
      text_end_o   <= -(48'(HEAD));  // without the brackets, Yosys negates the width
    end else if (examine) begin
      in_long_q    <= in_long[BYTES];
      text_valid_o <= in_long != '0;
      text_end_o   <= text_end_o + 48'(BYTES);
    end else if (text_ready_i) begin
      text_valid_o <= 1'b0;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(records_hold, out_valid_o, out_ready_i,
                       {out_lanes_o, out_records_o, out_bypassed_o, out_second_o})
  `GF_ASSERT_HANDSHAKE(text_holds, text_valid_o, text_ready_i, {text_data_o, text_end_o})
  `GF_ASSERT_IF(no_word_is_both_short_and_long, out_valid_o, (out_lanes_o & out_bypassed_o) == '0)
`endif
endmodule
