// Merges streams into one queue, an item a cycle, serving the inputs that wait in turn.
//
// The input to serve is chosen a cycle ahead, so in_ready_o depends on no input.
module gf_merge #(
    parameter int INPUTS = 3,
    parameter int WIDTH  = 8,  // bits in an item
    parameter int DEPTH  = 4,  // of the gf_fifo at the output
    parameter int SEALED = 0   // whether wipe_i works, as for gf_fifo
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    wipe_i,
    input  logic [      INPUTS-1:0] in_valid_i,
    output logic [      INPUTS-1:0] in_ready_o,
    input  logic [INPUTS*WIDTH-1:0] in_data_i,
    output logic                    out_valid_o,
    input  logic                    out_ready_i,
    output logic [       WIDTH-1:0] out_data_o,
    output logic                    busy_o
);
  if (INPUTS < 1) begin : g_illegal
    $error("gf_merge: INPUTS must be 1 at least");
  end

  localparam int CHOICE_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;

  logic [CHOICE_BITS-1:0] choice, turn_q;
  logic [INPUTS-1:0] grants;
  logic [WIDTH-1:0] chosen;
  logic room;

  assign in_ready_o = INPUTS'(room) << turn_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) turn_q <= '0;
    else if (grants != '0) turn_q <= choice;
  end

  gf_arbiter #(
      .INPUTS(INPUTS)
  ) u_arbiter (
      .clk_i,
      .rst_i,
      .enable_i  (room),
      .requests_i(in_valid_i),
      .grants_o  (grants),
      .choice_o  (choice)
  );

  gf_select #(
      .INPUTS(INPUTS),
      .WIDTH (WIDTH)
  ) u_select (
      .index_i(turn_q),
      .items_i(in_data_i),
      .item_o (chosen)
  );

  gf_fifo #(
      .WIDTH (WIDTH),
      .DEPTH (DEPTH),
      .SEALED(SEALED)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i(in_valid_i[turn_q]),
      .in_ready_o(room),
      .in_data_i (chosen),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .busy_o
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_queue asserts the output's handshake.
  `GF_ASSERT(turn_is_in_range, 32'(turn_q) < INPUTS)
  `GF_ASSERT(one_input_at_a_time, $onehot0(in_ready_o))
`endif
endmodule
