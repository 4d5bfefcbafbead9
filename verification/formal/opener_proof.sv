// No byte leaves gf_frame_opener before its frame's tag is verified.
//
// The host and the cipher (free_cipher.sv) are unconstrained. The bench watches the cipher's
// ports. It calls a frame verified, as RFC 8452 does, when the tag that is computed from all its
// text equals the tag from which its key stream started, and there has been no error.
module opener_proof #(
    parameter int AES_UNITS = 1
) (
    input logic         clk_i,
    input logic         rst_i,
    input logic         follow_i,
    input logic [276:0] cipher_i,
    input logic         start_i,
    input logic         chained_i,
    input logic         final_i,
    input logic         in_valid_i,
    input logic [127:0] in_data_i,
    input logic         in_last_i,
    input logic         out_ready_i
);
  typedef logic [9:0] count_t;

  count_t verified_q;  // blocks
  logic [127:0] out_data, started_q, claimed_q;
  logic [15:0] out_keep;
  logic [1:0] error, frames_q;
  logic rst, idle, out_valid, out_last;
  logic keyed_q, owed_q, forged_q, passed_q, starts, decrypts, hashes, ends, judged, verifies;

  power_up u_power_up (.clk_i, .rst_i, .rst_o(rst));

  gf_frame_opener #(.AES_UNITS(AES_UNITS)) u_opener (
      .clk_i, .rst_i(rst), .idle_o(idle), .start_i, .key_i('0), .chained_i, .final_i,
      .in_valid_i, .in_ready_o(), .in_data_i, .in_last_i,
      .out_valid_o(out_valid), .out_ready_i, .out_data_o(out_data), .out_keep_o(out_keep),
      .out_last_o(out_last), .name_o(), .tag_o(), .error_o(error)
  );

  assign starts   = u_opener.u_cipher.crypt_valid_i && u_opener.u_cipher.crypt_ready_o;
  assign decrypts = u_opener.u_cipher.text_valid_i && u_opener.u_cipher.text_ready_o;
  assign hashes   = u_opener.u_cipher.hash_valid_i && u_opener.u_cipher.hash_ready_o;
  assign ends     = hashes && u_opener.u_cipher.hash_last_i;
  assign judged   = u_opener.u_cipher.tag_valid_o;
  assign verifies = judged && !forged_q && u_opener.u_cipher.tag_o == claimed_q;

  // The next frame's key stream may start before this frame is judged.
  always_ff @(posedge clk_i) begin
    if (starts) started_q <= u_opener.u_cipher.crypt_tag_i;
    if (ends) claimed_q <= started_q;
    if (rst) begin
      {keyed_q, owed_q, forged_q, passed_q, verified_q, frames_q} <= '0;
    end else begin
      keyed_q  <= starts || (keyed_q && !ends);
      owed_q   <= ends || (owed_q && !judged);
      forged_q <= forged_q || (judged && !verifies);
      frames_q <= frames_q + verifies;
      passed_q <= verifies;
      if (passed_q && error == 0) verified_q <= u_scoreboard.entered_q;
    end
  end

  scoreboard #(.WIDTH(128), .COUNT_BITS($bits(count_t))) u_scoreboard (
      .clk_i, .rst_i(rst), .follow_i, .enters_i(decrypts), .in_data_i(u_opener.u_cipher.text_o),
      .offered_i(out_valid), .taken_i(out_ready_i), .out_data_i(out_data), .busy_i(!idle)
  );

  always_comb begin
    if (!rst) begin
      only_verified_blocks_leave : assert (!out_valid || u_scoreboard.left_q != verified_q);
      nothing_shows_otherwise : assert (out_valid || {out_data, out_keep, out_last} == '0);
      all_text_is_hashed :
      assert (!decrypts || (hashes && u_opener.u_cipher.hash_data_i == u_opener.u_cipher.text_o));
      one_key_stream_a_frame : assert (keyed_q ? !starts : !decrypts);
      // cipher_proof relies on this.
      waits_for_the_tag : assert (!owed_q || !(decrypts || ends || u_opener.u_cipher.derive_i));
      opens_two_frames : cover (frames_q == 2 && u_scoreboard.found && out_last);
      refuses_a_second_frame : cover (frames_q == 1 && error == 2 && out_valid);
    end
  end

`ifdef LEMMAS
  localparam count_t DEPTH = 512;
  // gf_frame_opener's states.
  localparam logic [2:0] IDLE = 0, LINK = 1, NAME = 2, TAG = 6, TEXT = 7;

  count_t written, released, read, number;
  logic [2:0] state;
  logic fetched, all_verified;

  // The wipe leaves the pointers at DEPTH.
  assign written      = u_opener.u_buffer.write_q ^ DEPTH;
  assign released     = u_opener.u_buffer.released_q ^ DEPTH;
  assign read         = u_opener.u_buffer.read_q ^ DEPTH;
  assign fetched      = u_opener.u_buffer.fetched_valid_q;
  assign number       = u_scoreboard.number_q;
  assign state        = u_opener.state_q;
  assign all_verified = verified_q == u_scoreboard.entered_q;

  always_comb begin
    if (!rst && u_opener.u_buffer.wiping_q) begin
      wiping : assert (written >= DEPTH && {released, read, u_scoreboard.entered_q} == 0);
      waiting : assert (state == IDLE && all_verified && !out_valid && !fetched && !u_opener.buffer_ready);
    end else if (!rst) begin
      all_written : assert (written == u_scoreboard.entered_q);
      room : assert (count_t'(written - read) < (u_opener.buffer_ready ? DEPTH : DEPTH + 1));
      in_order : assert (count_t'(released - read) <= count_t'(written - read));
    end
    if (!rst) begin
      all_read : assert (read == count_t'(u_scoreboard.left_q + out_valid + fetched));
      if (u_scoreboard.following_q && !u_scoreboard.found) begin
        if (fetched && number == count_t'(u_scoreboard.left_q + out_valid)) begin
          kept_fetched : assert (u_opener.u_buffer.fetched_q[127:0] == u_scoreboard.item_q);
        end else begin
          stored : assert (count_t'(number - read) < count_t'(written - read));
          kept_stored : assert (u_opener.u_buffer.items[number[8:0]][127:0] == u_scoreboard.item_q);
        end
      end
      zeroed : assert (fetched || u_opener.u_buffer.fetched_q == '0);
      busy : assert (u_opener.buffer_busy || written == read);
      only_verified : assert (released == verified_q);
    end
    if (!rst) begin
      keyed : assert (keyed_q == (state == TAG || state == TEXT));
      tag_held : assert (state != TAG || (u_opener.held_q && u_opener.block_q == started_q));
      tag_kept : assert (state != TEXT || u_opener.tag_o == started_q);
      owed : assert (owed_q == u_opener.checking_q);
      checking :
      assert (!owed_q || (u_opener.tag_o == claimed_q && !all_verified && (!forged_q || error != 0)
                          && state != LINK && state != NAME && state != TEXT));
      matched : assert (error != 0 || (u_opener.matched_q == passed_q && !(passed_q && (owed_q || state == TEXT))));
      forged :
      assert (!forged_q || error != 0 || (u_opener.checked_q && !u_opener.matched_q && state != TEXT));
    end
  end
`endif
endmodule
