// The shell's registers and its interrupt. Generated from the map in Gatefold's
// docs/internals/shell.md.
//
// Each field that the host writes comes out with a pulse for its register, and is valid with that
// pulse. Each field that it reads goes in. A write that is not of a whole word is refused.
module gf_registers (
    input  logic clk_i,
    input  logic rst_i,
    input  logic write_i,
    input  logic [11:0] write_offset_i,
    input  logic [31:0] write_data_i,
    input  logic write_whole_i,
    output logic refused_o,
    input  logic [11:0] read_offset_i,
    output logic [31:0] read_data_o,
{% for register in registers %}
{% if register.access != "read" %}
    output logic {{ register.name }}_o,
{% endif %}
{% for field in register.fields %}
{% set range = "[" ~ (field.bits - 1) ~ ":0] " if field.bits > 1 else "" %}
{% if register.access == "read" %}
    input  logic {{ range }}{{ register.name }}_{{ field.name }}_i,
{% else %}
    output logic {{ range }}{{ register.name }}_{{ field.name }}_o,
{% endif %}
{% endfor %}
{% endfor %}
    output logic watch_o,  // the host waits for something
    output logic irq_o
);
{% for register in registers %}
  localparam logic [11:0] {{ register.name | upper }} = 12'd{{ register.offset }};
{% endfor %}

  logic [31:0] status, wake_q;

  assign watch_o = wake_q != '0;
{% for register in registers if register.access != "read" %}
{% for field in register.fields %}
  assign {{ register.name }}_{{ field.name }}_o = write_data_i[{{ field.low }}+:{{ field.bits }}];
{% endfor %}
{% endfor %}

  always_ff @(posedge clk_i) begin
    refused_o <= write_i && !write_whole_i;
{% for register in registers if register.access != "read" %}
    {{ register.name }}_o <= write_i && write_whole_i && write_offset_i == {{ register.name | upper }};
{% endfor %}

    status <= '0;
{% for register in registers if register.name == "status" %}
{% for field in register.fields %}
    status[{{ field.low }}] <= status_{{ field.name }}_i;
{% endfor %}
{% endfor %}
    if (rst_i) wake_q <= '0;
    else if (wake_o) wake_q <= 32'(wake_flags_o);
    irq_o <= !rst_i && (status & wake_q) != '0;
  end

  always_comb begin
    read_data_o = '0;
    case (read_offset_i)
      STATUS: read_data_o = status;
{% for register in registers if register.access == "read" and register.name != "status" %}
      {{ register.name | upper }}: begin
{% for field in register.fields %}
        read_data_o[{{ field.low }}+:{{ field.bits }}] = {{ register.name }}_{{ field.name }}_i;
{% endfor %}
      end
{% endfor %}
      default: ;
    endcase
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT(write_has_one_effect_at_most, $onehot0({
{% for register in registers if register.access != "read" %}
      {{ register.name }}_o,
{% endfor %}
      refused_o}))
`endif
endmodule
