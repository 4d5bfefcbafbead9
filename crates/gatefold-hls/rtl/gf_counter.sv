// Counts events, several a cycle. The count shows them two cycles later.
module gf_counter #(
    parameter int EVENTS = 4
) (
    input  logic              clk_i,
    input  logic              rst_i,
    input  logic [EVENTS-1:0] events_i,
    output logic [      47:0] count_o
);
  if (EVENTS < 1) begin : g_illegal
    $error("gf_counter: EVENTS must be 1 at least");
  end

  localparam int STEP_BITS = $clog2(EVENTS + 1);

  logic [STEP_BITS-1:0] step, step_q;

  always_comb begin
    step = '0;
    for (int i = 0; i < EVENTS; i++) step = step + STEP_BITS'(events_i[i]);
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      step_q  <= '0;
      count_o <= '0;
    end else begin
      step_q  <= step;
      count_o <= count_o + 48'(step_q);
    end
  end
endmodule
