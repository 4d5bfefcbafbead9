{% if held_bits %}

  // ---- The table's entries that are read at a constant index

  logic [{{ held_bits - 1 }}:0] entries_q;

  always_ff @(posedge clk_i) begin
    if (entry_write) begin
{% for held in held_entries %}
      if (entry_number == {{ number_bits }}'d{{ held.number }}) entries_q[{{ held.at }}+:{{ held.bits }}] <= entry[0+:{{ held.bits }}];
{% endfor %}
    end
  end
{% endif %}
{% if reads %}

  // ---- Table

  localparam int ADDRESS_BITS = {{ reads | map(attribute="address_bits") | sum }};
  localparam int LOADED_BITS = {{ reads | map(attribute="bits") | sum }};

  logic [LANES*ADDRESS_BITS-1:0] addresses;
  logic [LANES*LOADED_BITS-1:0] loaded;
{% for read in reads %}
{% set name = "read" ~ loop.index0 %}

  logic [LANES*{{ read.address_bits }}-1:0] {{ name }}_addresses;
  logic [LANES*{{ read.bits }}-1:0] {{ name }}_data;

  for (genvar lane = 0; lane < LANES; lane++) begin : g_{{ name }}
    assign {{ name }}_addresses[lane*{{ read.address_bits }}+:{{ read.address_bits }}] = addresses[lane*ADDRESS_BITS+{{ read.address_at }}+:{{ read.address_bits }}];
    assign loaded[lane*LOADED_BITS+{{ read.data_at }}+:{{ read.bits }}] = {{ name }}_data[lane*{{ read.bits }}+:{{ read.bits }}];
  end

  gf_table_ram #(
      .LANES       (LANES),
      .WIDTH       ({{ read.bits }}),
      .ENTRIES     ({{ read.entries }}),
      .ADDRESS_BITS({{ read.address_bits }}),
      .FIRST       ({{ read.first }})
  ) u_{{ name }} (
      .clk_i,
      .write_i    (entry_write),
      .number_i   (32'(entry_number)),
      .entry_i    (entry[0+:{{ read.bits }}]),
      .advance_i  (advance),
      .addresses_i({{ name }}_addresses),
      .data_o     ({{ name }}_data)
  );
{% endfor %}
{% endif %}

