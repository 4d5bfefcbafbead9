  // ---- Map

  localparam int SOURCES = {{ "LANES * EMITS" if private_banks else "LANES" }};  // of pairs

  logic [LANES-1:0] result_lanes, lane_done;
  logic [LANES*FAULT_BITS-1:0] faults;
  logic [SOURCES-1:0] mapped_valid, mapped_ready;
  logic [SOURCES*MAPPED_BITS-1:0] mapped_pairs;
  logic [FAULT_BITS-1:0] fault_code;
  logic [47:0] fault_position;
  logic map_busy;

  assign advance = &lane_done{{ " || wipe;" if private_banks else ";  // high all through a wipe" }}

  gf_map_control #(
      .LANES     (LANES),
      .LATENCY   (MAP_LATENCY),
      .FAULT_BITS(FAULT_BITS),
      .STRIDE    ({{ "LANE_BYTES" if words else "1" }})
  ) u_map_control (
      .clk_i,
      .rst_i           (restart),
      .advance_i       (advance),
      .in_valid_i      (records_taken),
      .in_lanes_i      (record_lanes),
      .faults_i        (faults),
      .out_lanes_o     (result_lanes),
      .fault_code_o    (fault_code),
      .fault_position_o(fault_position),
      .busy_o          (map_busy)
  );

  for (genvar lane = 0; lane < LANES; lane++) begin : g_lane
    logic [EMITS-1:0] lane_emit;
    logic [EMITS*KEY_BITS-1:0] lane_keys;
    logic [EMITS*VALUE_BITS-1:0] lane_values;

    gatefold_map u_map (
        .clk_i,
        .advance_i(advance),
        .record_i (records[lane*RECORD_BITS+:RECORD_BITS]),
{% if positions %}
        .position_i({second_bytes[lane], positions[lane*96+:96]}),
{% endif %}
{% if header %}
        .header_i (header),
{% endif %}
{% if held_bits %}
        .entries_i(entries_q),
{% endif %}
{% if initiation_interval > 1 %}
        .phase_i  (phase_q),
{% endif %}
{% if reads %}
        .addresses_o(addresses[lane*ADDRESS_BITS+:ADDRESS_BITS]),
        .loaded_i (loaded[lane*LOADED_BITS+:LOADED_BITS]),
{% endif %}
        .fault_o  (faults[lane*FAULT_BITS+:FAULT_BITS]),
        .emit_o   (lane_emit),
        .key_o    (lane_keys),
        .value_o  (lane_values)
    );

{% if not emitters %}
    // All of a beat's pairs are taken in the same cycle.
    assign lane_done[lane] = &mapped_ready[lane*EMITS+:EMITS];
    assign mapped_valid[lane*EMITS+:EMITS] = result_lanes[lane] && advance ? lane_emit : '0;

    for (genvar site = 0; site < EMITS; site++) begin : g_site
      assign mapped_pairs[(lane*EMITS+site)*MAPPED_BITS+:MAPPED_BITS] = {
        lane_values[site*VALUE_BITS+:VALUE_BITS], lane_keys[site*KEY_BITS+:KEY_BITS]
      };
    end
{% else %}
    gf_emitter #(
        .EMITS     (EMITS),
        .KEY_BITS  (KEY_BITS),
        .VALUE_BITS(VALUE_BITS)
    ) u_emitter (
        .clk_i,
        .rst_i,
        .advance_i  (advance),
        .valid_i    (result_lanes[lane]),
        .emit_i     (lane_emit),
        .keys_i     (lane_keys),
        .values_i   (lane_values),
        .done_o     (lane_done[lane]),
        .out_valid_o(mapped_valid[lane]),
        .out_ready_i(mapped_ready[lane]),
        .out_pair_o (mapped_pairs[lane*MAPPED_BITS+:MAPPED_BITS])
    );
{% endif %}
  end

