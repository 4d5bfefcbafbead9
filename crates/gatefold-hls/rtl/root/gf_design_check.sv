// Checks a design, as its bytes pass, against its digest: SHA-256(salt, SHA-256(design)).
//
// It works while run_i is high. The stream is that of gf_sha256. The verdict stays until rst_i.
module gf_design_check #(
    parameter logic [255:0] ONLY_DESIGN = '0  // if not zero, what SHA-256(design) must be
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         run_i,
    input  logic [255:0] salt_i,
    input  logic [255:0] design_digest_i,
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [  7:0] in_data_i,
    input  logic         in_end_i,
    output logic         done_o,
    output logic         right_o,
    // To a gf_sha256, whose digests are taken at once.
    output logic         hash_valid_o,
    input  logic         hash_ready_i,
    output logic [  7:0] hash_data_o,
    output logic         hash_end_o,
    input  logic         digest_valid_i,
    input  logic [255:0] digest_i
);
  logic [255:0] unsalted_q;
  logic [6:0] index_q;
  logic salting_q;

  assign in_ready_o   = !salting_q && hash_ready_i;
  assign hash_valid_o = salting_q ? index_q <= 7'd64 : in_valid_i;
  assign hash_end_o   = salting_q ? index_q[6] : in_end_i;

  always_comb begin
    if (!salting_q) hash_data_o = in_data_i;
    else if (index_q[5]) hash_data_o = unsalted_q[8*index_q[4:0]+:8];
    else hash_data_o = salt_i[8*index_q[4:0]+:8];
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      unsalted_q <= '0;
      index_q    <= '0;
      salting_q  <= 1'b0;
      done_o     <= 1'b0;
      right_o    <= 1'b0;
    end else if (run_i) begin
      if (salting_q && hash_valid_o && hash_ready_i) index_q <= index_q + 1'b1;
      if (digest_valid_i && !salting_q) begin
        salting_q  <= 1'b1;
        unsalted_q <= digest_i;
      end
      if (digest_valid_i && salting_q) begin
        done_o  <= 1'b1;
        right_o <= digest_i == design_digest_i && (ONLY_DESIGN == '0 || unsalted_q == ONLY_DESIGN);
      end
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // Before the salt, the stream passes straight through, and its sender asserts the handshake.
  `GF_ASSERT_HANDSHAKE(salted_digest_holds, salting_q && hash_valid_o, hash_ready_i,
                       {hash_data_o, hash_end_o})
  `GF_ASSERT_STABLE(verdict_stays_until_reset, done_o, {done_o, right_o})
  `GF_ASSERT_IF(no_approval_before_the_verdict, right_o, done_o)
`endif
endmodule
