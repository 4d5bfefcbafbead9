// All that stands between a worker and a Zynq: a DMA engine, registers and an interrupt.
// Gatefold's docs/internals/shell.md describes it. It is the same for every job, and every output
// is a register or a constant. rst_i must last four cycles.
module gf_shell #(
    parameter int PORTS = 1  // AXI3 masters, one for each 64 bits of the worker's streams
) (
    input  logic clk_i,
    input  logic rst_i,
    output logic irq_o,

    // What the worker is. These are constants.
    input logic [63:0] design_i,
    input logic        sealed_i,
    input logic        labelled_i,  // its output has TDEST
    input logic [31:0] watchdog_cycles_i,  // for how long it may do nothing

    input  logic [11:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [11:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    // The masters side by side, with the first in the lowest bits.
{% for signal in master if not signal.tied %}
    {{ "output" if signal.driven else "input " }} logic [{{ signal.bits ~ "*" if signal.bits > 1 }}PORTS-1:0] m_axi_{{ signal.name }},
{% endfor %}

    // The worker's ports, under its own names for them. Inputs that it lacks are 0.
    output logic                worker_rst_i,
    output logic [64*PORTS-1:0] worker_s_axis_tdata,
    output logic [ 8*PORTS-1:0] worker_s_axis_tkeep,
    output logic [        31:0] worker_s_axis_tid,
    output logic                worker_s_axis_tlast,
    output logic                worker_s_axis_tvalid,
    input  logic                worker_s_axis_tready,
    input  logic [64*PORTS-1:0] worker_m_axis_tdata,
    input  logic [ 8*PORTS-1:0] worker_m_axis_tkeep,
    input  logic [         4:0] worker_m_axis_tdest,
    input  logic                worker_m_axis_tlast,
    input  logic                worker_m_axis_tvalid,
    output logic                worker_m_axis_tready,
    input  logic                worker_busy_o,
    input  logic                worker_fault_o,
    output logic [         7:0] worker_register_index_i,
    input  logic [        47:0] worker_register_value_o,
    input  logic [        15:0] worker_left_o,
    input  logic                worker_waiting_o,
    input  logic                worker_rejected_o,  // task_rejected_o, if it is sealed
    input  logic [         4:0] worker_cause_o,
    output logic                worker_load_valid_i,
    input  logic                worker_load_ready_o,
    output logic [        31:0] worker_load_data_i,
    output logic                worker_load_last_i,
    output logic                worker_wipe_i,
    input  logic                worker_loaded_o,
    input  logic                worker_load_rejected_o
);
  // ---- Registers

  logic [11:0] write_offset, read_offset;
  logic [31:0] write_data, read_data;
  logic write, write_whole, refused, watch, unused_bits;

  assign {s_axi_bresp, s_axi_rresp} = '0;

  gf_lite_slave u_slave (
      .clk_i,
      .rst_i,
      .awaddr_i(s_axi_awaddr[11:2]),
      .araddr_i(s_axi_araddr[11:2]),
{% for name in ["awvalid", "wdata", "wstrb", "wvalid", "bready", "arvalid", "rready"] %}
      .{{ name }}_i(s_axi_{{ name }}),
{% endfor %}
{% for name in ["awready", "wready", "bvalid", "arready", "rdata", "rvalid"] %}
      .{{ name }}_o(s_axi_{{ name }}),
{% endfor %}
      .write_o(write),
      .write_offset_o(write_offset),
      .write_data_o(write_data),
      .write_whole_o(write_whole),
      .read_offset_o(read_offset),
      .read_data_i(read_data)
  );

{% for register in registers %}
{% if register.access != "read" %}
  logic {{ register.name }};
{% endif %}
{% for field in register.fields %}
  logic {{ "[" ~ (field.bits - 1) ~ ":0] " if field.bits > 1 }}{{ register.name }}_{{ field.name }};
{% endfor %}
{% endfor %}

  gf_registers u_registers (
      .clk_i,
      .rst_i,
      .write_i(write),
      .write_offset_i(write_offset),
      .write_data_i(write_data),
      .write_whole_i(write_whole),
      .refused_o(refused),
      .read_offset_i(read_offset),
      .read_data_o(read_data),
{% for register in registers %}
{% if register.access != "read" %}
      .{{ register.name }}_o({{ register.name }}),
{% endif %}
{% for field in register.fields %}
{% set name = register.name ~ "_" ~ field.name %}
      .{{ name }}_{{ "i" if register.access == "read" else "o" }}({{ name }}),
{% endfor %}
{% endfor %}
      .watch_o(watch),
      .irq_o
  );

  assign {version_magic, version_number} = {16'd{{ magic }}, 8'd{{ version }}};
  assign unused_bits = ^{s_axi_awaddr[1:0], s_axi_araddr[1:0], wake_flags};
  assign version_sealed = sealed_i;
  assign {design_high_digest, design_low_digest} = design_i;
  assign {counter_high_value, counter_low_value} = worker_register_value_o;
  assign {task_left, task_cause} = {worker_left_o, worker_cause_o};
  assign {status_fault, status_waiting} = {worker_fault_o, worker_waiting_o};
  assign {status_loaded, status_load_rejected} = {worker_loaded_o, worker_load_rejected_o};
  assign status_rejected = worker_rejected_o;

{% include "supervision.sv" %}

{% include "engine.sv" %}

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i || clear)

  // A soft reset counts as a reset here. u_slave and the engine's ports assert AXI's rules.
  `GF_ASSERT_HANDSHAKE(load_holds, worker_load_valid_i, worker_load_ready_o,
                       {worker_load_data_i, worker_load_last_i})
`endif
endmodule
