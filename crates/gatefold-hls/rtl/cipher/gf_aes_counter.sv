// AES-256 of a run of blocks that count up in their low 32 bits, which wrap.
//
// A batch of UNITS blocks takes 14 cycles. Its results leave one a cycle, through a register,
// while the next batch is under way. A run is taken once the one before has begun its last batch,
// and its label comes out with each of its blocks. key_i is read as a batch begins.
module gf_aes_counter #(
    parameter int UNITS      = 3,  // 1 to 14
    parameter int LABEL_BITS = 1
) (
    input  logic                  clk_i,
    input  logic                  rst_i,
    input  logic [         255:0] key_i,
    input  logic                  run_valid_i,
    output logic                  run_ready_o,
    input  logic [         127:0] run_first_i,
    input  logic [           8:0] run_blocks_i,  // 1 at least
    input  logic [LABEL_BITS-1:0] run_label_i,
    output logic                  out_valid_o,
    input  logic                  out_ready_i,
    output logic [         127:0] out_data_o,
    output logic [LABEL_BITS-1:0] out_label_o,
    output logic                  out_last_o     // of its run
);
  localparam int ROUNDS = 14;
  localparam int UNIT_BITS = UNITS > 1 ? $clog2(UNITS) : 1;

  if (UNITS < 1 || UNITS > ROUNDS) begin : g_illegal
    $error("gf_aes_counter: UNITS must be 1 to 14");
  end

  typedef struct packed {
    logic [LABEL_BITS-1:0] label;
    logic                  ends_run;
    logic [UNIT_BITS-1:0]  last_unit;
  } batch_t;

  logic [127:0] counter_q, round_key, last_key_q;
  logic [128*UNITS-1:0] blocks, results;
  logic [8:0] left_q;
  logic [LABEL_BITS-1:0] label_q;
  logic [UNIT_BITS-1:0] unit_q;
  batch_t working_q, leaving_q;
  logic running_q, finished_q, idle, due, load, finish, ends_run, ends_batch, passes, room;

  assign run_ready_o = !running_q;
  assign ends_run    = left_q <= 9'(UNITS);
  assign ends_batch  = unit_q == leaving_q.last_unit;
  assign passes      = finished_q && (!out_valid_o || out_ready_i);
  // Fewer units have a cycle to spare, which keeps out_ready_i away from all their registers.
  assign room        = !finished_q || (UNITS == ROUNDS && passes && ends_batch);
  assign finish      = due && room;
  assign load        = running_q && (idle || finish);

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {running_q, counter_q, left_q, label_q, working_q} <= '0;
    end else if (run_valid_i && run_ready_o) begin
      running_q <= 1'b1;
      counter_q <= run_first_i;
      left_q    <= run_blocks_i;
      label_q   <= run_label_i;
    end else if (load) begin
      running_q       <= !ends_run;
      counter_q[31:0] <= counter_q[31:0] + 32'(UNITS);
      left_q          <= left_q - 9'(UNITS);
      working_q       <= {label_q, ends_run, UNIT_BITS'(ends_run ? left_q - 1'b1 : 9'(UNITS - 1))};
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {finished_q, unit_q, leaving_q, last_key_q} <= '0;
    end else if (finish) begin
      finished_q <= 1'b1;
      unit_q     <= '0;
      leaving_q  <= working_q;
      last_key_q <= round_key;
    end else if (passes) begin
      if (ends_batch) finished_q <= 1'b0;
      else if (UNITS > 1) unit_q <= unit_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {out_valid_o, out_data_o, out_label_o, out_last_o} <= '0;
    end else if (passes) begin
      out_valid_o <= 1'b1;
      out_data_o  <= results[128*unit_q+:128] ^ last_key_q;
      out_label_o <= leaving_q.label;
      out_last_o  <= leaving_q.ends_run && ends_batch;
    end else if (out_ready_i) begin
      out_valid_o <= 1'b0;
    end
  end

  for (genvar unit = 0; unit < UNITS; unit++) begin : g_block
    assign blocks[128*unit+:128] = {counter_q[127:32], counter_q[31:0] + 32'(unit)} ^ key_i[127:0];
  end

  gf_aes_batch #(
      .UNITS(UNITS)
  ) u_batch (
      .clk_i,
      .rst_i,
      .idle_o     (idle),
      .load_i     (load),
      .key_i,
      .blocks_i   (blocks),
      .due_o      (due),
      .finish_i   (finish),
      .round_key_o(round_key),
      .results_o  (results)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i,
                       {out_data_o, out_label_o, out_last_o})
  `GF_ASSERT_IF(unit_is_in_range, finished_q, unit_q <= leaving_q.last_unit)
`endif
endmodule
