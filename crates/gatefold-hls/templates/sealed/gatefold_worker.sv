// Gatefold sealed worker: {{ title }}
// Generated. The ports are described in Gatefold's docs/internals/sealed-worker.md.
module gatefold_worker (
    input logic clk_i,
    input logic rst_i,  // synchronous

    // The device's private key, for the root.
    input logic identity_valid_i,
    input logic [31:0] identity_data_i,
    input logic identity_last_i,

    // A job's wrapped key and sealed design.
    input  logic load_valid_i,
    output logic load_ready_o,
    input  logic [31:0] load_data_i,
    input  logic load_last_i,
    input  logic wipe_i,  // forgets the job

{% include "ports.sv" %}

    output logic busy_o,  // a load, a task or a wipe is under way
    output logic loaded_o,  // the worker has a job's keys
    output logic load_rejected_o,  // the latest load was rejected
    output logic task_rejected_o,  // the latest task was
    output logic [4:0] cause_o  // {the stream at fault, the reason}
);
  logic [255:0] task_key, input_key, output_key, seed, partition_key;
  logic root_busy, logic_busy, rejected_q, rejection_q;
  // The job's logic is built in, so the root only checks that the design is this one.
  logic unused_config_valid;
  logic [31:0] unused_config_data;

  // This is registered because the path to the root is long, and its wipe fans out to every key.
  always_ff @(posedge clk_i) begin
    rejected_q  <= task_rejected_o;
    rejection_q <= !rst_i && task_rejected_o && !rejected_q;
  end

  assign busy_o = root_busy || logic_busy;

  gf_root #(
      .ONLY_DESIGN(256'h{{ digest }})
  ) u_root (
      .clk_i,
      .rst_i,
      .identity_valid_i,
      .identity_data_i,
      .identity_last_i,
      .load_valid_i,
      .load_ready_o,
      .load_data_i,
      .load_last_i,
      .config_valid_o(unused_config_valid),
      .config_ready_i(1'b1),
      .config_data_o (unused_config_data),
      .wipe_i        (wipe_i || rejection_q),
      .busy_o        (root_busy),
      .loaded_o,
      .rejected_o    (load_rejected_o),
      .task_key_o    (task_key),
      .input_key_o   (input_key),
      .output_key_o  (output_key),
      .seed_o        (seed),
      .partition_key_o(partition_key)
  );

  gatefold_logic u_logic (
      .clk_i,
      .rst_i,
      .loaded_i    (loaded_o),
      .task_key_i  (task_key),
      .input_key_i (input_key),
      .output_key_i(output_key),
      .seed_i      (seed),
      .partition_key_i(partition_key),
      .s_axis_tdata,
      .s_axis_tkeep,
      .s_axis_tlast,
      .s_axis_tvalid,
      .s_axis_tready,
      .m_axis_tdata,
      .m_axis_tkeep,
      .m_axis_tlast,
      .m_axis_tvalid,
      .m_axis_tready,
{% if role.reducer %}
      .waiting_o,
      .left_o,
{% endif %}
      .busy_o      (logic_busy),
      .rejected_o  (task_rejected_o),
      .cause_o
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_root and u_logic assert the handshakes.
  `GF_ASSERT_NEXT(rejection_removes_the_keys, rejection_q, !loaded_o)
`endif
endmodule
