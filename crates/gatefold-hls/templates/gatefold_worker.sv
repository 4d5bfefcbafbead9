{% set words = splitter.words | default(none) %}
// Gatefold worker: {{ title }}
// Generated. The ports and the stream format are described in Gatefold's docs/worker.md.
//
//   input -> split -> {{ lanes }} x map -> {{ "" if private_banks else "shuffle -> " }}{{ banks }} x reduce -> merge -> pack -> output
module gatefold_worker (
    input  logic clk_i,
    input  logic rst_i,  // synchronous

    // A task's bytes. TLAST ends the task, and only that beat may have null bytes, at its top.
    input  logic [{{ bus_bits - 1 }}:0] s_axis_tdata,
    input  logic [{{ bus_bits // 8 - 1 }}:0] s_axis_tkeep,
    input  logic s_axis_tlast,
    input  logic s_axis_tvalid,
    output logic s_axis_tready,

    // Its results, then a trailer that ends with TLAST.
    output logic [{{ bus_bits - 1 }}:0] m_axis_tdata,
    output logic [{{ bus_bits // 8 - 1 }}:0] m_axis_tkeep,
    output logic m_axis_tlast,
    output logic m_axis_tvalid,
    input  logic m_axis_tready,

    output logic busy_o,  // a task is under way, or the tables are being cleared after reset
    output logic fault_o,  // this task's trailer will report a fault or an error
    input  logic [7:0] register_index_i,
    output logic [47:0] register_value_o  // that register, a cycle later
);
  localparam int BUS_BYTES = {{ bus_bits // 8 }};
  localparam int LANES = {{ lanes }};
  localparam int LANE_BYTES = {{ lane_bytes }};  // of input, for each lane in a cycle
  localparam int RECORD_BITS = {{ record_bits }};
  localparam int MAP_LATENCY = {{ map_latency }};
  localparam int FAULT_BITS = {{ fault_bits }};
  localparam int EMITS = {{ emits }};
  localparam int KEY_BITS = {{ key_bits }};
  localparam int VALUE_BITS = {{ value_bits }};
  localparam int ACC_BITS = {{ accumulator_bits }};
  localparam int BANKS = {{ banks }};
  localparam int BANK_DEPTH = {{ bank_depth }};
  localparam int REDUCE_LATENCY = {{ reduce_latency }};
  localparam int PAIR_BYTES = {{ pair_bytes }};  // on the output stream
  localparam int REGISTERS = {{ registers | length }};

  localparam int BEAT_BYTES = LANES * LANE_BYTES;
  localparam int TEXT_BYTES = {{ "BEAT_BYTES" if words else "1" }};
  localparam int MAPPED_BITS = VALUE_BITS + KEY_BITS;
  localparam int REDUCED_BITS = ACC_BITS + KEY_BITS;

  logic input_open, flush, restart;

  // ---- Input

  logic input_room, input_valid, input_ready, input_last, input_busy;
  logic [8*BUS_BYTES-1:0] input_data;
  logic [BUS_BYTES-1:0] input_keep;

  assign s_axis_tready = input_open && input_room;

  gf_fifo #(
      .WIDTH(1 + 9 * BUS_BYTES),
      .DEPTH(4)
  ) u_input (
      .clk_i,
      .rst_i,
      .in_valid_i (s_axis_tvalid && input_open),
      .in_ready_o (input_room),
      .in_data_i  ({s_axis_tlast, s_axis_tkeep, s_axis_tdata}),
      .out_valid_o(input_valid),
      .out_ready_i(input_ready),
      .out_data_o ({input_last, input_keep, input_data}),
      .busy_o     (input_busy)
  );

  logic body_valid, body_ready;

{% if register_beats %}
  localparam int ENTRY_BEATS = {{ entry_beats }};

  logic [{{ register_beats }}*8*BUS_BYTES-1:0] setup;
  logic [ENTRY_BEATS*8*BUS_BYTES-1:0] entry;
  logic [31:0] entry_number;
  logic entry_write;

  gf_setup #(
      .BUS_BITS      (8 * BUS_BYTES),
      .REGISTER_BEATS({{ register_beats }}),
      .ENTRIES       ({{ entries }}),
      .ENTRY_BEATS   (ENTRY_BEATS)
  ) u_setup (
      .clk_i,
      .rst_i      (restart),
      .in_valid_i (input_valid),
      .in_ready_o (input_ready),
      .in_data_i  (input_data),
      .out_valid_o(body_valid),
      .out_ready_i(body_ready),
      .registers_o(setup),
      .write_o    (entry_write),
      .number_o   (entry_number),
      .entry_o    (entry)
  );

  logic unused_padding;  // the setup comes in whole beats
  assign unused_padding = ^{setup, entry, entry_number, entry_write};
{% else %}
  // The job needs no setup.
  assign body_valid  = input_valid;
  assign input_ready = body_ready;
{% endif %}

  logic beat_valid, beat_ready, beat_last, gearbox_busy;
  logic [8*BEAT_BYTES-1:0] beat_data;
  logic [BEAT_BYTES-1:0] beat_keep;

{% if gearbox %}
  gf_gearbox #(
      .IN_BYTES (BUS_BYTES),
      .OUT_BYTES(BEAT_BYTES)
  ) u_gearbox (
      .clk_i,
      .rst_i,
      .in_valid_i (body_valid),
      .in_ready_o (body_ready),
      .in_data_i  (input_data),
      .in_keep_i  (input_keep),
      .in_last_i  (input_last),
      .out_valid_o(beat_valid),
      .out_ready_i(beat_ready),
      .out_data_o (beat_data),
      .out_keep_o (beat_keep),
      .out_last_o (beat_last),
      .busy_o     (gearbox_busy)
  );
{% else %}
  // The lanes are as wide as the bus, so there is no gearbox.
  assign beat_valid   = body_valid;
  assign body_ready   = beat_ready;
  assign beat_data    = input_data;
  assign beat_keep    = input_keep;
  assign beat_last    = input_last;
  assign gearbox_busy = 1'b0;
{% endif %}

  // ---- Split

  logic records_valid, records_ready, advance, cut_row, split_busy;
  logic [LANES-1:0] record_lanes, bypassed_lanes, breaks, second_bytes;
  logic [LANES*RECORD_BITS-1:0] records;
  logic text_valid, text_ready;
  logic [8*TEXT_BYTES-1:0] text_data;
  logic [47:0] text_end;

{% if words %}
  logic long_valid, long_ready, splitter_busy, text_busy;
  logic [8*TEXT_BYTES-1:0] long_data;
  logic [47:0] long_end;

  gf_word_splitter #(
      .LANES     (LANES),
      .LETTERS   (256'h{{ words.letters }}),
      .UPPER_CASE(1'b{{ words.upper_case | int }})
  ) u_splitter (
      .clk_i,
      .rst_i         (restart),
      .in_valid_i    (beat_valid),
      .in_ready_o    (beat_ready),
      .in_data_i     (beat_data),
      .in_keep_i     (beat_keep),
      .in_last_i     (beat_last),
      .out_valid_o   (records_valid),
      .out_ready_i   (records_ready),
      .out_lanes_o   (record_lanes),
      .out_records_o (records),
      .out_bypassed_o(bypassed_lanes),
      .out_second_o  (second_bytes),
      .text_valid_o  (long_valid),
      .text_ready_i  (long_ready),
      .text_data_o   (long_data),
      .text_end_o    (long_end),
      .busy_o        (splitter_busy)
  );

  gf_fifo #(
      .WIDTH(48 + 8 * TEXT_BYTES),
      .DEPTH(32)
  ) u_text (
      .clk_i,
      .rst_i,
      .in_valid_i (long_valid),
      .in_ready_o (long_ready),
      .in_data_i  ({long_end, long_data}),
      .out_valid_o(text_valid),
      .out_ready_i(text_ready),
      .out_data_o ({text_end, text_data}),
      .busy_o     (text_busy)
  );

  assign split_busy = splitter_busy || text_busy;
  assign cut_row    = 1'b0;
  assign breaks     = '0;
{% elif splitter.kmers is defined %}
  gf_kmer_splitter #(
      .LANES(LANES),
      .K    ({{ splitter.kmers }})
  ) u_splitter (
      .clk_i,
      .rst_i        (restart),
      .in_valid_i   (beat_valid),
      .in_ready_o   (beat_ready),
      .in_data_i    (beat_data),
      .in_keep_i    (beat_keep),
      .out_valid_o  (records_valid),
      .out_ready_i  (records_ready),
      .out_lanes_o  (record_lanes),
      .out_records_o(records),
      .out_breaks_o (breaks)
  );

  assign split_busy = records_valid;
  assign cut_row    = 1'b0;
{% elif splitter.windows is defined %}
  gf_window_splitter #(
      .LANES(LANES),
      .BYTES({{ splitter.windows }})
  ) u_splitter (
      .clk_i,
      .rst_i        (restart),
      .tail_i       (setup[128]),
      .in_valid_i   (beat_valid),
      .in_ready_o   (beat_ready),
      .in_data_i    (beat_data),
      .in_keep_i    (beat_keep),
      .in_last_i    (beat_last),
      .out_valid_o  (records_valid),
      .out_ready_i  (records_ready),
      .out_lanes_o  (record_lanes),
      .out_records_o(records),
      .busy_o       (split_busy)
  );

  assign cut_row = 1'b0;
  assign breaks  = '0;
{% else %}
  gf_row_splitter #(
      .LANES    (LANES),
      .ROW_BYTES(LANE_BYTES)
  ) u_splitter (
      .clk_i,
      .rst_i  (restart),
      .valid_i(beat_valid),
      .keep_i (beat_keep),
      .lanes_o(record_lanes),
      .cut_o  (cut_row)
  );

  assign records_valid = beat_valid;
  assign beat_ready    = records_ready;
  assign records       = beat_data;
  assign split_busy    = 1'b0;
  assign breaks        = '0;
{% endif %}
{% if not words %}

  // Every record is mapped, and none is passed to the host.
  logic unused_but_for_words;
  assign unused_but_for_words = text_ready ^ beat_last;
  assign {bypassed_lanes, second_bytes, text_valid, text_data, text_end} = '0;
{% endif %}

{% if fold > 1 %}
  // The lanes take records in one cycle of every FOLD, and share their multipliers among all.
  localparam int FOLD = {{ fold }};
  localparam int PHASE_BITS = $clog2(FOLD);

  logic [PHASE_BITS-1:0] phase_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) phase_q <= '0;
    else if (advance) phase_q <= phase_q == PHASE_BITS'(FOLD - 1) ? '0 : phase_q + 1'b1;
  end

  assign records_ready = advance && phase_q == '0;
{% else %}
  assign records_ready = advance;
{% endif %}

  logic records_taken;
  assign records_taken = records_valid && records_ready;

{% if positions %}
  logic [96*LANES-1:0] positions;

  gf_position #(
      .LANES(LANES)
  ) u_position (
      .clk_i,
      .rst_i      (restart),
      .taken_i    (records_taken),
      .breaks_i   (breaks),
      .positions_o(positions)
  );
{% else %}
  logic unused_positions;  // the job does not ask for origins
  assign unused_positions = ^{breaks, second_bytes};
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
      .number_i   (entry_number),
      .entry_i    (entry[0+:{{ read.bits }}]),
      .advance_i  (advance),
      .addresses_i({{ name }}_addresses),
      .data_o     ({{ name }}_data)
  );
{% endfor %}
{% endif %}

  // ---- Map

  localparam int SOURCES = {{ "LANES * EMITS" if private_banks else "LANES" }};  // of pairs

  logic [LANES-1:0] result_lanes, lane_done;
  logic [LANES*FAULT_BITS-1:0] faults;
  logic [SOURCES-1:0] mapped_valid, mapped_ready;
  logic [SOURCES*MAPPED_BITS-1:0] mapped_pairs;
  logic [FAULT_BITS-1:0] fault_code;
  logic [47:0] fault_position;
  logic map_busy;

  assign advance = &lane_done;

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
{% if setup_bytes %}
        .setup_i  (setup[0+:{{ 8 * setup_bytes }}]),
{% endif %}
{% if fold > 1 %}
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

{% if private_banks %}
    // All banks take their pairs in the same cycle.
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

  // ---- Shuffle

  logic [BANKS-1:0] shuffled_valid, shuffled_ready;
  logic [BANKS*MAPPED_BITS-1:0] shuffled_pairs;
  logic shuffle_busy;

{% if private_banks %}
  // There is none: each lane has a bank of its own for each call of `emit`.
  assign shuffled_valid = mapped_valid;
  assign mapped_ready   = shuffled_ready;
  assign shuffled_pairs = mapped_pairs;
  assign shuffle_busy   = 1'b0;
{% else %}
  gf_shuffle #(
      .LANES     (LANES),
      .BANKS     (BANKS),
      .KEY_BITS  (KEY_BITS),
      .VALUE_BITS(VALUE_BITS)
  ) u_shuffle (
      .clk_i,
      .rst_i,
      .in_valid_i (mapped_valid),
      .in_ready_o (mapped_ready),
      .in_pairs_i (mapped_pairs),
      .out_valid_o(shuffled_valid),
      .out_ready_i(shuffled_ready),
      .out_pairs_o(shuffled_pairs),
      .busy_o     (shuffle_busy)
  );
{% endif %}

  // ---- Reduce

  logic [BANKS-1:0] reduced_valid, reduced_ready, evicted, bank_hazard, bank_blocked, bank_busy;
  logic [BANKS*REDUCED_BITS-1:0] reduced_pairs;

  for (genvar bank = 0; bank < BANKS; bank++) begin : g_bank
    logic [ACC_BITS-1:0] bank_stored, bank_result;
    logic [VALUE_BITS-1:0] bank_value;
    logic bank_hit;

    gf_reduce_bank #(
        .KEY_BITS  (KEY_BITS),
        .VALUE_BITS(VALUE_BITS),
        .ACC_BITS  (ACC_BITS),
        .DEPTH     (BANK_DEPTH),
        .LATENCY   (REDUCE_LATENCY),
        .BANK_BITS ({{ 0 if private_banks else "$clog2(BANKS)" }})
    ) u_bank (
        .clk_i,
        .rst_i,
        .flush_i    (flush),
        .in_valid_i (shuffled_valid[bank]),
        .in_ready_o (shuffled_ready[bank]),
        .in_pair_i  (shuffled_pairs[bank*MAPPED_BITS+:MAPPED_BITS]),
        .stored_o   (bank_stored),
        .value_o    (bank_value),
        .hit_o      (bank_hit),
        .result_i   (bank_result),
        .out_valid_o(reduced_valid[bank]),
        .out_ready_i(reduced_ready[bank]),
        .out_pair_o (reduced_pairs[bank*REDUCED_BITS+:REDUCED_BITS]),
        .evicted_o  (evicted[bank]),
        .hazard_o   (bank_hazard[bank]),
        .blocked_o  (bank_blocked[bank]),
        .busy_o     (bank_busy[bank])
    );

    gatefold_reduce u_reduce (
        .clk_i,
        .stored_i(bank_stored),
        .value_i (bank_value),
        .hit_i   (bank_hit),
        .result_o(bank_result)
    );
  end

  // ---- Merge

  logic merged_valid, merged_ready, merge_busy;
  logic [KEY_BITS-1:0] merged_key;
  logic [ACC_BITS-1:0] merged_accumulator;

  gf_merge #(
      .INPUTS(BANKS),
      .WIDTH (REDUCED_BITS),
      .DEPTH (32)
  ) u_merge (
      .clk_i,
      .rst_i,
      .in_valid_i (reduced_valid),
      .in_ready_o (reduced_ready),
      .in_data_i  (reduced_pairs),
      .out_valid_o(merged_valid),
      .out_ready_i(merged_ready),
      .out_data_o ({merged_accumulator, merged_key}),
      .busy_o     (merge_busy)
  );

  // Inside the worker a field has only the bits that it needs. On the stream it has its type's.
  logic [8*PAIR_BYTES-1:0] pair_data;

  always_comb begin
    pair_data = '0;
{% for field in fields %}
    pair_data[{{ field.to }}+:{{ field.bits }}] = {{ field.source }}[{{ field.from }}+:{{ field.bits }}];
{% if field.sign_bits %}
    pair_data[{{ field.to + field.bits }}+:{{ field.sign_bits }}] = {{ "{" }}{{ field.sign_bits }}{{ "{" }}{{ field.source }}[{{ field.from + field.bits - 1 }}]{{ "}}" }};
{% endif %}
{% endfor %}
  end
{% for source in empty %}

  logic unused_{{ source }};  // it has no fields
  assign unused_{{ source }} = {{ source }};
{% endfor %}

  // ---- Output

  logic trailer_valid, trailer_ready, trailer_last, output_busy;
  logic [7:0] trailer_index;
  logic [47:0] trailer_value;

  assign m_axis_tkeep = '1;

  gf_packer #(
      .BUS_BYTES (BUS_BYTES),
      .PAIR_BYTES(PAIR_BYTES),
      .TEXT_BYTES(TEXT_BYTES)
  ) u_packer (
      .clk_i,
      .rst_i,
      .pair_valid_i    (merged_valid),
      .pair_ready_o    (merged_ready),
      .pair_data_i     (pair_data),
      .text_valid_i    (text_valid),
      .text_ready_o    (text_ready),
      .text_data_i     (text_data),
      .text_end_i      (text_end),
      .register_valid_i(trailer_valid),
      .register_ready_o(trailer_ready),
      .register_index_i(trailer_index),
      .register_value_i(trailer_value),
      .register_last_i (trailer_last),
      .out_valid_o     (m_axis_tvalid),
      .out_ready_i     (m_axis_tready),
      .out_data_o      (m_axis_tdata),
      .out_last_o      (m_axis_tlast),
      .busy_o          (output_busy)
  );

  // ---- Control

  logic [48*REGISTERS-1:0] registers;
  logic keep_gap, working, running, finishing, idle;

  assign working = |{
    input_busy, gearbox_busy, split_busy, map_busy, shuffle_busy, bank_busy, merge_busy
  };
  assign busy_o = !idle || output_busy;
  assign fault_o = fault_code != '0 || cut_row || keep_gap;

  gf_control #(
      .BUS_BYTES(BUS_BYTES),
      .REGISTERS(REGISTERS)
  ) u_control (
      .clk_i,
      .rst_i,
      .open_o          (input_open),
      .beat_i          (s_axis_tvalid && s_axis_tready),
      .keep_i          (s_axis_tkeep),
      .last_i          (s_axis_tlast),
      .gap_o           (keep_gap),
      .busy_i          (working),
      .flush_o         (flush),
      .restart_o       (restart),
      .running_o       (running),
      .finishing_o     (finishing),
      .idle_o          (idle),
      .registers_i     (registers),
      .register_valid_o(trailer_valid),
      .register_ready_i(trailer_ready),
      .register_index_o(trailer_index),
      .register_value_o(trailer_value),
      .register_last_o (trailer_last),
      .read_index_i    (register_index_i),
      .read_value_o    (register_value_o)
  );

  // ---- Registers

  logic in_task, shuffle_full;
  logic [LANES-1:0] taken, bypassed;

  assign in_task      = running || finishing;
  assign shuffle_full = (mapped_valid & ~mapped_ready) != '0;
  assign taken        = records_taken ? record_lanes : '0;
  assign bypassed     = records_taken ? bypassed_lanes : '0;
{% set values = {
  "errors": "{keep_gap, cut_row}",
  "fault_code": "fault_code",
  "fault_position": "fault_position",
} %}
{% set events = {
  "cycles": ["1", "in_task"],
  "records": ["LANES", "taken | bypassed"],
  "records_bypassed": ["LANES", "bypassed"],
  "pairs_mapped": ["SOURCES", "mapped_valid & mapped_ready"],
  "pairs_out": ["LANES + 1", "{bypassed, merged_valid && merged_ready}"],
  "evictions": ["BANKS", "evicted"],
  "stall_input": ["1", "running && s_axis_tready && !s_axis_tvalid"],
  "stall_split": ["1", "input_valid && !input_ready && records_ready"],
  "stall_map": ["1", "records_valid && advance && !records_ready" if private_banks else "(!advance || records_valid && !records_ready) && !shuffle_full"],
  "stall_shuffle": ["1", "shuffle_full"],
  "stall_reduce": ["1", "bank_hazard != '0"],
  "stall_merge": ["1", "bank_blocked != '0"],
  "stall_output": ["1", "in_task && m_axis_tvalid && !m_axis_tready"],
  "stall_flush": ["1", "finishing"],
} %}
{% for name in registers %}

{% if name in values %}
  assign registers[48*{{ loop.index0 }}+:48] = 48'({{ values[name] }});
{% else %}
  gf_counter #(
      .EVENTS({{ events[name][0] }})
  ) u_{{ name }} (
      .clk_i,
      .rst_i   (restart),
      .events_i({{ events[name][1] }}),
      .count_o (registers[48*{{ loop.index0 }}+:48])
  );
{% endif %}
{% endfor %}
endmodule
