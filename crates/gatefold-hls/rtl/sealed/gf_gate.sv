// Stands between a sealed worker's ports and all that is wiped, and keeps AXI4-Stream's rules when
// a task is rejected.
//
// A task lasts from its first beat in until both streams have had their TLAST. While it is open,
// a cause other than 0 rejects it: a beat on offer stays, an empty one with TLAST follows, and the
// rest of the input is dropped. The output is a register that is zero while it is not valid.
// It acts on ready_i and cause_i a cycle late, as they come from all over the worker.
// A task's input is one transfer, and one more for each pulse on extra_transfer_i.
module gf_gate #(
    parameter int BUS_BYTES = 8
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   ready_i,      // a task may begin
    output logic                   begin_o,      // a pulse: one does
    output logic                   busy_o,       // a task is under way, or none may begin
    input  logic                   extra_transfer_i,
    output logic                   waiting_o,    // for that transfer's first beat
    input  logic [            4:0] cause_i,
    output logic                   reject_o,     // a pulse
    output logic                   rejected_o,   // from then until the next task begins
    output logic [            4:0] cause_o,      // 0 unless rejected_o

    input  logic [  BUS_BYTES-1:0] s_axis_tkeep,
    input  logic                   s_axis_tlast,
    input  logic                   s_axis_tvalid,
    output logic                   s_axis_tready,
    output logic                   in_valid_o,
    input  logic                   in_ready_i,
    output logic [  BUS_BYTES-1:0] in_keep_o,

    input  logic                   out_valid_i,
    output logic                   out_ready_o,
    input  logic [8*BUS_BYTES-1:0] out_data_i,
    input  logic [  BUS_BYTES-1:0] out_keep_i,
    input  logic                   out_last_i,
    output logic [8*BUS_BYTES-1:0] m_axis_tdata,
    output logic [  BUS_BYTES-1:0] m_axis_tkeep,
    output logic                   m_axis_tlast,
    output logic                   m_axis_tvalid,
    input  logic                   m_axis_tready
);
  if (BUS_BYTES != 8 && BUS_BYTES != 16 && BUS_BYTES != 32) begin : g_illegal
    $error("gf_gate: BUS_BYTES must be 8, 16 or 32");
  end

  // Frames are whole blocks of 16 bytes, so only the widest bus can end on half a beat.
  localparam logic [BUS_BYTES-1:0] LEAST_KEEP = BUS_BYTES'(16'hffff);

  logic [4:0] cause_q;
  logic ready_q, receiving_q, sending_q, may_begin, dropping, keep_is_legal, room, passes, cuts;

  assign busy_o        = !may_begin;
  assign may_begin     = ready_q && !receiving_q && !sending_q && !m_axis_tvalid;
  assign dropping      = receiving_q && rejected_o;
  assign s_axis_tready = dropping || ((receiving_q || may_begin || waiting_o) && in_ready_i);
  assign in_valid_o    = s_axis_tvalid && s_axis_tready && !dropping;
  assign begin_o       = in_valid_o && may_begin;
  assign reject_o      = sending_q && !rejected_o && cause_q != '0;

  // Any other beat goes on as a single byte, which no stream can use.
  assign keep_is_legal     = &s_axis_tkeep || (s_axis_tlast && s_axis_tkeep == LEAST_KEEP);
  assign in_keep_o     = keep_is_legal ? s_axis_tkeep : BUS_BYTES'(1);

  assign room          = !m_axis_tvalid || m_axis_tready;
  assign out_ready_o   = room && sending_q && !rejected_o && !reject_o;
  assign passes        = out_valid_i && out_ready_o;
  assign cuts          = room && sending_q && rejected_o;

  always_ff @(posedge clk_i) begin
    {ready_q, cause_q} <= {ready_i && !rst_i, cause_i};

    if (rst_i || (room && !passes)) {m_axis_tdata, m_axis_tkeep} <= '0;
    else if (room) {m_axis_tdata, m_axis_tkeep} <= {out_data_i, out_keep_i};

    if (rst_i) begin
      {receiving_q, sending_q, m_axis_tvalid, m_axis_tlast} <= '0;
    end else begin
      if (s_axis_tvalid && s_axis_tready) receiving_q <= !s_axis_tlast;
      if (begin_o) sending_q <= 1'b1;
      else if (cuts || (passes && out_last_i)) sending_q <= 1'b0;
      if (room) begin
        m_axis_tvalid <= cuts || passes;
        m_axis_tlast  <= cuts || (passes && out_last_i);
      end
    end

    if (rst_i || in_valid_o || reject_o || rejected_o) waiting_o <= 1'b0;
    else if (extra_transfer_i) waiting_o <= 1'b1;

    if (rst_i || begin_o) {rejected_o, cause_o} <= '0;
    else if (reject_o) {rejected_o, cause_o} <= {1'b1, cause_q};
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // A rejection is no exception to these: only rst_i is.
  `GF_ASSERT_HANDSHAKE(output_holds, m_axis_tvalid, m_axis_tready,
                       {m_axis_tdata, m_axis_tkeep, m_axis_tlast})
  `GF_ASSERT_IF(output_is_zero_unless_valid, !m_axis_tvalid, {m_axis_tdata, m_axis_tkeep} == '0)
  `GF_ASSERT_IF(only_the_last_beat_is_short, m_axis_tvalid && !m_axis_tlast, &m_axis_tkeep)
  `GF_ASSERT(rejection_has_a_cause, rejected_o == (cause_o != '0))
`endif
endmodule
