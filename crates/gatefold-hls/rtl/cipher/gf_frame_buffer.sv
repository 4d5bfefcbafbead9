// A queue in block RAM for two frames' blocks, which holds them back until they are released.
//
// An item leaves through a register behind the RAM's own, whose output is slow.
// For 512 cycles after a reset it writes zeros over its RAM, and is busy.
module gf_frame_buffer #(
    parameter int WIDTH = 128  // up to 144 bits take two block RAMs
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [WIDTH-1:0] in_data_i,
    input  logic             release_i,    // all that entered before this cycle may leave
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o,   // zero while not valid
    output logic             busy_o
);
  localparam int ADDRESS_BITS = 9;
  localparam logic [ADDRESS_BITS:0] DEPTH = 1 << ADDRESS_BITS;

  // No item is read in the cycle in which it is written.
  (* no_rw_check *) logic [WIDTH-1:0] items[1<<ADDRESS_BITS];
  // The pointers' top bits tell a full RAM from an empty one.
  logic [ADDRESS_BITS:0] write_q, released_q, read_q;
  logic [WIDTH-1:0] fetched_q;
  logic wiping_q, fetched_valid_q, write, stored, advance;

  assign write   = wiping_q || (in_valid_i && in_ready_o);
  assign stored  = released_q != read_q;
  assign advance = !out_valid_o || out_ready_i;

  always_ff @(posedge clk_i) begin
    if (write) items[write_q[ADDRESS_BITS-1:0]] <= wiping_q ? '0 : in_data_i;
    if (rst_i || (advance && !stored)) fetched_q <= '0;
    else if (advance) fetched_q <= items[read_q[ADDRESS_BITS-1:0]];
    if (rst_i) out_data_o <= '0;
    else if (advance) out_data_o <= fetched_q;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      // The wipe ends where the other pointers wait.
      wiping_q        <= 1'b1;
      write_q         <= '0;
      released_q      <= DEPTH;
      read_q          <= DEPTH;
      in_ready_o      <= 1'b0;
      fetched_valid_q <= 1'b0;
      out_valid_o     <= 1'b0;
      busy_o          <= 1'b1;
    end else begin
      // The whole cipher waits on this, so it is registered, and must allow for this cycle's item.
      in_ready_o <= !wiping_q && write_q - read_q < DEPTH - 1'b1;
      busy_o <= write || write_q != read_q || fetched_valid_q || !advance;
      if (write_q == DEPTH - 1'b1) wiping_q <= 1'b0;
      if (write) write_q <= write_q + 1'b1;
      if (release_i && !wiping_q) released_q <= write_q;
      if (advance && stored) read_q <= read_q + 1'b1;
      if (advance) {out_valid_o, fetched_valid_q} <= {fetched_valid_q, stored};
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_data_o)
  `GF_ASSERT_IF(output_is_zero_unless_valid, !out_valid_o, out_data_o == '0)
  // The wipe moves write_q alone, so the pointers mean nothing until it ends.
  `GF_ASSERT_IF(no_overflow, !wiping_q, write_q - read_q <= DEPTH)
  `GF_ASSERT_IF(only_written_items_are_released, !wiping_q, released_q - read_q <= write_q - read_q)
`endif
endmodule
