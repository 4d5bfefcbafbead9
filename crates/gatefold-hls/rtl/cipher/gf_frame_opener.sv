// Opens a stream of frames (docs/reference/format.md), and passes on each frame once its tag has
// verified.
//
// Byte 0 of a key, block, name or tag is in bits 7:0. A reset wipes every register and then the
// buffer, so the opener is idle 512 cycles later. After an error it takes and releases nothing
// more, and is not idle, until it is reset; frames that were released before still leave.
module gf_frame_opener #(
    parameter int AES_UNITS = 1  // 1 to 14: each opens a little over a byte a cycle
) (
    input  logic         clk_i,
    input  logic         rst_i,
    output logic         idle_o,
    input  logic         start_i,      // a pulse while idle opens one stream
    input  logic [255:0] key_i,        // steady until it is idle again, as are the next two
    input  logic         chained_i,    // it is chained, and its first link comes before it
    input  logic         final_i,      // in_last_i must mark this stream's last block
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_last_i,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [127:0] out_data_o,   // zero in null bytes, and while not valid
    output logic [ 15:0] out_keep_o,
    output logic         out_last_o,
    output logic [ 63:0] name_o,       // the first frame's, for the caller to check
    output logic [127:0] tag_o,        // the latest frame's
    output logic [  1:0] error_o       // 1 malformed, 2 forged, 3 cut short or too long
);
  localparam logic [1:0] NONE = 2'd0, MALFORMED = 2'd1, FORGED = 2'd2, WRONG_END = 2'd3;
  localparam logic [15:0] FRAME_BYTES = 16'd4096;

  typedef enum logic [2:0] {
    IDLE,
    LINK,    // keep a chained stream's first link, as the tag before
    NAME,    // derive the keys from the first header
    HEADER,  // check and hash it
    CHAIN,   // hash the tag before
    CRYPT,   // start the key stream from the tag, while the frame before is still checked
    TAG,     // keep the tag, once that check is over
    TEXT
  } state_e;

  typedef struct packed {
    logic [7:0]  zero;
    logic [7:0]  last;
    logic [15:0] length;
    logic [31:0] index;
    logic [63:0] name;
  } header_t;

  state_e state_q;
  header_t header;
  logic [127:0] block_q, plaintext, mask, computed_tag;
  logic [23:0] index_q;
  logic [15:0] keep;
  logic [12:0] length_q;
  logic held_q, host_last_q, last_frame_q, checking_q, checked_q, matched_q, unpadded_q;
  logic take, decrypt, ends_frame, ends_stream, header_fits, failed;
  logic hash_ready, crypt_ready, text_ready, tag_valid, buffer_ready, buffer_busy;

  assign failed = error_o != NONE;
  assign idle_o = state_q == IDLE && !buffer_busy && !failed;
  assign decrypt = held_q && state_q == TEXT && text_ready && hash_ready && buffer_ready;
  assign take = decrypt || (held_q && state_q == HEADER && hash_ready)
                        || (held_q && state_q == TAG && !checking_q)
                        || (held_q && state_q == LINK);
  assign ends_stream = state_q == TEXT && ends_frame && last_frame_q;
  // With few units the register has cycles to spare for a refill, which need not wait on `take`.
  assign in_ready_o = state_q != IDLE && !failed
      && (!held_q || (AES_UNITS > 4 && take && !ends_stream));

  assign header = block_q;
  assign header_fits = header.name == name_o && header.index == 32'(index_q) && header.zero == '0
      && (header.last == 8'd1 ? header.length != '0 && header.length <= FRAME_BYTES
                              : header.last == '0 && header.length == FRAME_BYTES && !(&index_q));

  // A block is used only from this register, so the host cannot change it between two uses.
  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      held_q      <= 1'b0;
      block_q     <= '0;
      host_last_q <= 1'b0;
    end else if (in_valid_i && in_ready_o) begin
      held_q      <= 1'b1;
      block_q     <= in_data_i;
      host_last_q <= in_last_i;
    end else if (take) begin
      held_q <= 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q      <= IDLE;
      name_o       <= '0;
      tag_o        <= '0;
      index_q      <= '0;
      length_q     <= '0;
      last_frame_q <= 1'b0;
    end else begin
      case (state_q)
        IDLE: if (start_i && idle_o) state_q <= chained_i ? LINK : NAME;
        LINK:
        if (take) begin
          state_q <= NAME;
          tag_o   <= block_q;
        end
        NAME:
        if (held_q) begin
          state_q <= HEADER;
          name_o  <= header.name;
          index_q <= '0;
        end
        HEADER:
        if (take) begin
          state_q      <= chained_i ? CHAIN : CRYPT;
          index_q      <= index_q + 1'b1;
          length_q     <= header.length[12:0];
          last_frame_q <= header.last[0];
        end
        CHAIN: if (hash_ready) state_q <= CRYPT;
        CRYPT: if (held_q && crypt_ready) state_q <= TAG;
        TAG:
        if (take) begin
          state_q <= TEXT;
          tag_o   <= block_q;
        end
        default: if (take && ends_frame) state_q <= last_frame_q ? IDLE : HEADER;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      checking_q <= 1'b0;
      checked_q  <= 1'b0;
      matched_q  <= 1'b0;
      unpadded_q <= 1'b0;
      error_o    <= NONE;
    end else begin
      checking_q <= (decrypt && ends_frame) || (checking_q && !tag_valid);
      checked_q  <= tag_valid;
      matched_q  <= tag_valid && computed_tag == tag_o;
      unpadded_q <= decrypt && (block_q & ~mask) != '0;
      // An error closes the input and stops every release, so the block that is held may go on.
      if (!failed) begin
        if (checked_q && !matched_q) error_o <= FORGED;
        else if (unpadded_q || (take && state_q == HEADER && !header_fits)) error_o <= MALFORMED;
        else if (take && host_last_q != (ends_stream && final_i)) error_o <= WRONG_END;
      end
    end
  end

  gf_byte_mask u_mask (
      .keep_i(keep),
      .mask_o(mask)
  );

  gf_gcm_siv #(
      .AES_UNITS(AES_UNITS)
  ) u_cipher (
      .clk_i,
      .rst_i,
      .derive_i          (held_q && state_q == NAME),
      .key_i,
      .nonce_i           (96'({name_o[63:16], 8'd0, name_o[7:0]})),
      .associated_bytes_i(chained_i ? 6'd32 : 6'd16),
      .text_bytes_i      (length_q),
      .hash_valid_i      (decrypt || (held_q && state_q == HEADER) || (state_q == CHAIN)),
      .hash_ready_o      (hash_ready),
      .hash_data_i       (state_q == TEXT ? plaintext : state_q == CHAIN ? tag_o : block_q),
      .hash_last_i       (state_q == TEXT && ends_frame),
      .tag_valid_o       (tag_valid),
      .tag_o             (computed_tag),
      .crypt_valid_i     (held_q && state_q == CRYPT),
      .crypt_ready_o     (crypt_ready),
      .crypt_tag_i       (block_q),
      .text_valid_i      (decrypt),
      .text_ready_o      (text_ready),
      .text_i            (block_q),
      .text_o            (plaintext),
      .text_keep_o       (keep),
      .text_last_o       (ends_frame)
  );

  // Every block has its byte 0, and without that keep bit an item fits two block RAMs.
  assign out_keep_o[0] = out_valid_o;

  gf_frame_buffer #(
      .WIDTH(144)
  ) u_buffer (
      .clk_i,
      .rst_i,
      .in_valid_i(decrypt),
      .in_ready_o(buffer_ready),
      .in_data_i ({ends_stream, keep[15:1], plaintext}),
      .release_i (matched_q && !failed),
      .out_valid_o,
      .out_ready_i,
      .out_data_o({out_last_o, out_keep_o[15:1], out_data_o}),
      .busy_o    (buffer_busy)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_buffer asserts the output's handshake.
  `GF_ASSERT_IF(start_waits_until_idle, start_i, idle_o)
  `GF_ASSERT_IF(tag_is_expected, tag_valid, checking_q)
  `GF_ASSERT_IF(text_waits_for_the_last_check, decrypt, !checking_q)
  `GF_ASSERT_STABLE(error_stays_until_reset, failed, error_o)
`endif
endmodule
