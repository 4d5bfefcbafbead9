// Tells which lanes of a beat hold a whole row, from the keep bits of a gf_gearbox that gives
// one row to each lane. The rows themselves go from the gearbox straight to the lanes.
module gf_row_splitter #(
    parameter int LANES     = 2,
    parameter int ROW_BYTES = 3
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       valid_i,
    input  logic [LANES*ROW_BYTES-1:0] keep_i,
    output logic [          LANES-1:0] lanes_o,
    output logic                       cut_o     // since reset, the input ended inside a row
);
  if (LANES < 1 || ROW_BYTES < 1) begin : g_illegal
    $error("gf_row_splitter: LANES and ROW_BYTES must be 1 at least");
  end

  logic [LANES-1:0] begun;

  // Kept bytes are contiguous, so a row's first and last byte tell all.
  always_comb begin
    for (int j = 0; j < LANES; j++) begin
      begun[j]   = keep_i[j*ROW_BYTES];
      lanes_o[j] = keep_i[(j+1)*ROW_BYTES-1];
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) cut_o <= 1'b0;
    else if (valid_i && begun != lanes_o) cut_o <= 1'b1;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_NEXT(cut_stays_until_reset, cut_o, cut_o)
`endif
endmodule
