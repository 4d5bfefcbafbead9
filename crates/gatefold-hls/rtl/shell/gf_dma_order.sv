// Bursts go to the ports round-robin, and each port finishes its own in order. This counts the
// bursts that have finished with none missing before them. At most 32 may be under way.
module gf_dma_order #(
    parameter int PORTS = 2  // 1, 2 or 4
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [PORTS-1:0] finished_i,
    output logic             step_o,      // count_o is about to go up
    output logic [      5:0] count_o
);
  localparam int PORT_BITS = $clog2(PORTS);

  logic [PORTS-1:0] ahead;

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    logic [5:PORT_BITS] rounds_q;

    assign ahead[p] = (count_o & 6'(PORTS - 1)) == 6'(p) && rounds_q != count_o[5:PORT_BITS];

    always_ff @(posedge clk_i) begin
      if (rst_i) rounds_q <= '0;
      else if (finished_i[p]) rounds_q <= rounds_q + 1'b1;
    end
  end

  assign step_o = ahead != '0;

  always_ff @(posedge clk_i) begin
    if (rst_i) count_o <= '0;
    else if (step_o) count_o <= count_o + 1'b1;
  end
endmodule
