// Splits ASCII bases into k-mers, at one base a cycle for each lane.
//
// Lane j holds the K bases that end at byte j of the beat, if all are A, C, G or T in either
// case: two bits each, A as 0, the first base highest. Reset forgets the bases so far.
module gf_kmer_splitter #(
    parameter int LANES = 4,
    parameter int K     = 5
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 in_valid_i,
    output logic                 in_ready_o,
    input  logic [  8*LANES-1:0] in_data_i,
    input  logic [    LANES-1:0] in_keep_i,
    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output logic [    LANES-1:0] out_lanes_o,    // which lanes hold a record
    output logic [2*K*LANES-1:0] out_records_o,
    output logic [    LANES-1:0] out_breaks_o    // which lanes' bytes end a sequence
);
  if (LANES < 1 || K < 1) begin : g_illegal
    $error("gf_kmer_splitter: LANES and K must be 1 at least");
  end

  localparam int HELD = LANES + K - 1;

  // The newest base is lowest, so that a k-mer is a plain slice.
  logic [LANES-1:0] new_known, new_breaks;
  logic [2*LANES-1:0] new_bases;
  logic [HELD-1:0] known_q;
  logic [2*HELD-1:0] bases_q;
  logic shift;

  assign in_ready_o = !out_valid_o || out_ready_i;
  assign shift      = in_valid_i && in_ready_o;

  for (genvar j = 0; j < LANES; j++) begin : g_lane
    localparam int AGE = LANES - 1 - j;
    logic [7:0] lower;

    assign lower = in_data_i[8*j+:8] | 8'h20;
    assign new_known[AGE] = in_keep_i[j]
        && (lower == "a" || lower == "c" || lower == "g" || lower == "t");
    assign new_bases[2*AGE+:2] = {lower[2], lower[2] ^ lower[1]};
    assign new_breaks[j] = in_keep_i[j] && in_data_i[8*j+:8] == 8'h0a;

    assign out_lanes_o[j] = &known_q[AGE+:K];
    assign out_records_o[2*K*j+:2*K] = bases_q[2*AGE+:2*K];
  end

  always_ff @(posedge clk_i) begin
    if (shift) begin
      bases_q      <= (2 * HELD)'({bases_q, new_bases});
      out_breaks_o <= new_breaks;
    end
    if (rst_i) begin
      known_q     <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (shift) known_q <= HELD'({known_q, new_known});
      if (in_ready_o) out_valid_o <= in_valid_i;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i,
                       {out_lanes_o, out_records_o, out_breaks_o})
`endif
endmodule
