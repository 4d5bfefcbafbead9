// One message on its way through HMAC-SHA256, from the states that the two pad blocks leave.
//
// While it has no message, pad bytes go straight to its core. Once pad_ready_o is back after the
// 64th, out_digest_o is that block's state, and a reset readies the core for the next.
module gf_hmac_lane #(
    parameter int BYTES = 20  // in a message; with 0, in_data_i is not used
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic                                 pad_valid_i,
    output logic                                 pad_ready_o,
    input  logic [                          7:0] pad_data_i,
    input  logic [                        255:0] inner_state_i,
    input  logic [                        255:0] outer_state_i,
    input  logic                                 in_valid_i,
    output logic                                 in_ready_o,
    input  logic [8*(BYTES > 0 ? BYTES : 1)-1:0] in_data_i,
    output logic                                 out_valid_o,
    input  logic                                 out_ready_i,
    output logic [                        255:0] out_digest_o
);
  localparam int DIGEST_BYTES = 32;
  localparam int HELD_BYTES = BYTES > DIGEST_BYTES ? BYTES : DIGEST_BYTES;
  localparam int HELD_BITS = 8 * HELD_BYTES;
  localparam int COUNT_BITS = $clog2(HELD_BYTES + 1);

  typedef enum logic [1:0] {
    IDLE,
    INNER,
    OUTER
  } phase_e;

  phase_e phase_q;
  logic [HELD_BITS-1:0] held_q;  // the message, and then its inner digest
  logic [COUNT_BITS-1:0] left_q;
  logic begins, turns, hashed;

  assign in_ready_o  = phase_q == IDLE;
  assign begins      = in_valid_i && in_ready_o;
  assign turns       = phase_q == INNER && hashed;
  assign out_valid_o = phase_q == OUTER && hashed;

  always_ff @(posedge clk_i) begin
    if (rst_i || (out_valid_o && out_ready_i)) begin
      phase_q <= IDLE;
      held_q  <= HELD_BITS'(0);
      left_q  <= '0;
    end else if (begins) begin
      phase_q <= INNER;
      held_q  <= HELD_BITS'(in_data_i);
      left_q  <= COUNT_BITS'(BYTES);
    end else if (turns) begin
      phase_q <= OUTER;
      held_q  <= HELD_BITS'(out_digest_o);
      left_q  <= COUNT_BITS'(DIGEST_BYTES);
    end else if (pad_ready_o && left_q != '0) begin
      held_q <= held_q >> 8;
      left_q <= left_q - 1'b1;
    end
  end

  gf_sha256 #(
      .RESUMES(1)
  ) u_sha256 (
      .clk_i,
      .rst_i,
      .resume_i   (begins || turns),
      .state_i    (in_ready_o ? inner_state_i : outer_state_i),
      .in_valid_i (pad_valid_i || !in_ready_o),
      .in_ready_o (pad_ready_o),
      .in_data_i  (in_ready_o ? pad_data_i : held_q[7:0]),
      .in_end_i   (!in_ready_o && left_q == '0),
      .out_valid_o(hashed),
      .out_ready_i(out_valid_o && out_ready_i),
      .out_digest_o
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(digest_holds, out_valid_o, out_ready_i, out_digest_o)
  `GF_ASSERT_IF(pads_come_only_without_a_message, pad_valid_i, in_ready_o && !in_valid_i)
`endif
endmodule
