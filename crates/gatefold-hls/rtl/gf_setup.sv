// Takes the beats that open a task, and lets the rest pass.
//
// The first REGISTER_BEATS stay in registers_o, the first beat lowest. Then come ENTRIES entries
// for the tables in RAM, of ENTRY_BEATS each, which leave one by one with their number. Nothing
// passes until the last has left. The data bypasses this block; only the handshake goes through.
module gf_setup #(
    parameter int BUS_BITS       = 64,
    parameter int REGISTER_BEATS = 2,
    parameter int ENTRIES        = 3,  // may be 0
    parameter int ENTRY_BEATS    = 2
) (
    input  logic                               clk_i,
    input  logic                               rst_i,
    input  logic                               in_valid_i,
    output logic                               in_ready_o,
    input  logic [               BUS_BITS-1:0] in_data_i,
    output logic                               out_valid_o,
    input  logic                               out_ready_i,
    output logic [BUS_BITS*REGISTER_BEATS-1:0] registers_o,
    output logic                               write_o,
    output logic [                       31:0] number_o,
    output logic [   BUS_BITS*ENTRY_BEATS-1:0] entry_o
);
  if (REGISTER_BEATS < 1 || ENTRIES < 0 || ENTRY_BEATS < 1 || ENTRY_BEATS > 2) begin : g_illegal
    $error("gf_setup: REGISTER_BEATS must be 1 at least, and ENTRY_BEATS 1 or 2");
  end

  localparam int BEATS = REGISTER_BEATS + ENTRIES * ENTRY_BEATS;
  localparam int COUNT_BITS = $clog2(BEATS + 1);

  logic [COUNT_BITS-1:0] taken_q;
  logic in_registers_q, loading_q, second_q, take, open;

  assign take        = loading_q && in_valid_i;
  assign open        = !loading_q && !write_o;
  assign in_ready_o  = loading_q || (open && out_ready_i);
  assign out_valid_o = open && in_valid_i;

  always_ff @(posedge clk_i) begin
    if (take && in_registers_q) begin
      registers_o <= (BUS_BITS * REGISTER_BEATS)'({in_data_i, registers_o} >> BUS_BITS);
    end
    if (take) entry_o <= (BUS_BITS * ENTRY_BEATS)'({in_data_i, entry_o} >> BUS_BITS);
    if (rst_i) begin
      taken_q        <= '0;
      in_registers_q <= 1'b1;
      loading_q      <= 1'b1;
      second_q       <= 1'b0;
      write_o        <= 1'b0;
      number_o       <= '0;
    end else begin
      write_o  <= take && !in_registers_q && (ENTRY_BEATS == 1 || second_q);
      number_o <= number_o + 32'(write_o);
      if (take) begin
        taken_q  <= taken_q + 1'b1;
        second_q <= !in_registers_q && !second_q;
        if (taken_q == COUNT_BITS'(REGISTER_BEATS - 1)) in_registers_q <= 1'b0;
        if (taken_q == COUNT_BITS'(BEATS - 1)) loading_q <= 1'b0;
      end
    end
  end
endmodule
