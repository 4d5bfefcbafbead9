// Runs beside the map kernels, which move in lockstep and know nothing of validity.
//
// It says which lanes hold a record at the kernels' outputs, and keeps the first fault since
// reset: that of the earliest beat, and in it of the lowest lane. A record's position is STRIDE
// times the number of lanes, full or empty, that went before it.
module gf_map_control #(
    parameter int LANES      = 4,
    parameter int LATENCY    = 2,  // registers in a kernel
    parameter int FAULT_BITS = 3,
    parameter int STRIDE     = 1
) (
    input  logic                        clk_i,
    input  logic                        rst_i,
    input  logic                        advance_i,         // the kernels' enable
    input  logic                        in_valid_i,
    input  logic [           LANES-1:0] in_lanes_i,
    input  logic [LANES*FAULT_BITS-1:0] faults_i,          // the kernels' outputs; 0 is none
    output logic [           LANES-1:0] out_lanes_o,
    output logic [      FAULT_BITS-1:0] fault_code_o,
    output logic [                47:0] fault_position_o,  // meaningless while the code is 0
    output logic                        busy_o
);
  if (LANES < 1 || LATENCY < 1 || FAULT_BITS < 1 || STRIDE < 1) begin : g_illegal
    $error("gf_map_control: every parameter must be 1 at least");
  end

  localparam int OFFSET_BITS = $clog2(LANES * STRIDE + 1);

  logic [LATENCY-1:0] valid_q;
  logic [LATENCY*LANES-1:0] lanes_q;
  logic [FAULT_BITS-1:0] code;
  logic [OFFSET_BITS-1:0] offset, offset_q;
  logic [47:0] beat_position_q;
  logic passed_q;

  assign out_lanes_o      = lanes_q[(LATENCY-1)*LANES+:LANES];
  assign fault_position_o = beat_position_q + 48'(offset_q);
  assign busy_o           = valid_q != '0;

  always_comb begin
    code   = '0;
    offset = '0;
    for (int j = LANES - 1; j >= 0; j--) begin
      if (out_lanes_o[j] && faults_i[j*FAULT_BITS+:FAULT_BITS] != '0) begin
        code   = faults_i[j*FAULT_BITS+:FAULT_BITS];
        offset = OFFSET_BITS'(j * STRIDE);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      valid_q         <= '0;
      lanes_q         <= '0;
      passed_q        <= 1'b0;
      fault_code_o    <= '0;
      offset_q        <= '0;
      beat_position_q <= '0;
    end else begin
      if (advance_i) begin
        valid_q <= LATENCY'({valid_q, in_valid_i});
        lanes_q <= (LATENCY * LANES)'({lanes_q, in_lanes_i & {LANES{in_valid_i}}});
      end
      // The position runs a cycle late, so that a fault is registered before it must stop it.
      passed_q <= advance_i && valid_q[LATENCY-1];
      if (fault_code_o == '0) begin
        fault_code_o <= code;
        offset_q     <= offset;
        if (passed_q) beat_position_q <= beat_position_q + 48'(LANES * STRIDE);
      end
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_STABLE(lanes_hold_while_stalled, !advance_i, out_lanes_o)
  `GF_ASSERT_STABLE(first_fault_is_kept, fault_code_o != '0, {fault_code_o, fault_position_o})
`endif
endmodule
