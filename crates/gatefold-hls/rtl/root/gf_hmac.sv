// HMAC-SHA256 (RFC 2104) of a stream of bytes or, without keyed_i, its plain SHA-256.
//
// The streams are those of gf_sha256. keyed_i and key_i are steady from a message's first item
// until its digest is taken. As the standard has it, a shorter key is padded with zeros, and one
// of over 64 bytes is hashed first.
module gf_hmac #(
    parameter int KEY_BYTES = 32  // up to 64
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   keyed_i,
    input  logic [8*KEY_BYTES-1:0] key_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [            7:0] in_data_i,
    input  logic                   in_end_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [          255:0] out_digest_o
);
  if (KEY_BYTES < 1 || KEY_BYTES > 64) begin : g_illegal
    $error("gf_hmac: KEY_BYTES must be from 1 to 64");
  end

  typedef enum logic [2:0] {
    INNER_KEY,
    MESSAGE,
    OUTER_KEY,
    INNER_DIGEST,
    RESULT
  } phase_e;

  phase_e phase_q;
  logic [5:0] index_q;
  logic [255:0] inner_q;
  logic [7:0] key_byte, data;
  logic through, inner, valid, ready, is_end, hashed;

  assign through     = !keyed_i || phase_q == MESSAGE;
  assign inner       = phase_q == MESSAGE;
  assign key_byte    = 32'(index_q) < KEY_BYTES ? key_i[8*index_q+:8] : '0;
  assign valid       = through || phase_q == INNER_KEY ? in_valid_i : phase_q != RESULT;
  assign is_end      = through ? in_end_i : phase_q == INNER_DIGEST && index_q[5];
  assign in_ready_o  = through && ready;
  assign out_valid_o = hashed && !inner;

  always_comb begin
    if (through) data = in_data_i;
    else if (phase_q == INNER_DIGEST) data = inner_q[8*index_q[4:0]+:8];
    else data = key_byte ^ (phase_q == INNER_KEY ? 8'h36 : 8'h5c);
  end

  gf_sha256 u_sha256 (
      .clk_i,
      .rst_i,
      .resume_i   (1'b0),
      .state_i    (256'b0),
      .in_valid_i (valid),
      .in_ready_o (ready),
      .in_data_i  (data),
      .in_end_i   (is_end),
      .out_valid_o(hashed),
      .out_ready_i(inner || out_ready_i),
      .out_digest_o
  );

  always_ff @(posedge clk_i) begin
    if (rst_i || (out_valid_o && out_ready_i)) begin
      phase_q <= INNER_KEY;
      index_q <= '0;
      inner_q <= '0;
    end else if (inner && hashed) begin
      phase_q <= OUTER_KEY;
      inner_q <= out_digest_o;
    end else if (!through && valid && ready) begin
      index_q <= index_q + 1'b1;
      if (&index_q) phase_q <= phase_q == INNER_KEY ? MESSAGE : INNER_DIGEST;
      if (is_end) phase_q <= RESULT;
    end
  end
endmodule
