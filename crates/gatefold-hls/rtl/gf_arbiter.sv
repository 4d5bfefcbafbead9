// Grants one request a cycle, in round-robin order.
module gf_arbiter #(
    parameter int INPUTS = 3
) (
    input  logic                                         clk_i,
    input  logic                                         rst_i,
    input  logic                                         enable_i,
    input  logic [                           INPUTS-1:0] requests_i,
    output logic [                           INPUTS-1:0] grants_o,    // one bit at most
    output logic [(INPUTS > 1 ? $clog2(INPUTS) : 1)-1:0] choice_o     // its number, if there is one
);
  if (INPUTS < 1) begin : g_illegal
    $error("gf_arbiter: INPUTS must be 1 at least");
  end

  localparam int CHOICE_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;

  logic [INPUTS-1:0] later;
  logic [CHOICE_BITS-1:0] served_q;

  assign later    = requests_i & ({INPUTS{1'b1}} << served_q << 1);
  assign grants_o = requests_i & (INPUTS'(enable_i) << choice_o);

  // The first that waits after the one served last, or else the first of all.
  always_comb begin
    choice_o = '0;
    for (int i = INPUTS - 1; i >= 0; i--) if (requests_i[i]) choice_o = CHOICE_BITS'(i);
    for (int i = INPUTS - 1; i > 0; i--) if (later[i]) choice_o = CHOICE_BITS'(i);
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) served_q <= '0;
    else if (enable_i && requests_i != '0) served_q <= choice_o;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT(one_grant_at_most, $onehot0(grants_o))
  `GF_ASSERT_IF(a_request_is_granted, enable_i && requests_i != '0, grants_o != '0)
`endif
endmodule
