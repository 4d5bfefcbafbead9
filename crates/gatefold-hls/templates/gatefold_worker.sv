{% set words = splitter.words | default(none) %}
// Gatefold worker: {{ title }}
// Generated. The ports and the stream format are described in Gatefold's docs/internals/worker.md.
//
//   input -> split -> {{ lanes }} x map -> {{ "" if private_banks else "shuffle -> " }}{{ banks }} x reduce -> merge -> pack -> output
module {{ module }} (
    input  logic clk_i,
    input  logic rst_i,  // synchronous
{% if sealed %}
    input  logic wipe_i,  // within a reset, clocks s_axis_tdata through every RAM and register
    input  logic [255:0] seed_i,  // of the hashes; it holds still
{% endif %}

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
  localparam int QUEUE_DEPTH = {{ queue_depth }};  // that of one LUT RAM
  localparam int REDUCE_LATENCY = {{ reduce_latency }};
  localparam int PAIR_BYTES = {{ pair_bytes }};  // on the output stream
  localparam int REGISTERS = {{ registers | length }};
  localparam int SEALED = {{ sealed | int }};

  localparam int BEAT_BYTES = LANES * LANE_BYTES;
  localparam int TEXT_BYTES = {{ "BEAT_BYTES" if text_port else "1" }};
  localparam int MAPPED_BITS = VALUE_BITS + KEY_BITS;
  localparam int REDUCED_BITS = ACC_BITS + KEY_BITS;

  logic input_open, flush, restart, wipe;
  logic [255:0] seed;

  assign {wipe, seed} = {{ "{wipe_i, seed_i}" if sealed else "'0" }};

{% include "input.sv" %}
{% include "split.sv" %}
{% include "table.sv" %}
{% include "map.sv" %}
{% include "reduce.sv" %}
{% include "output.sv" %}
{% include "control.sv" %}

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_packer asserts the output's handshake. The data of a beat that keeps no byte means nothing.
  `GF_ASSERT_HANDSHAKE(input_holds, s_axis_tvalid, s_axis_tready,
                       {s_axis_tkeep != '0 ? s_axis_tdata : '0, s_axis_tkeep, s_axis_tlast})
  `GF_ASSERT_IF(no_work_is_left_between_tasks, idle, !working)
`endif
endmodule
