// Gatefold {{ "mapper" if role.mapper else "reducer" }}: {{ title }}
// Generated. The ports are described in Gatefold's docs/internals/separate-worker.md.
//
//   input -> {{ "core -> partition" if role.mapper else "barrier -> core" }} -> output
module gatefold_worker (
    input  logic clk_i,
    input  logic rst_i,  // synchronous

{% if role.mapper %}
    // A task's bytes. TLAST ends the task, and only that beat may have null bytes, at its top.
{% else %}
    // A beat with the number of inputs, and then the inputs. TLAST ends each of these.
    input  logic [31:0] s_axis_tid,  // which input it is, from 0
{% endif %}
    input  logic [{{ bus_bits - 1 }}:0] s_axis_tdata,
    input  logic [{{ bus_bits // 8 - 1 }}:0] s_axis_tkeep,
    input  logic s_axis_tlast,
    input  logic s_axis_tvalid,
    output logic s_axis_tready,

    // Its results, then a trailer that ends with TLAST.
{% if role.mapper %}
    output logic [4:0] m_axis_tdest,  // the beat's part: 0, or 1 + its partition
{% endif %}
    output logic [{{ bus_bits - 1 }}:0] m_axis_tdata,
    output logic [{{ bus_bits // 8 - 1 }}:0] m_axis_tkeep,
    output logic m_axis_tlast,
    output logic m_axis_tvalid,
    input  logic m_axis_tready,

{% if role.reducer %}
    output logic [15:0] left_o,  // the barrier's counter
    output logic rejected_o,  // the input was at fault, and is dropped until a reset
    output logic [4:0] cause_o,  // {the stream at fault, the reason}
{% endif %}
    output logic busy_o,  // a task is under way, or the tables are being cleared
    output logic fault_o,  // this task's trailer will report a fault or an error
    input  logic [7:0] register_index_i,
    output logic [47:0] register_value_o  // that register, a cycle later
);
  localparam int BUS_BYTES = {{ bus_bits // 8 }};

  logic reset, core_busy;

  assign reset = rst_i;

{% if role.mapper %}
  logic entries_valid, entries_ready, entries_last, partitioner_busy;
  logic [8*BUS_BYTES-1:0] entries_data;
  logic [BUS_BYTES-1:0] entries_keep;

{% include "partitioner.sv" %}

  logic unused_framing;

  assign {m_axis_tvalid, m_axis_tdest, m_axis_tdata} = {parts_valid, part, parts_data};
  assign m_axis_tkeep   = '1;
  assign m_axis_tlast   = parts_last;
  assign parts_ready    = m_axis_tready;
  assign unused_framing = ^{ends_frame, closing};
  assign busy_o         = core_busy || partitioner_busy;
{% else %}
  // ---- Barrier

  localparam logic [1:0] COUNT = 2'd0, INPUT = 2'd2;
  localparam logic [2:0] FORMAT = 3'd1;
  localparam logic [31:0] MOST_INPUTS = 32'd32768;

  logic barrier_idle, counting, count_legal, described, miscounted_q;
  logic shuffle_valid, shuffle_ready, shuffle_last;
  logic [8*BUS_BYTES-1:0] shuffle_data;
  logic [BUS_BYTES-1:0] shuffle_keep;
  logic [15:0] inputs;
  logic [31:0] number;
  logic [2:0] input_error;

  assign counting      = barrier_idle && !core_busy && !rejected_o;
  assign count_legal   = s_axis_tlast && &s_axis_tkeep[3:0] && s_axis_tdata[31:0] - 1'b1 < MOST_INPUTS;
  assign described     = counting && s_axis_tvalid && count_legal;
  assign inputs        = s_axis_tdata[15:0];
  assign shuffle_valid = s_axis_tvalid && left_o != '0;
  assign s_axis_tready = counting || shuffle_ready || rejected_o;
  assign rejected_o    = cause_o != '0;
  assign cause_o       = miscounted_q ? {COUNT, FORMAT} : input_error != '0 ? {INPUT, input_error} : '0;
  assign busy_o        = core_busy || !barrier_idle;
  assign {number, shuffle_data, shuffle_keep, shuffle_last} = {
    s_axis_tid, s_axis_tdata, s_axis_tkeep, s_axis_tlast
  };

  always_ff @(posedge clk_i) begin
    miscounted_q <= !rst_i && (miscounted_q || (counting && s_axis_tvalid && !count_legal));
  end

{% include "barrier.sv" %}
{% endif %}

  // ---- Core

{% set source = "s_axis_t" if role.mapper else "records_" %}
{% set sink = "entries_" if role.mapper else "m_axis_t" %}
  gatefold_core u_core (
      .clk_i,
      .rst_i,
{% for signal in ["data", "keep", "last", "valid", "ready"] %}
      .s_axis_t{{ signal }}({{ source }}{{ signal }}),
{% endfor %}
{% for signal in ["data", "keep", "last", "valid", "ready"] %}
      .m_axis_t{{ signal }}({{ sink }}{{ signal }}),
{% endfor %}
      .busy_o(core_busy),
      .fault_o,
      .register_index_i,
      .register_value_o
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

{% if role.reducer %}
  // u_core asserts the output's handshake.
  `GF_ASSERT_HANDSHAKE(input_holds, s_axis_tvalid, s_axis_tready,
                       {s_axis_tdata, s_axis_tkeep, s_axis_tlast, s_axis_tid})
  `GF_ASSERT_NEXT(rejection_stays_until_reset, rejected_o, rejected_o)
{% else %}
  // u_core asserts the input's handshake.
  `GF_ASSERT_HANDSHAKE(output_holds, m_axis_tvalid, m_axis_tready,
                       {m_axis_tdata, m_axis_tdest, m_axis_tlast})
{% endif %}
`endif
endmodule
