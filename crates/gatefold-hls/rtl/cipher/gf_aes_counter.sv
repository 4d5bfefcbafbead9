// AES-256 of a run of blocks that count up in their low 32 bits, which wrap.
//
// The units work in lockstep on one round key, so a batch of UNITS blocks takes 14 cycles. Its
// results leave one a cycle while the next batch is under way. A run is taken once the one before
// has begun its last batch, and its label comes out with each of its blocks. key_i is read as a
// batch begins.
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
    input  logic [           8:0] run_blocks_i,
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
  logic [128*UNITS-1:0] results;
  logic [8:0] left_q;
  logic [LABEL_BITS-1:0] label_q;
  logic [3:0] round_q;  // 0 without a batch
  logic [UNIT_BITS-1:0] unit_q;
  batch_t working_q, leaving_q;
  logic mix_q, load, finish, ends_run, ends_batch, room;

  assign run_ready_o = left_q == '0;
  assign ends_run    = left_q <= 9'(UNITS);
  assign ends_batch  = unit_q == leaving_q.last_unit;
  // Fewer units have a cycle to spare, which keeps out_ready_i away from all their registers.
  assign room        = !out_valid_o || (UNITS == ROUNDS && out_ready_i && ends_batch);
  assign finish      = round_q == 4'(ROUNDS) && room;
  assign load        = !run_ready_o && (round_q == '0 || finish);
  assign out_data_o  = results[128*unit_q+:128] ^ last_key_q;
  assign out_label_o = leaving_q.label;
  assign out_last_o  = leaving_q.ends_run && ends_batch;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      counter_q <= '0;
      left_q    <= '0;
      label_q   <= '0;
    end else if (run_valid_i && run_ready_o) begin
      counter_q <= run_first_i;
      left_q    <= run_blocks_i;
      label_q   <= run_label_i;
    end else if (load) begin
      counter_q[31:0] <= counter_q[31:0] + 32'(UNITS);
      left_q          <= ends_run ? '0 : left_q - 9'(UNITS);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      round_q   <= '0;
      mix_q     <= 1'b0;
      working_q <= '0;
    end else if (load) begin
      round_q   <= 4'd1;
      mix_q     <= 1'b1;
      working_q <= {label_q, ends_run, UNIT_BITS'(ends_run ? left_q - 1'b1 : 9'(UNITS - 1))};
    end else if (mix_q) begin
      round_q <= round_q + 1'b1;
      mix_q   <= round_q != 4'(ROUNDS - 1);
    end else if (finish) begin
      round_q <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      out_valid_o <= 1'b0;
      unit_q      <= '0;
      leaving_q   <= '0;
      last_key_q  <= '0;
    end else if (finish) begin
      out_valid_o <= 1'b1;
      unit_q      <= '0;
      leaving_q   <= working_q;
      last_key_q  <= round_key;
    end else if (out_valid_o && out_ready_i) begin
      if (ends_batch) out_valid_o <= 1'b0;
      else if (UNITS > 1) unit_q <= unit_q + 1'b1;
    end
  end

  gf_aes_schedule u_schedule (
      .clk_i,
      .rst_i,
      .load_i     (load),
      .key_i,
      .step_i     (mix_q),
      .round_i    (round_q),
      .round_key_o(round_key)
  );

  for (genvar unit = 0; unit < UNITS; unit++) begin : g_unit
    logic [31:0] count;

    assign count = counter_q[31:0] + 32'(unit);

    gf_aes_unit u_unit (
        .clk_i,
        .rst_i,
        .load_i     (load),
        .block_i    ({counter_q[127:32] ^ key_i[127:32], count ^ key_i[31:0]}),
        .mix_i      (mix_q),
        .round_key_i(round_key),
        .finish_i   (finish),
        .result_o   (results[128*unit+:128])
    );
  end
endmodule
