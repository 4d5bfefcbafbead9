{# Each of the worker's ports: its name, its bits, whether it is an output, and whether it is there. #}
{% set wires = [
  ["rst_i", 1, 0, true],
  ["s_axis_tdata", 64 * ports, 0, true], ["s_axis_tkeep", 8 * ports, 0, true],
  ["s_axis_tid", 32, 0, reducer and not sealed], ["s_axis_tlast", 1, 0, true],
  ["s_axis_tvalid", 1, 0, true], ["s_axis_tready", 1, 1, true],
  ["m_axis_tdata", 64 * ports, 1, true], ["m_axis_tkeep", 8 * ports, 1, true],
  ["m_axis_tdest", 5, 1, labelled], ["m_axis_tlast", 1, 1, true],
  ["m_axis_tvalid", 1, 1, true], ["m_axis_tready", 1, 0, true],
  ["busy_o", 1, 1, true], ["fault_o", 1, 1, not sealed],
  ["register_index_i", 8, 0, not sealed], ["register_value_o", 48, 1, not sealed],
  ["left_o", 16, 1, reducer], ["waiting_o", 1, 1, reducer and sealed],
  ["rejected_o", 1, 1, reducer or sealed], ["cause_o", 5, 1, reducer or sealed],
  ["load_valid_i", 1, 0, sealed], ["load_ready_o", 1, 1, sealed], ["load_data_i", 32, 0, sealed],
  ["load_last_i", 1, 0, sealed], ["wipe_i", 1, 0, sealed],
  ["loaded_o", 1, 1, sealed], ["load_rejected_o", 1, 1, sealed],
] %}
{% macro logic(bits) %}logic {{ "[" ~ (bits - 1) ~ ":0] " if bits > 1 }}{% endmacro %}
// Gatefold worker in its shell: {{ title }}
// Generated. The ports and the registers are described in Gatefold's docs/internals/shell.md.
module gatefold_board (
    input  logic aclk,
    input  logic aresetn,  // synchronous, for four cycles at least
{% if sealed %}

    // The device's private key, for the root.
    input  logic identity_valid_i,
    input  logic [31:0] identity_data_i,
    input  logic identity_last_i,
{% endif %}

    // The registers: AXI4-Lite.
{% for signal in lite %}
    {{ "output" if signal.driven else "input " }} {{ logic(signal.bits) }}s_axi_{{ signal.name }},
{% endfor %}
{% for port in range(ports) %}

    // Memory: AXI3.
{% for signal in master %}
    {{ "output" if signal.driven else "input " }} {{ logic(signal.bits) }}m{{ port }}_axi_{{ signal.name }},
{% endfor %}
{% endfor %}

    output logic irq  // a level
);
  logic unused_inputs;

  // Every burst has the same ID, so each port answers in order.
  assign unused_inputs = ^{s_axi_awprot, s_axi_arprot{% for port in range(ports) %}, m{{ port }}_axi_rid, m{{ port }}_axi_bid{% endfor %}};
{% for port in range(ports) %}
{% for signal in master if signal.tied and signal.driven %}
  assign m{{ port }}_axi_{{ signal.name }} = {{ signal.bits }}'d{{ signal.value }};
{% endfor %}
{% endfor %}

{% for name, bits, driven, there in wires if there or not driven %}
  {{ logic(bits) }}{{ "unused_" if not there }}{{ name }};
{% endfor %}

  gf_shell #(
      .PORTS({{ ports }})
  ) u_shell (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .design_i(64'd{{ design }}),
      .sealed_i(1'b{{ sealed | int }}),
      .labelled_i(1'b{{ labelled | int }}),
      .watchdog_cycles_i(32'd{{ patience }}),
{% for signal in lite if not signal.tied %}
      .s_axi_{{ signal.name }},
{% endfor %}
{% for signal in master if not signal.tied %}
      .m_axi_{{ signal.name }}({ {%- for port in range(ports) | reverse %}m{{ port }}_axi_{{ signal.name }}{{ ", " if port }}{% endfor -%} }),
{% endfor %}
{% for name, bits, driven, there in wires %}
      .worker_{{ name }}({{ name if there else bits ~ "'d0" if driven else "unused_" ~ name }}),
{% endfor %}
      .irq_o(irq)
  );

  gatefold_worker u_worker (
{% for name, bits, driven, there in wires if there %}
      .{{ "task_rejected_o(rejected_o)" if sealed and name == "rejected_o" else name }},
{% endfor %}
{% if sealed %}
      .identity_valid_i,
      .identity_data_i,
      .identity_last_i,
{% endif %}
      .clk_i(aclk)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"

  // This checks the reset itself, so it is never off. u_shell asserts AXI's rules.
  wire clk_i = aclk, asserting = 1'b1;
  bit [3:0] was_reset_q;  // in each of the last four cycles, the latest lowest

  always @(posedge clk_i) was_reset_q <= {was_reset_q[2:0], !aresetn};

  `GF_ASSERT_IF(reset_lasts_four_cycles, aresetn && was_reset_q[0], &was_reset_q)
`endif
endmodule
