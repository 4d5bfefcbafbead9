// Opens a design's frames, one at a time, and hands each to the configuration port and to a hash.
//
// A frame is accepted or refused a fixed time after its last word came in. A forged frame and an
// authentic one without trusted_i therefore fail in the same cycle, and release nothing. Only a bad
// header or an end within a frame fails sooner, and neither depends on the key.
module gf_loader #(
    parameter int MOST_FRAMES = 4096
) (
    input  logic         clk_i,
    input  logic         rst_i,           // starts a wipe, during which idle_o is low
    output logic         idle_o,
    input  logic         start_i,         // taken when idle, once after each reset
    input  logic [255:0] key_i,           // steady from then on, as is trusted_i
    input  logic         trusted_i,
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [ 31:0] in_data_i,
    input  logic         in_last_i,
    output logic         config_valid_o,
    input  logic         config_ready_i,
    output logic [ 31:0] config_data_o,   // zero while not valid
    output logic         hash_valid_o,
    input  logic         hash_ready_i,
    output logic [  7:0] hash_data_o,
    output logic         hash_end_o,      // comes after the last word has left the port
    output logic         failed_o
);
  if (MOST_FRAMES < 1) begin : g_illegal
    $error("gf_loader: MOST_FRAMES must be 1 at least");
  end

  localparam logic [63:0] DESIGN_NAME = 64'd1;
  localparam logic [15:0] FRAME_BYTES = 16'd4096;
  // Every frame is full: a header and a tag of four words each, and the text.
  localparam logic [11:0] LENGTH_WORD = 3, LAST_WORD = 12'd1031, LAST_BYTE = 12'd4095;
  // Several times what the opener takes from a frame's last block to its first plaintext.
  localparam logic [11:0] VERDICT_DELAY = 255;
  localparam int FRAME_BITS = $clog2(MOST_FRAMES + 1);

  typedef enum logic [2:0] {
    IDLE,
    FEED,
    VERIFY,
    DRAIN,
    FLUSH,
    END,
    DONE,
    FAILED
  } state_e;

  state_e state_q;
  logic [11:0] count_q;  // words, cycles or bytes
  logic [FRAME_BITS-1:0] frames_q;
  logic [127:0] block_q, text;
  logic [63:0] name;
  logic [1:0] error;
  logic wiping_q, full_q, ended_q, drained_q;
  logic opener_idle, opener_ready, text_valid, take, malformed, authentic, drain;

  assign idle_o = state_q == IDLE && opener_idle && !wiping_q;
  assign failed_o = state_q == FAILED;
  assign in_ready_o = state_q == FEED && !full_q;
  assign take = in_valid_i && in_ready_o;
  assign malformed = (count_q == LENGTH_WORD && in_data_i[15:0] != FRAME_BYTES) ||
      (in_last_i && count_q != LAST_WORD);
  assign authentic = trusted_i && text_valid && error == '0 && name == DESIGN_NAME;

  // A word goes to the port with its last byte, which waits for the word before.
  assign hash_valid_o = hash_end_o ||
      (state_q == DRAIN && text_valid && !drained_q && !(config_valid_o && &count_q[1:0]));
  assign hash_data_o = text[8*count_q[3:0]+:8];
  assign hash_end_o = state_q == END;
  assign drain = state_q == DRAIN && hash_valid_o && hash_ready_i;

  logic [127:0] unused_tag;
  logic [15:0] unused_keep;
  logic unused_last;

  // The opener has thousands of registers, so its reset comes straight from one.
  always_ff @(posedge clk_i) wiping_q <= rst_i;

  gf_frame_opener #(
      .AES_UNITS(1)
  ) u_opener (
      .clk_i,
      .rst_i      (wiping_q),
      .idle_o     (opener_idle),
      .start_i    (start_i && idle_o),
      .key_i,
      .chained_i  (1'b0),
      .final_i    (1'b1),
      .in_valid_i (full_q),
      .in_ready_o (opener_ready),
      .in_data_i  (block_q),
      .in_last_i  (ended_q),
      .out_valid_o(text_valid),
      .out_ready_i(drained_q),
      .out_data_o (text),
      .out_keep_o (unused_keep),
      .out_last_o (unused_last),
      .name_o     (name),
      .tag_o      (unused_tag),
      .error_o    (error)
  );

  always_ff @(posedge clk_i) begin
    drained_q <= !rst_i && drain && &count_q[3:0];
    if (rst_i || (config_valid_o && config_ready_i)) begin
      config_valid_o <= 1'b0;
      config_data_o  <= '0;
    end else if (drain && &count_q[1:0]) begin
      config_valid_o <= 1'b1;
      config_data_o  <= text[32*count_q[3:2]+:32];
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q  <= IDLE;
      count_q  <= '0;
      frames_q <= '0;
      block_q  <= '0;
      full_q   <= 1'b0;
      ended_q  <= 1'b0;
    end else begin
      if (opener_ready) full_q <= 1'b0;
      case (state_q)
        IDLE: if (start_i && idle_o) state_q <= FEED;
        FEED: begin
          if (take) begin
            block_q <= {in_data_i, block_q[127:32]};
            full_q  <= &count_q[1:0];
            ended_q <= in_last_i;
            count_q <= count_q == LAST_WORD ? '0 : count_q + 1'b1;
            if (count_q == LAST_WORD) state_q <= VERIFY;
          end
          if (error != '0 || (take && malformed)) state_q <= FAILED;
        end
        VERIFY: begin
          count_q <= count_q == VERDICT_DELAY ? '0 : count_q + 1'b1;
          if (count_q == VERDICT_DELAY) begin
            state_q  <= authentic ? DRAIN : FAILED;
            frames_q <= frames_q + 1'b1;
          end
        end
        DRAIN:
        if (drain) begin
          count_q <= count_q + 1'b1;
          if (count_q == LAST_BYTE) state_q <= FLUSH;
        end
        FLUSH:
        if (!config_valid_o) begin
          state_q <= ended_q ? END : frames_q == FRAME_BITS'(MOST_FRAMES) ? FAILED : FEED;
        end
        END: if (hash_ready_i) state_q <= DONE;
        default: ;
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(configuration_holds, config_valid_o, config_ready_i, config_data_o)
  `GF_ASSERT_HANDSHAKE(hash_input_holds, hash_valid_o, hash_ready_i, {hash_data_o, hash_end_o})
  `GF_ASSERT_IF(configuration_is_zero_unless_valid, !config_valid_o, config_data_o == '0)
  `GF_ASSERT_IF(nothing_leaves_untrusted, config_valid_o || hash_valid_o, trusted_i && !failed_o)
  `GF_ASSERT_NEXT(failure_stays_until_reset, failed_o, failed_o)
`endif
endmodule
