// Seals a stream into a result's chained frames (docs/reference/format.md).
//
// A frame waits in one buffer until it is whole, because its length is hashed first, and in a
// second until its tag is known, because the key stream starts from that. So while one frame is
// encrypted, the next is hashed and a third arrives.
//
// With several parts it interleaves as many streams, a frame at a time, under one nonce. Each is
// chained from link_i. Only the last frame of all may be short.
//
// Byte 0 of a key, block, name or tag is in bits 7:0. A reset wipes every register and then the
// buffers, so the sealer is idle 512 cycles later.
module gf_frame_sealer #(
    parameter int AES_UNITS = 1,  // 1 to 14: each seals a little over a byte a cycle
    parameter int PARTS     = 1   // 1 to 17
) (
    input  logic         clk_i,
    input  logic         rst_i,
    output logic         idle_o,
    input  logic         start_i,      // a pulse while idle takes name_i and link_i
    input  logic [ 63:0] name_i,       // of part 0
    input  logic [127:0] link_i,       // the tag that the first frame binds
    input  logic [255:0] key_i,        // steady until it is idle again
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic [ 15:0] in_keep_i,    // all bytes, or in the last block 1 to 16 low ones
    input  logic [  4:0] in_part_i,    // steady through a frame, as is in_closing_i
    input  logic         in_closing_i, // the frame is its part's last, though others follow
    input  logic         in_last_i,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [127:0] out_data_o,   // zero while not valid
    output logic         out_last_o,
    output logic         error_o       // the stream has too many frames; it stays until a reset
);
  localparam logic [12:0] FRAME_BYTES = 13'd4096;

  // A frame's text is sent during the next frame's states up to AWAIT_TAG, or during IDLE.
  typedef enum logic [3:0] {
    IDLE,
    AWAIT_FRAME,
    HASH_HEADER,
    HASH_LINK,
    HASH_TEXT,
    AWAIT_TAG,
    CRYPT,
    SEND_HEADER,
    SEND_TAG
  } state_e;

  state_e state_q;
  logic [127:0] tag_q, header, framing, mask, arrived, hashed, computed_tag, ciphertext, chain_tag;
  logic [63:0] name_q;
  logic [23:0] index_q, chain_index;
  logic [12:0] length, last_length_q;
  logic [7:0] arriving_block_q;
  logic [4:0] in_bytes, arrived_part, part_q;
  logic [1:0] whole_frames_q;
  logic receiving_q, last_frame_q, closing_q, sending_q, sending_last_q;
  logic start, receive, in_ends_frame, begin_frame, ends_part, chains_busy;
  logic hash_framing, hash_text, send_framing, send_text;
  logic arrived_room, arrived_valid, arrived_ends_frame, arrived_closing, arrived_busy;
  logic hashed_room, hashed_valid, hashed_busy;
  logic hash_ready, tag_valid, crypt_ready, text_ready, text_last, out_room;

  assign idle_o        = state_q == IDLE && !arrived_busy && !hashed_busy && !out_valid_o;
  assign start         = start_i && idle_o;
  assign in_ready_o    = receiving_q && arrived_room && !error_o;
  assign receive       = in_valid_i && in_ready_o;
  assign in_ends_frame = in_last_i || &arriving_block_q;
  assign begin_frame   = state_q == AWAIT_FRAME && whole_frames_q != '0 && arrived_valid
                      && !chains_busy;
  assign ends_part     = last_frame_q || closing_q;
  assign hash_framing  = state_q == HASH_HEADER || (state_q == HASH_LINK && !error_o);
  assign hash_text     = state_q == HASH_TEXT && arrived_valid && hash_ready && hashed_room;
  assign out_room      = !out_valid_o || out_ready_i;
  assign send_framing  = (state_q == SEND_HEADER || state_q == SEND_TAG) && out_room;
  assign send_text     = sending_q && hashed_valid && text_ready && out_room;

  assign length        = last_frame_q ? last_length_q : FRAME_BYTES;
  assign header        = {16'(ends_part), 16'(length), 32'(index_q), name_q | 64'(part_q) << 8};
  assign framing       = state_q == HASH_HEADER || state_q == SEND_HEADER ? header : tag_q;

  always_comb begin
    in_bytes = '0;
    for (int i = 0; i < 16; i++) if (in_keep_i[i]) in_bytes = 5'(i + 1);
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || start) begin
      receiving_q      <= !rst_i;
      arriving_block_q <= '0;
      last_length_q    <= '0;
      whole_frames_q   <= '0;
    end else begin
      if (receive) arriving_block_q <= arriving_block_q + 1'b1;
      if (receive && in_last_i) begin
        receiving_q   <= 1'b0;
        last_length_q <= {1'b0, arriving_block_q, 4'b0} + 13'(in_bytes);
      end
      whole_frames_q <= whole_frames_q + 2'(receive && in_ends_frame) - 2'(begin_frame);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q      <= IDLE;
      name_q       <= '0;
      tag_q        <= '0;
      index_q      <= '0;
      last_frame_q <= 1'b0;
      closing_q    <= 1'b0;
      part_q       <= '0;
      error_o      <= 1'b0;
    end else begin
      case (state_q)
        IDLE:
        if (start) begin
          state_q <= AWAIT_FRAME;
          name_q  <= name_i;
          tag_q   <= link_i;
          index_q <= '0;
        end
        AWAIT_FRAME:
        if (begin_frame) begin
          state_q      <= HASH_HEADER;
          last_frame_q <= !receiving_q && whole_frames_q == 2'd1;
          if (PARTS > 1) begin
            {part_q, closing_q} <= {arrived_part, arrived_closing};
            {index_q, tag_q}    <= {chain_index, chain_tag};
          end
        end
        HASH_HEADER: begin
          error_o <= &index_q && !ends_part;
          if (hash_ready) state_q <= HASH_LINK;
        end
        HASH_LINK: if (hash_framing && hash_ready) state_q <= HASH_TEXT;
        HASH_TEXT: if (hash_text && arrived_ends_frame) state_q <= AWAIT_TAG;
        AWAIT_TAG:
        if (tag_valid) begin
          state_q <= CRYPT;
          tag_q   <= computed_tag;
        end
        CRYPT: if (crypt_ready) state_q <= SEND_HEADER;
        SEND_HEADER: if (out_room) state_q <= SEND_TAG;
        default:
        if (out_room) begin
          state_q <= last_frame_q ? IDLE : AWAIT_FRAME;
          index_q <= index_q + 1'b1;
        end
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || (send_text && text_last)) begin
      sending_q      <= 1'b0;
      sending_last_q <= 1'b0;
    end else if (state_q == SEND_TAG && out_room) begin
      sending_q      <= 1'b1;
      sending_last_q <= last_frame_q;
    end

    if (rst_i || (out_room && !send_framing && !send_text)) begin
      out_valid_o <= 1'b0;
      out_data_o  <= '0;
      out_last_o  <= 1'b0;
    end else if (out_room) begin
      out_valid_o <= 1'b1;
      out_data_o  <= sending_q ? ciphertext : framing;
      out_last_o  <= sending_last_q && text_last;
    end
  end

  if (PARTS > 1) begin : g_chains
    gf_chains #(
        .PARTS(PARTS)
    ) u_chains (
        .clk_i,
        .rst_i,
        .restart_i   (start),
        .busy_o      (chains_busy),
        .write_i     (state_q == SEND_TAG),
        .write_part_i(part_q),
        .index_i     (index_q + 1'b1),
        .tag_i       (tag_q),
        .read_part_i (arrived_part),
        .index_o     (chain_index),
        .tag_o       (chain_tag)
    );
  end else begin : g_one_chain
    assign {chains_busy, chain_index, chain_tag} = '0;
  end

  gf_byte_mask u_mask (
      .keep_i(in_keep_i),
      .mask_o(mask)
  );

  gf_frame_buffer #(
      .WIDTH(135)
  ) u_arrived (
      .clk_i,
      .rst_i,
      .in_valid_i (receive),
      .in_ready_o (arrived_room),
      .in_data_i  ({in_part_i, in_closing_i, in_ends_frame, in_data_i & mask}),
      .release_i  (1'b1),
      .out_valid_o(arrived_valid),
      .out_ready_i(hash_text),
      .out_data_o ({arrived_part, arrived_closing, arrived_ends_frame, arrived}),
      .busy_o     (arrived_busy)
  );

  gf_frame_buffer #(
      .WIDTH(128)
  ) u_hashed (
      .clk_i,
      .rst_i,
      .in_valid_i (hash_text),
      .in_ready_o (hashed_room),
      .in_data_i  (arrived),
      .release_i  (1'b1),
      .out_valid_o(hashed_valid),
      .out_ready_i(send_text),
      .out_data_o (hashed),
      .busy_o     (hashed_busy)
  );

  gf_gcm_siv #(
      .AES_UNITS(AES_UNITS)
  ) u_cipher (
      .clk_i,
      .rst_i,
      .derive_i          (start),
      .key_i,
      .nonce_i           (96'(name_q)),
      .associated_bytes_i(6'd32),
      .text_bytes_i      (length),
      .hash_valid_i      (hash_framing || hash_text),
      .hash_ready_o      (hash_ready),
      .hash_data_i       (state_q == HASH_TEXT ? arrived : framing),
      .hash_last_i       (state_q == HASH_TEXT && arrived_ends_frame),
      .tag_valid_o       (tag_valid),
      .tag_o             (computed_tag),
      .crypt_valid_i     (state_q == CRYPT),
      .crypt_ready_o     (crypt_ready),
      .crypt_tag_i       (tag_q),
      .text_valid_i      (send_text),
      .text_ready_o      (text_ready),
      .text_i            (hashed),
      .text_o            (ciphertext),
      // The cipher itself zeroes the padding.
      /* verilator lint_off PINCONNECTEMPTY */
      .text_keep_o       (),
      /* verilator lint_on PINCONNECTEMPTY */
      .text_last_o       (text_last)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, {out_data_o, out_last_o})
  `GF_ASSERT_IF(output_is_zero_unless_valid, !out_valid_o, out_data_o == '0)
  `GF_ASSERT_IF(start_waits_until_idle, start_i, idle_o)
  `GF_ASSERT_IF(only_the_last_block_is_short, receive && !in_last_i, &in_keep_i)
  `GF_ASSERT_IF(low_bytes_are_kept, receive, in_keep_i[0] && in_keep_i == ~(16'hffff << in_bytes))
  `GF_ASSERT_IF(part_is_in_range, receive, 32'(in_part_i) < PARTS)
  `GF_ASSERT_IF(frame_count_does_not_overflow, receive && in_ends_frame && !begin_frame,
                whole_frames_q != 2'd3)
  `GF_ASSERT_IF(tag_is_expected, tag_valid, state_q == AWAIT_TAG)
`endif
endmodule
