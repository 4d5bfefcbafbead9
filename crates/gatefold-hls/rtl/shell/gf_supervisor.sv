// Stops the DMA engine after an error, resets it and the worker without breaking a burst, and
// notices when nothing moves.
//
// A soft reset halts the engine, waits until memory has answered every burst, and then gives one
// cycle of clear_o. The watchdog runs while watch_i is high, and starts again whenever moves_i is.
module gf_supervisor #(
    parameter int ERRORS = 1
) (
    input  logic              clk_i,
    input  logic              rst_i,
    input  logic              reset_i,      // a pulse that asks for a soft reset
    input  logic              bus_busy_i,
    output logic              resetting_o,
    output logic              halt_o,
    output logic              clear_o,
    input  logic [ERRORS-1:0] errors_i,
    output logic [ERRORS-1:0] errors_o,     // each stays until clear_o
    input  logic              watch_i,
    input  logic              moves_i,
    input  logic [      31:0] timeout_i,    // the watchdog's, in cycles
    output logic              stalled_o
);
  logic [31:0] left_q;
  logic asked_q, drained_q, restart_q;

  assign resetting_o = asked_q || clear_o;

  always_ff @(posedge clk_i) begin
    halt_o    <= resetting_o || errors_o != '0;
    // A burst that began just before the halt shows in bus_busy_i as halt_o rises.
    drained_q <= !rst_i && asked_q && halt_o && !bus_busy_i;
    clear_o   <= rst_i || (asked_q && drained_q && !clear_o);
    if (clear_o) {asked_q, errors_o} <= '0;
    else {asked_q, errors_o} <= {asked_q || reset_i, errors_o | errors_i};

    restart_q <= rst_i || moves_i || !watch_i;
    if (restart_q) {stalled_o, left_q} <= {1'b0, timeout_i};
    else if (!stalled_o) {stalled_o, left_q} <= {1'b0, left_q} - 1'b1;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_IF(soft_reset_breaks_no_burst, clear_o, !bus_busy_i)
`endif
endmodule
