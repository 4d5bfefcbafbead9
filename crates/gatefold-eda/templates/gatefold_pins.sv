// Puts a worker behind three pins, so that it can be routed alone. It computes nothing useful.
//
// Every port has a register of its own, as in a real system. Any value can be worked into the
// inputs and every output reaches pin_o, so synthesis can remove nothing of the worker.
module gatefold_pins (
    input  logic clk_i,
    input  logic pin_i,
    output logic pin_o
);
  localparam int INPUT_BITS = {{ inputs | map(attribute="bits") | sum }};
  localparam int OUTPUT_BITS = {{ outputs | map(attribute="bits") | sum }};

{% for port in inputs %}
  logic [{{ port.bits - 1 }}:0] {{ port.name }};
{% endfor %}
{% for port in outputs %}
  logic [{{ port.bits - 1 }}:0] {{ port.name }}, {{ port.name }}_d;
{% endfor %}
  logic [OUTPUT_BITS-1:0] signature_q;
{% set all_inputs = "{" ~ inputs | map(attribute="name") | join(", ") ~ "}" %}
{% set all_outputs = "{" ~ outputs | map(attribute="name") | join(", ") ~ "}" %}

  always_ff @(posedge clk_i) begin
    // A plain shift register could be merged with the worker's own first registers.
    {{ all_inputs }} <= {{ all_inputs }} ^ INPUT_BITS'({ {{ all_inputs }}, pin_i});
{% for port in outputs %}
    {{ port.name }} <= {{ port.name }}_d;
{% endfor %}
    signature_q <= (signature_q << 1) ^ {{ all_outputs }};
  end

  assign pin_o = signature_q[OUTPUT_BITS-1];

  gatefold_worker u_worker (
{% for port in inputs %}
      .{{ port.name }},
{% endfor %}
{% for port in outputs %}
      .{{ port.name }}({{ port.name }}_d),
{% endfor %}
      .clk_i
  );
endmodule
