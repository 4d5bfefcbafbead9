// Takes the worker through a task, and on to the next without a reset.
//
//   CLEAR    after reset, the banks empty themselves
//   READY    the input is open
//   RUN      from a task's first beat to its last
//   DRAIN    the input is closed, and what is under way reaches the banks
//   FLUSH    the banks send out what they hold
//   REPORT   the registers go out as the trailer, one in two cycles at most
//   RESTART  counters, offsets and flags return to zero
module gf_control #(
    parameter int BUS_BYTES = 8,
    parameter int REGISTERS = 4
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    output logic                    open_o,            // beats may enter
    input  logic                    beat_i,            // one does
    input  logic [   BUS_BYTES-1:0] keep_i,
    input  logic                    last_i,
    output logic                    gap_o,             // a null byte came before the task's end
    input  logic                    busy_i,            // some block before the packer has work
    output logic                    flush_o,           // a pulse that starts the banks' sweep
    output logic                    restart_o,         // resets what counts within a task
    output logic                    running_o,         // RUN
    output logic                    finishing_o,       // DRAIN or FLUSH
    output logic                    idle_o,            // READY
    input  logic [48*REGISTERS-1:0] registers_i,
    output logic                    register_valid_o,
    input  logic                    register_ready_i,
    output logic [             7:0] register_index_o,
    output logic [            47:0] register_value_o,
    output logic                    register_last_o,
    input  logic [             7:0] read_index_i,
    output logic [            47:0] read_value_o       // a cycle later; 0 past the last register
);
  if (BUS_BYTES < 1 || REGISTERS < 2 || REGISTERS > 255) begin : g_illegal
    $error("gf_control: BUS_BYTES must be 1 at least, and REGISTERS 2 to 255");
  end

  localparam int INDEX_BITS = $clog2(REGISTERS);

  typedef enum logic [2:0] {
    CLEAR,
    READY,
    RUN,
    DRAIN,
    FLUSH,
    REPORT,
    RESTART
  } state_e;

  state_e state_q;
  logic [INDEX_BITS-1:0] index_q;
  logic [47:0] register_value, read_value;
  logic quiet_q, keep_is_legal, reported;

  assign idle_o           = state_q == READY;
  assign running_o        = state_q == RUN;
  assign open_o           = idle_o || running_o;
  assign finishing_o      = state_q == DRAIN || state_q == FLUSH;
  assign flush_o          = state_q == DRAIN && quiet_q;
  assign restart_o        = rst_i || state_q == RESTART;
  assign register_index_o = 8'(index_q);
  assign register_last_o  = index_q == INDEX_BITS'(REGISTERS - 1);
  assign reported         = register_valid_o && register_ready_i;
  assign keep_is_legal        = last_i ? (keep_i >> 1 & ~keep_i) == '0 : &keep_i;

  always_ff @(posedge clk_i) begin
    // Work that starts in this cycle shows in busy_i only in the next.
    quiet_q <= !(rst_i || busy_i || open_o || flush_o);
    if (rst_i) begin
      state_q <= CLEAR;
    end else begin
      case (state_q)
        CLEAR:      if (quiet_q) state_q <= READY;
        READY, RUN: if (beat_i) state_q <= last_i ? DRAIN : RUN;
        DRAIN:      if (quiet_q) state_q <= FLUSH;
        FLUSH:      if (quiet_q) state_q <= REPORT;
        REPORT:     if (reported && register_last_o) state_q <= RESTART;
        default:    state_q <= READY;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    register_valid_o <= !rst_i && state_q == REPORT && !reported;
    register_value_o <= register_value;
    read_value_o     <= read_index_i < 8'(REGISTERS) ? read_value : '0;
    if (restart_o) begin
      index_q <= '0;
      gap_o   <= 1'b0;
    end else begin
      if (reported) index_q <= index_q + 1'b1;
      if (beat_i && !keep_is_legal) gap_o <= 1'b1;
    end
  end

  gf_select #(
      .INPUTS(REGISTERS),
      .WIDTH (48)
  ) u_trailer (
      .index_i(index_q),
      .items_i(registers_i),
      .item_o (register_value)
  );

  gf_select #(
      .INPUTS(REGISTERS),
      .WIDTH (48)
  ) u_read (
      .index_i(read_index_i[INDEX_BITS-1:0]),
      .items_i(registers_i),
      .item_o (read_value)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(register_holds, register_valid_o, register_ready_i,
                       {register_index_o, register_value_o, register_last_o})
  `GF_ASSERT_IF(beats_enter_only_while_open, beat_i, open_o)
  `GF_ASSERT_IF(index_is_in_range, register_valid_o, 32'(index_q) < REGISTERS)
  `GF_ASSERT_IF(no_work_is_left_at_the_trailer, state_q == REPORT, !busy_i)
`endif
endmodule
