// A queue in LUT RAM that holds DEPTH + 1 items and passes one a cycle.
//
// The output is a register, and in_ready_o depends on no input, so every combinational path
// ends here. An item appears two cycles after it entered.
//
// wipe_i, which only comes during a reset, passes in_data_i through every place in the queue.
module gf_fifo #(
    parameter int WIDTH  = 8,  // bits in an item
    parameter int DEPTH  = 4,  // items in the RAM: a power of two, 2 at least
    parameter int SEALED = 0   // whether wipe_i works
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             wipe_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [WIDTH-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o,
    output logic             busy_o        // it holds an item
);
  if (DEPTH < 2 || (DEPTH & (DEPTH - 1)) != 0) begin : g_illegal
    $error("gf_fifo: DEPTH must be a power of two, 2 at least");
  end

  localparam int ADDRESS_BITS = $clog2(DEPTH);

  (* ram_style = "distributed" *) logic [WIDTH-1:0] items[DEPTH];
  // The pointers' top bits tell a full RAM from an empty one.
  logic [ADDRESS_BITS:0] write_q, read_q;
  logic wipe, stored, push, load;

  assign wipe       = SEALED != 0 && wipe_i;
  assign stored     = write_q != read_q;
  assign in_ready_o = (write_q ^ read_q) != (ADDRESS_BITS + 1)'(DEPTH);
  assign push       = wipe || (in_valid_i && in_ready_o);
  assign load       = wipe || (stored && (!out_valid_o || out_ready_i));
  assign busy_o     = stored || out_valid_o;

  always_ff @(posedge clk_i) begin
    if (push) items[write_q[ADDRESS_BITS-1:0]] <= in_data_i;
    if (load) out_data_o <= items[read_q[ADDRESS_BITS-1:0]];
  end

  always_ff @(posedge clk_i) begin
    if (rst_i && !wipe) begin
      write_q     <= '0;
      read_q      <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (push) write_q <= write_q + 1'b1;
      if (load) read_q <= read_q + 1'b1;
      out_valid_o <= stored || (out_valid_o && !out_ready_i);
    end
  end
endmodule
