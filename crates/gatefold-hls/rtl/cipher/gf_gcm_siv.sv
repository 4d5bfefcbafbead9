// AES-256-GCM-SIV (RFC 8452) for messages of 1 to 4,096 bytes that share a key and a nonce.
//
// It has two halves, which work at the same time. One turns associated data and plaintext into
// the tag, and the other turns a tag into the key stream, which it adds to text. To seal, use
// them in that order; to open, feed the first from the second. Tags and text come out in the
// order in which they were asked for, so text that is not taken holds up a later tag.
module gf_gcm_siv #(
    parameter int AES_UNITS = 3  // 1 to 14: a block takes 14 / AES_UNITS cycles
) (
    input  logic         clk_i,
    input  logic         rst_i,
    // A pulse between messages derives the keys, from inputs that are steady after it.
    input  logic         derive_i,
    input  logic [255:0] key_i,
    input  logic [ 95:0] nonce_i,
    // Read with crypt_tag_i, and from a message's last hashed block until hash_ready_o is back.
    input  logic [  5:0] associated_bytes_i,
    input  logic [ 12:0] text_bytes_i,
    // The associated data and then the plaintext, each padded with zeros to whole blocks.
    input  logic         hash_valid_i,
    output logic         hash_ready_o,
    input  logic [127:0] hash_data_i,
    input  logic         hash_last_i,
    output logic         tag_valid_o,         // for one cycle; tag_o is secret in all others
    output logic [127:0] tag_o,
    // Starts a key stream.
    input  logic         crypt_valid_i,
    output logic         crypt_ready_o,
    input  logic [127:0] crypt_tag_i,
    // While text_ready_o, text_o is text_i plus the key stream, and zero past the message's end.
    input  logic         text_valid_i,
    output logic         text_ready_o,
    input  logic [127:0] text_i,
    output logic [127:0] text_o,
    output logic [ 15:0] text_keep_o,
    output logic         text_last_o
);
  localparam logic [127:0] TOP_BIT = {1'b1, 127'b0};
  localparam logic [8:0] KEY_BLOCKS = 9'd6;

  typedef enum logic [1:0] {
    KEYS,
    TAG,
    TEXT
  } purpose_e;

  logic [255:0] cipher_key_q;
  logic [127:0] hash_key_q, digest, first, encrypted, mask;
  logic [8:0] blocks;
  logic [15:0] tail_keep, encrypted_tail_keep;  // of a text's last block
  logic [1:0] purpose, encrypted_purpose;
  logic asking_q, deriving_q, lengths_due_q;
  logic polyval_ready, digest_valid, run_ready, encrypted_valid;

  assign hash_ready_o  = polyval_ready && !lengths_due_q && !deriving_q;
  assign crypt_ready_o = run_ready && !digest_valid && !deriving_q;
  assign tag_valid_o   = encrypted_valid && encrypted_purpose == TAG;
  assign tag_o         = encrypted;
  assign text_ready_o  = encrypted_valid && encrypted_purpose == TEXT;
  assign tail_keep     = text_bytes_i[3:0] == '0 ? '1 : ~(16'hffff << text_bytes_i[3:0]);
  assign text_keep_o   = text_last_o ? encrypted_tail_keep : '1;
  assign text_o        = (text_i ^ encrypted) & mask;

  gf_byte_mask u_mask (
      .keep_i(text_keep_o),
      .mask_o(mask)
  );

  // All three uses of AES are runs of a counter.
  always_comb begin
    if (deriving_q) begin
      purpose = KEYS;
      first   = {nonce_i, 32'b0};
      blocks  = KEY_BLOCKS;
    end else if (digest_valid) begin
      purpose = TAG;
      first   = (digest ^ 128'(nonce_i)) & ~TOP_BIT;
      blocks  = 9'd1;
    end else begin
      purpose = TEXT;
      first   = crypt_tag_i | TOP_BIT;
      blocks  = text_bytes_i[12:4] + 9'(text_bytes_i[3:0] != '0);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      cipher_key_q  <= '0;
      hash_key_q    <= '0;
      asking_q      <= 1'b0;
      deriving_q    <= 1'b0;
      lengths_due_q <= 1'b0;
    end else begin
      asking_q <= derive_i;
      if (derive_i) deriving_q <= 1'b1;
      if (encrypted_valid && encrypted_purpose == KEYS) begin
        cipher_key_q <= {encrypted[63:0], cipher_key_q[255:64]};
        hash_key_q   <= {cipher_key_q[63:0], hash_key_q[127:64]};
        if (text_last_o) deriving_q <= 1'b0;
      end
      if (polyval_ready) lengths_due_q <= hash_valid_i && hash_ready_o && hash_last_i;
    end
  end

  gf_polyval #(
      .CYCLES(14 / AES_UNITS)
  ) u_polyval (
      .clk_i,
      .rst_i,
      .key_i      (hash_key_q),
      .in_valid_i (lengths_due_q || (hash_valid_i && !deriving_q)),
      .in_ready_o (polyval_ready),
      .in_data_i  (lengths_due_q ? {61'(text_bytes_i), 3'b0, 61'(associated_bytes_i), 3'b0}
                                 : hash_data_i),
      .in_last_i  (lengths_due_q),
      .out_valid_o(digest_valid),
      .out_ready_i(run_ready),
      .out_data_o (digest)
  );

  gf_aes_counter #(
      .UNITS     (AES_UNITS),
      .LABEL_BITS(18)
  ) u_aes (
      .clk_i,
      .rst_i,
      .key_i       (deriving_q ? key_i : cipher_key_q),
      .run_valid_i (deriving_q ? asking_q : digest_valid || crypt_valid_i),
      .run_ready_o (run_ready),
      .run_first_i (first),
      .run_blocks_i(blocks),
      .run_label_i ({purpose, tail_keep}),
      .out_valid_o (encrypted_valid),
      .out_ready_i (encrypted_purpose != TEXT || text_valid_i),
      .out_data_o  (encrypted),
      .out_label_o ({encrypted_purpose, encrypted_tail_keep}),
      .out_last_o  (text_last_o)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_aes asserts that the key stream holds until it is used.
  `GF_ASSERT_IF(one_derivation_at_a_time, derive_i, !deriving_q)
  `GF_ASSERT_IF(derivation_is_accepted, asking_q, run_ready)
  `GF_ASSERT_IF(no_digest_is_lost_to_a_derivation, deriving_q, !digest_valid)
`endif
endmodule
