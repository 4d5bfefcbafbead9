// SHA-256 (FIPS 180-4) of a stream of bytes, at 114 cycles a block.
//
// An item with in_end_i is no byte: it ends the message, which may so be empty. The digest waits
// until it is taken. A cycle after that, or after a reset, nothing of the message is left, and the
// next may begin.
//
// Between blocks, out_digest_o is the hash's state. A pulse on resume_i begins a message as if one
// block had left it in state_i.
module gf_sha256 #(
    parameter int RESUMES = 0  // whether resume_i works
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         resume_i,
    input  logic [255:0] state_i,
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [  7:0] in_data_i,
    input  logic         in_end_i,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [255:0] out_digest_o  // byte 0 lowest
);
  localparam logic [255:0] INITIAL =
      256'h6a09e667_bb67ae85_3c6ef372_a54ff53a_510e527f_9b05688c_1f83d9ab_5be0cd19;
  localparam logic [2047:0] CONSTANTS = {
    256'h428a2f98_71374491_b5c0fbcf_e9b5dba5_3956c25b_59f111f1_923f82a4_ab1c5ed5,
    256'hd807aa98_12835b01_243185be_550c7dc3_72be5d74_80deb1fe_9bdc06a7_c19bf174,
    256'he49b69c1_efbe4786_0fc19dc6_240ca1cc_2de92c6f_4a7484aa_5cb0a9dc_76f988da,
    256'h983e5152_a831c66d_b00327c8_bf597fc7_c6e00bf3_d5a79147_06ca6351_14292967,
    256'h27b70a85_2e1b2138_4d2c6dfc_53380d13_650a7354_766a0abb_81c2c92e_92722c85,
    256'ha2bfe8a1_a81a664b_c24b8b70_c76c51a3_d192e819_d6990624_f40e3585_106aa070,
    256'h19a4c116_1e376c08_2748774c_34b0bcb5_391c0cb3_4ed8aa4a_5b9cca4f_682e6ff3,
    256'h748f82ee_78a5636f_84c87814_8cc70208_90befffa_a4506ceb_bef9a3f7_c67178f2
  };

  // A block's steps: 64 bytes, 48 further words of the schedule, the last round, and the sum.
  localparam logic [6:0] BEFORE_LENGTH = 55, EXPAND = 64, LAST_ROUND = 112, SUM = 113;

  typedef enum logic [1:0] {
    MESSAGE,
    ZEROS,
    LENGTH,
    DONE
  } phase_e;

  function automatic logic [31:0] rotate(logic [31:0] x, int by);
    rotate = x >> by | x << (32 - by);
  endfunction

  // `early` is what can be added before the round: h, the constant and the schedule's word.
  function automatic logic [255:0] round(logic [223:0] work, logic [31:0] early);
    logic [31:0] a, b, c, d, e, f, g, t1, t2;
    {a, b, c, d, e, f, g} = work;
    t1 = early + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f | ~e & g);
    t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b | c & (a | b));
    round = {t1 + t2, a, b, c, d + t1, e, f, g};
  endfunction

  phase_e phase_q;
  logic [6:0] step_q;
  logic [5:0] round_q;
  logic [63:0] bits_q;
  logic [23:0] partial_q;
  logic [14:0][31:0] schedule_q;  // the newest word lowest
  logic [31:0] expanded_q, early_q;
  logic [7:0][31:0] hash_q, work_q, state;
  logic [7:0] next_byte;
  logic resume, open, feed, push, pushed_q, clear_q;

  assign resume = RESUMES != 0 && resume_i && !rst_i;
  assign open = step_q < EXPAND;
  assign in_ready_o = open && phase_q == MESSAGE && !clear_q;
  assign feed = open && (phase_q == MESSAGE ? in_valid_i : phase_q != DONE);
  assign push = open ? feed && &step_q[1:0] : step_q < LAST_ROUND;

  always_comb begin
    case (phase_q)
      MESSAGE: next_byte = in_end_i ? 8'h80 : in_data_i;
      LENGTH:  next_byte = bits_q[{~step_q[2:0], 3'b0}+:8];
      default: next_byte = '0;
    endcase
  end

  // The word that is pushed now, and the next from those 2, 7, 15 and 16 before that one.
  logic [31:0] word, w2, w15, expanded, h;

  assign word = open ? {partial_q, next_byte} : expanded_q;
  assign w2 = schedule_q[0];
  assign w15 = schedule_q[13];
  assign expanded = (rotate(w2, 17) ^ rotate(w2, 19) ^ w2 >> 10) + schedule_q[5] +
      (rotate(w15, 7) ^ rotate(w15, 18) ^ w15 >> 3) + schedule_q[14];
  // A round that is under way makes g the next one's h.
  assign h = pushed_q ? work_q[1] : work_q[0];

  for (genvar i = 0; i < 8; i++) begin : g_digest
    assign out_digest_o[32*i+:32] = {
      hash_q[7-i][7:0], hash_q[7-i][15:8], hash_q[7-i][23:16], hash_q[7-i][31:24]
    };
    assign state[7-i] = {
      state_i[32*i+:8], state_i[32*i+8+:8], state_i[32*i+16+:8], state_i[32*i+24+:8]
    };
  end

  always_ff @(posedge clk_i) begin
    // This is registered because it clears over a thousand others.
    clear_q <= rst_i || (out_valid_o && out_ready_i);
    if (rst_i || resume || clear_q || (out_valid_o && out_ready_i)) out_valid_o <= 1'b0;
    else if (step_q == SUM && phase_q == LENGTH) out_valid_o <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (resume || clear_q) begin
      phase_q    <= MESSAGE;
      step_q     <= '0;
      round_q    <= '0;
      bits_q     <= resume ? 64'd512 : '0;
      partial_q  <= '0;
      schedule_q <= '0;
      expanded_q <= '0;
      early_q    <= '0;
      pushed_q   <= 1'b0;
      hash_q     <= resume ? state : INITIAL;
      work_q     <= resume ? state : INITIAL;
    end else begin
      pushed_q <= push;
      if (feed || !open) step_q <= step_q == SUM ? '0 : step_q + 1'b1;
      if (feed) begin
        partial_q <= {partial_q[15:0], next_byte};
        if (phase_q == MESSAGE && !in_end_i) bits_q <= bits_q + 64'd8;
        else if (phase_q != LENGTH) phase_q <= step_q == BEFORE_LENGTH ? LENGTH : ZEROS;
      end
      if (pushed_q) work_q <= round(work_q[7:1], early_q);
      if (push) begin
        schedule_q <= {schedule_q[13:0], word};
        expanded_q <= expanded;
        early_q    <= h + CONSTANTS[{~round_q, 5'b0}+:32] + word;
        round_q    <= round_q + 1'b1;
      end
      if (step_q == SUM) begin
        for (int i = 0; i < 8; i++) begin
          hash_q[i] <= hash_q[i] + work_q[i];
          work_q[i] <= hash_q[i] + work_q[i];
        end
        if (phase_q == LENGTH) phase_q <= DONE;
      end
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // A pulse on resume_i discards a digest that waits.
  `GF_ASSERT_HANDSHAKE(digest_holds, out_valid_o, out_ready_i || resume, out_digest_o)
  `GF_ASSERT_IF(nothing_enters_before_the_digest_leaves, out_valid_o, !in_ready_o)
  `GF_ASSERT(step_is_in_range, step_q <= SUM)
`endif
endmodule
