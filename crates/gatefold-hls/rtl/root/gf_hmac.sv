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

  typedef enum logic [1:0] {
    INNER_KEY,
    MESSAGE,
    OUTER_KEY,
    INNER_DIGEST
  } phase_e;

  phase_e phase_q;
  logic [5:0] index_q;
  logic [255:0] inner_q;
  // An item takes a cycle to fetch, and another to hand over. An end stays until its digest.
  logic [7:0] key_byte, data_q;
  logic held_q, end_q, clear_q, through, inner, vacant, fetch, ready, hashed;

  assign through     = !keyed_i || phase_q == MESSAGE;
  assign inner       = phase_q == MESSAGE;
  assign key_byte    = 32'(index_q) < KEY_BYTES ? key_i[8*index_q+:8] : '0;
  assign vacant      = !held_q && !end_q && !clear_q;
  assign fetch       = vacant && (in_valid_i || phase_q == OUTER_KEY || phase_q == INNER_DIGEST);
  assign in_ready_o  = through && vacant;
  assign out_valid_o = hashed && !inner;

  gf_sha256 u_sha256 (
      .clk_i,
      .rst_i,
      .resume_i   (1'b0),
      .state_i    (256'b0),
      .in_valid_i (held_q),
      .in_ready_o (ready),
      .in_data_i  (data_q),
      .in_end_i   (end_q),
      .out_valid_o(hashed),
      .out_ready_i(inner || out_ready_i),
      .out_digest_o
  );

  always_ff @(posedge clk_i) begin
    clear_q <= rst_i || (out_valid_o && out_ready_i);
    if (clear_q) begin
      phase_q <= INNER_KEY;
      {index_q, inner_q, data_q, held_q, end_q} <= '0;
    end else if (inner && hashed) begin
      phase_q <= OUTER_KEY;
      inner_q <= out_digest_o;
      end_q   <= 1'b0;
    end else if (fetch) begin
      held_q <= 1'b1;
      if (through) {data_q, end_q} <= {in_data_i, in_end_i};
      else if (phase_q == INNER_DIGEST) {data_q, end_q} <= {inner_q[8*index_q[4:0]+:8], index_q[5]};
      else data_q <= key_byte ^ (phase_q == INNER_KEY ? 8'h36 : 8'h5c);
      if (!through) index_q <= index_q + 1'b1;
      if (&index_q) phase_q <= phase_q == INNER_KEY ? MESSAGE : INNER_DIGEST;
    end else if (ready) begin
      held_q <= 1'b0;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(input_holds, in_valid_i, in_ready_o, {in_data_i, in_end_i})
  `GF_ASSERT_HANDSHAKE(digest_holds, out_valid_o, out_ready_i, out_digest_o)
`endif
endmodule
