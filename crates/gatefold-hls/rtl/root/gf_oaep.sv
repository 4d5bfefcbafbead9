// Decodes OAEP (RFC 8017, 7.1.2) with SHA-256, Gatefold's label and a payload of 96 bytes.
//
// It reads the encoded message twice: to find the seed's mask, and to unmask. Since the payload's
// place is fixed, no step depends on the data. The payload comes out even if the padding is bad.
module gf_oaep (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         large_i,          // 384 bytes, not 256
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [  7:0] in_data_i,
    output logic         payload_valid_o,
    output logic [  7:0] payload_data_o,
    output logic         done_o,           // stays until rst_i
    output logic         padded_o,         // with done_o: the padding was right
    // To a gf_sha256.
    output logic         hash_valid_o,
    input  logic         hash_ready_i,
    output logic [  7:0] hash_data_o,
    output logic         hash_end_o,
    input  logic         digest_valid_i,
    output logic         digest_ready_o,
    input  logic [255:0] digest_i
);
  // SHA-256("gatefold 1"), the first byte highest.
  localparam logic [255:0] LABEL_HASH =
      256'h9c87d278_3df2a583_392f21e3_e09325f1_8e8defab_8a4f1e96_b5986c0c_7dfeb186;
  // The message is a zero, the seed, the label's hash, zeros, a one and the payload.
  localparam logic [8:0] LABEL_AT = 33, ZEROS_AT = 65, PAYLOAD_BYTES = 96;
  // MGF1 hashes the seed, and a counter of four bytes.
  localparam logic [5:0] COUNTER_AT = 32, COUNTER_LOWEST = 35, END_AT = 36;

  typedef enum logic [2:0] {
    GATHER,
    MASK,
    UNMASK,
    RELEASE,  // the digest
    DONE
  } state_e;

  state_e state_q;
  logic [8:0] at_q, last_at, one_at;
  logic [5:0] index_q;
  logic [4:0] in_block_q;  // a byte's place in the seed, or in its block of the mask
  logic [3:0] counter_q;
  logic [255:0] seed_q;
  // A byte is unmasked in one cycle, and used in the next.
  logic [7:0] clear_q, expected_q;
  logic in_body, take, unmask, last, in_seed_q, in_padding_q, rotate;

  assign last_at        = large_i ? 9'd383 : 9'd255;
  assign one_at         = last_at - PAYLOAD_BYTES;
  assign last           = at_q == last_at;
  assign in_body        = at_q >= LABEL_AT;

  assign in_ready_o     = state_q == GATHER ? hash_ready_i : state_q == UNMASK && digest_valid_i;
  assign take           = in_valid_i && in_ready_o;
  assign unmask         = state_q == UNMASK && take;
  assign rotate         = state_q == MASK && hash_ready_i && index_q < COUNTER_AT;
  assign hash_valid_o   = state_q == GATHER ? in_valid_i && in_body : state_q == MASK;
  assign hash_end_o     = index_q == END_AT;
  assign digest_ready_o = state_q == RELEASE;
  assign payload_data_o = clear_q;
  assign done_o         = state_q == DONE;

  always_comb begin
    if (state_q == GATHER) hash_data_o = in_data_i;
    else if (index_q < COUNTER_AT) hash_data_o = seed_q[7:0];
    else hash_data_o = index_q == COUNTER_LOWEST ? 8'(counter_q) : '0;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {clear_q, expected_q, in_seed_q, in_padding_q, payload_valid_o, seed_q} <= '0;
      padded_o <= 1'b1;
    end else begin
      if (unmask) begin
        clear_q    <= at_q == '0 ? in_data_i : in_data_i ^ digest_i[8*in_block_q+:8];
        expected_q <= in_body && at_q < ZEROS_AT ? LABEL_HASH[{~in_block_q, 3'b0}+:8]
                                                 : 8'(at_q == one_at);
      end
      in_seed_q       <= unmask && !in_body;
      in_padding_q    <= unmask && (at_q == '0 || (in_body && at_q <= one_at));
      payload_valid_o <= unmask && at_q > one_at;
      if (in_seed_q || rotate) seed_q <= {in_seed_q ? clear_q : seed_q[7:0], seed_q[255:8]};
      if (in_padding_q && clear_q != expected_q) padded_o <= 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q    <= GATHER;
      at_q       <= '0;
      in_block_q <= '1;
      index_q    <= COUNTER_AT;
      counter_q  <= '0;
    end else begin
      if (take) {at_q, in_block_q} <= {last ? 9'd0 : at_q + 1'b1, at_q[4:0]};
      case (state_q)
        GATHER: if (take && last) state_q <= MASK;
        MASK:
        if (hash_ready_i) begin
          index_q <= hash_end_o ? '0 : index_q + 1'b1;
          if (hash_end_o) state_q <= UNMASK;
        end
        UNMASK:
        if (take && (last || (&in_block_q && at_q != '0))) begin
          counter_q <= counter_q + 4'(in_body);
          state_q   <= RELEASE;
        end
        RELEASE: state_q <= at_q == '0 ? DONE : MASK;
        default: ;
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(hash_input_holds, hash_valid_o, hash_ready_i, {hash_data_o, hash_end_o})
  `GF_ASSERT_STABLE(verdict_stays_until_reset, done_o, {done_o, padded_o})
  `GF_ASSERT_IF(payload_comes_before_the_verdict, payload_valid_o, !done_o)
`endif
endmodule
