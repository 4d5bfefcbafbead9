// A queue in LUT RAM that holds DEPTH + 1 items and passes one a cycle.
//
// The output and in_ready_o are registers, so every combinational path ends here. An item appears
// two cycles after it entered.
//
// With EARLY, in_ready_o promises room in the next cycle: in_valid_i may be high only if in_ready_o
// was high a cycle before, and then the item enters.
//
// wipe_i, which only comes during a reset, passes in_data_i through every place in the queue.
module gf_fifo #(
    parameter int WIDTH  = 8,  // bits in an item
    parameter int DEPTH  = 4,  // items in the RAM: a power of two, 2 at least
    parameter int EARLY  = 0,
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
  localparam int COUNT_BITS = ADDRESS_BITS + 1;
  localparam int FULL = EARLY != 0 ? DEPTH - 1 : DEPTH;

  (* ram_style = "distributed" *) logic [WIDTH-1:0] items[DEPTH];
  logic [ADDRESS_BITS-1:0] write_q, read_q;
  logic [COUNT_BITS-1:0] count_q;  // of the items in the RAM
  logic wipe, stored_q, push, load;

  assign wipe   = SEALED != 0 && wipe_i;
  assign push   = in_valid_i && (EARLY != 0 || in_ready_o);
  assign load   = stored_q && (!out_valid_o || out_ready_i);
  assign busy_o = stored_q || out_valid_o;

  always_ff @(posedge clk_i) begin
    // Writing to a free place does no harm. Thus `push` and `load` need not reach every bit.
    if (!count_q[ADDRESS_BITS]) items[write_q] <= in_data_i;
    if (!out_valid_o || out_ready_i) out_data_o <= items[read_q];
    if (rst_i && !wipe) begin
      write_q <= '0;
      read_q  <= '0;
    end else begin
      if (wipe || push) write_q <= write_q + 1'b1;
      if (wipe || load) read_q <= read_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      count_q     <= '0;
      stored_q    <= 1'b0;
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
    end else begin
      if (push != load) begin
        count_q    <= push ? count_q + 1'b1 : count_q - 1'b1;
        stored_q   <= push || count_q != COUNT_BITS'(1);
        in_ready_o <= push ? in_ready_o && count_q != COUNT_BITS'(FULL - 1)
                           : in_ready_o || count_q == COUNT_BITS'(FULL);
      end
      out_valid_o <= stored_q || (out_valid_o && !out_ready_i);
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_data_o)
  `GF_ASSERT_IF(no_overflow, push, count_q < COUNT_BITS'(DEPTH))
  `GF_ASSERT_IF(no_underflow, load, count_q != '0)
  `GF_ASSERT(count_matches_pointers, write_q == read_q + ADDRESS_BITS'(count_q))
  `GF_ASSERT_NEXT(early_item_waits_for_room, EARLY != 0 && !in_ready_o, !in_valid_i)
  `GF_ASSERT(wipe_comes_only_in_reset, !wipe)
`endif
endmodule
