// Gatefold sealed worker, without its root: {{ title }}
// Generated. The ports are described in Gatefold's docs/internals/sealed-worker.md.
//
//   gate -> open ({{ open_units }} x AES) -> check -> {{ "barrier -> " if role.reducer else "" }}core -> {{ "partition -> " if role.mapper else "" }}seal ({{ seal_units }} x AES) -> gate
module gatefold_logic (
    input logic clk_i,
    input logic rst_i,  // synchronous

    // From the root. The rest holds still while loaded_i is high, and its fall wipes everything.
    input logic loaded_i,
    input logic [255:0] task_key_i,
    input logic [255:0] input_key_i,
    input logic [255:0] output_key_i,
    input logic [255:0] seed_i,
    input logic [255:0] partition_key_i,

{% include "ports.sv" %}

    output logic busy_o,  // a task or a wipe is under way
    output logic rejected_o,  // the latest task was rejected
    output logic [4:0] cause_o  // {the stream at fault, the reason}
);
  localparam int BUS_BYTES = {{ bus_bits // 8 }};
  localparam logic [1:0] DESCRIPTOR = 2'd0, SPLIT = 2'd2, RESULT = 2'd3;
  localparam logic [2:0] LENGTH = 3'd3, NO_KEY = 3'd5;
  localparam logic [15:0] RESULT_KIND = 16'd5;

  // ---- Gate

  logic loaded_q, reset, wipe, ready, task_begins, gate_busy, reject;
  logic reader_idle, core_busy, sealer_idle, sealer_error, opener_start;
  logic [1:0] stream;
  logic [2:0] reader_error;
{% if role.mapper %}
  logic partitioner_busy;
{% elif role.reducer %}
  logic [2:0] input_error;
  logic barrier_idle;
{% endif %}
{% if not role.reducer %}
  logic unused_waiting;
{% endif %}
  logic [4:0] cause;
  logic in_valid, in_ready, out_valid, out_ready, out_last;
  logic [BUS_BYTES-1:0] in_keep, out_keep;
  logic [8*BUS_BYTES-1:0] out_data;

  always_ff @(posedge clk_i) loaded_q <= loaded_i;

  // A task that begins as loaded_i falls meets a wipe, even if the next job's keys follow at once.
  always_comb begin
    if (!loaded_i || reset) cause = {DESCRIPTOR, NO_KEY};
    else if (reader_error != '0) cause = {stream, reader_error};
{% if role.reducer %}
    else if (input_error != '0) cause = {SPLIT, input_error};
{% endif %}
    else if (sealer_error) cause = {RESULT, LENGTH};
    else cause = '0;
  end

  assign ready  = !reset && reader_idle && !core_busy && sealer_idle{{ " && !partitioner_busy" if role.mapper else " && barrier_idle" if role.reducer else "" }};
  assign busy_o = gate_busy || reset;

  gf_wiper #(
      .CYCLES({{ wipe_cycles }})
  ) u_wiper (
      .clk_i,
      .start_i(rst_i || reject || (loaded_q && !loaded_i)),
      .reset_o(reset),
      .wipe_o (wipe)
  );

  gf_gate #(
      .BUS_BYTES(BUS_BYTES)
  ) u_gate (
      .clk_i,
      .rst_i,
      .ready_i    (ready),
      .begin_o    (task_begins),
      .busy_o     (gate_busy),
{% if role.reducer %}
      .extra_transfer_i(opener_start && stream == SPLIT),
      .waiting_o,
{% else %}
      .extra_transfer_i(1'b0),
      .waiting_o  (unused_waiting),
{% endif %}
      .cause_i    (cause),
      .reject_o   (reject),
      .rejected_o,
      .cause_o,
      .s_axis_tkeep,
      .s_axis_tlast,
      .s_axis_tvalid,
      .s_axis_tready,
      .in_valid_o (in_valid),
      .in_ready_i (in_ready),
      .in_keep_o  (in_keep),
      .out_valid_i(out_valid),
      .out_ready_o(out_ready),
      .out_data_i (out_data),
      .out_keep_i (out_keep),
      .out_last_i (out_last),
      .m_axis_tdata,
      .m_axis_tkeep,
      .m_axis_tlast,
      .m_axis_tvalid,
      .m_axis_tready
  );
{% macro stream(name, bytes) %}
  logic {{ name }}_valid, {{ name }}_ready, {{ name }}_last;
  logic [8*{{ bytes }}-1:0] {{ name }}_data;
  logic [{{ bytes }}-1:0] {{ name }}_keep;
{%- endmacro %}
{% macro resizer(source, source_bytes, sink, sink_bytes, data=none, last=none, busy=none) %}
{% if not busy %}
  logic unused_{{ sink }}_busy;

{% endif %}
  gf_resizer #(
      .IN_BYTES ({{ source_bytes }}),
      .OUT_BYTES({{ sink_bytes }})
  ) u_{{ sink }} (
      .clk_i,
      .rst_i      (reset),
      .in_valid_i ({{ source }}_valid),
      .in_ready_o ({{ source }}_ready),
      .in_data_i  ({{ data or source ~ "_data" }}),
      .in_keep_i  ({{ source }}_keep),
      .in_last_i  ({{ last or source ~ "_last" }}),
      .out_valid_o({{ sink }}_valid),
      .out_ready_i({{ sink }}_ready),
      .out_data_o ({{ sink }}_data),
      .out_keep_o ({{ sink }}_keep),
      .out_last_o ({{ sink }}_last),
      .busy_o     ({{ busy or "unused_" ~ sink ~ "_busy" }})
  );
{%- endmacro %}

  // ---- Open

{{ stream("frames", 16) }}
{{ resizer("in", "BUS_BYTES", "frames", 16, "s_axis_tdata", "s_axis_tlast") }}

{{ stream("opened", 16) }}
  logic describing_q, opener_idle, opener_room, whole_block;
  logic [1:0] opener_error;
  logic [63:0] name;
  logic [127:0] tag;

  assign whole_block  = &frames_keep;
  assign frames_ready = opener_room && whole_block;

  // The opener first reads its key several cycles after it is started.
  always_ff @(posedge clk_i) describing_q <= stream == DESCRIPTOR;

  gf_frame_opener #(
      .AES_UNITS({{ open_units }})
  ) u_opener (
      .clk_i,
      .rst_i      (reset),
      .idle_o     (opener_idle),
      .start_i    (opener_start),
{% if role.reducer %}
      .key_i      (describing_q ? task_key_i : output_key_i),
      .chained_i  (stream == SPLIT),
      .final_i    (1'b1),
{% else %}
      .key_i      (describing_q ? task_key_i : input_key_i),
      .chained_i  (1'b0),
      .final_i    (stream == SPLIT),
{% endif %}
      .in_valid_i (frames_valid && whole_block),
      .in_ready_o (opener_room),
      .in_data_i  (frames_data),
      .in_last_i  (frames_last),
      .out_valid_o(opened_valid),
      .out_ready_i(opened_ready),
      .out_data_o (opened_data),
      .out_keep_o (opened_keep),
      .out_last_o (opened_last),
      .name_o     (name),
      .tag_o      (tag),
      .error_o    (opener_error)
  );

{{ stream("checked", 16) }}
  logic described, pending, more;
  logic [15:0] inputs;
  logic [31:0] number;
  logic unused_by_role;

{% if role.reducer %}
  assign more = left_o != '0;
  assign unused_by_role = ^{input_key_i, partition_key_i};
{% else %}
  assign {pending, more} = '0;
  assign unused_by_role = ^{inputs, number, partition_key_i};
{% endif %}
  assign {checked_data, checked_keep} = {opened_data, opened_keep};

  gf_task_reader #(
      .HAS_HEADER  ({{ header | int }}),
      .TABLE_BLOCKS({{ table_bytes // 16 }}),
      .ROLE        ({{ 3 if role.reducer else 2 if role.mapper else 1 }}),
      .PARTITIONS  ({{ role.mapper.partitions if role.mapper else 0 }})
  ) u_reader (
      .clk_i,
      .rst_i         (reset),
      .begin_i       (task_begins),
      .idle_o        (reader_idle),
      .stream_o      (stream),
      .error_o       (reader_error),
      .described_o   (described),
      .inputs_o      (inputs),
      .number_o      (number),
      .pending_i     (pending),
      .more_i        (more),
      .opener_idle_i (opener_idle),
      .opener_start_o(opener_start),
      .opener_error_i(opener_error),
      .starved_i     (frames_valid && opener_room && !whole_block),
      .name_i        (name),
      .in_valid_i    (opened_valid),
      .in_ready_o    (opened_ready),
      .in_data_i     (opened_data),
      .in_full_i     (&opened_keep),
      .in_last_i     (opened_last),
      .out_valid_o   (checked_valid),
      .out_ready_i   (checked_ready),
      .out_last_o    (checked_last)
  );

  // ---- Core

  // In a reset a resizer gives zeros, which the wipe clocks through the core.
{% if role.reducer %}
{{ stream("shuffle", "BUS_BYTES") }}
{{ resizer("checked", 16, "shuffle", "BUS_BYTES", busy="pending") }}

{% include "barrier.sv" %}
{% else %}
{{ stream("records", "BUS_BYTES") }}
{{ resizer("checked", 16, "records", "BUS_BYTES") }}
{% endif %}

{{ stream("entries", "BUS_BYTES") }}
  // These depend on the data, so they leave only in the sealed trailer.
  logic unused_fault;
  logic [47:0] unused_register;

  gatefold_core u_core (
      .clk_i,
      .rst_i           (reset),
      .wipe_i          (wipe),
      .seed_i,
      .s_axis_tdata    (records_data),
      .s_axis_tkeep    (records_keep),
      .s_axis_tlast    (records_last),
      .s_axis_tvalid   (records_valid),
      .s_axis_tready   (records_ready),
      .m_axis_tdata    (entries_data),
      .m_axis_tkeep    (entries_keep),
      .m_axis_tlast    (entries_last),
      .m_axis_tvalid   (entries_valid),
      .m_axis_tready   (entries_ready),
      .busy_o          (core_busy),
      .fault_o         (unused_fault),
      .register_index_i('0),
      .register_value_o(unused_register)
  );

{% if role.mapper %}
{% include "partitioner.sv" %}

{% endif %}
  // ---- Seal

{{ stream("result", 16) }}
{% if role.mapper %}
  logic [BUS_BYTES-1:0] parts_keep;
  logic [4:0] part_q;
  logic closing_q, last_q;

  assign parts_keep = '1;

  // The resizer empties after each frame, so these stay true of all that is in it.
  always_ff @(posedge clk_i) begin
    if (reset) {part_q, closing_q, last_q} <= '0;
    else if (parts_valid && parts_ready) {part_q, closing_q, last_q} <= {part, closing, parts_last};
  end

{{ resizer("parts", "BUS_BYTES", "result", 16, last="ends_frame") }}
{% else %}
{{ resizer("entries", "BUS_BYTES", "result", 16) }}
{% endif %}

{{ stream("sealed", 16) }}

  assign sealed_keep = '1;

  gf_frame_sealer #(
      .AES_UNITS({{ seal_units }}),
      .PARTS    ({{ 1 + role.mapper.partitions if role.mapper else 1 }})
  ) u_sealer (
      .clk_i,
      .rst_i      (reset),
      .idle_o     (sealer_idle),
      .start_i    (described),
      .name_i     ({name[63:16], RESULT_KIND}),
      .link_i     (tag),
      .key_i      (output_key_i),
      .in_valid_i (result_valid),
      .in_ready_o (result_ready),
      .in_data_i  (result_data),
      .in_keep_i  (result_keep),
{% if role.mapper %}
      .in_part_i  (part_q),
      .in_closing_i(closing_q),
      .in_last_i  (result_last && last_q),
{% else %}
      .in_part_i  (5'd0),
      .in_closing_i(1'b0),
      .in_last_i  (result_last),
{% endif %}
      .out_valid_o(sealed_valid),
      .out_ready_i(sealed_ready),
      .out_data_o (sealed_data),
      .out_last_o (sealed_last),
      .error_o    (sealer_error)
  );

{{ resizer("sealed", 16, "out", "BUS_BYTES") }}

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_gate asserts the output's handshake.
  `GF_ASSERT_HANDSHAKE(input_holds, s_axis_tvalid, s_axis_tready,
                       {s_axis_tdata, s_axis_tkeep, s_axis_tlast})
  `GF_ASSERT_IF(wipe_comes_only_in_reset, wipe, reset)
  `GF_ASSERT_NEXT(rejection_starts_a_wipe, reject, reset)
`endif
endmodule
