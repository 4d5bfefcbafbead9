// Merges streams into one queue, an item a cycle, serving the inputs that wait in turn.
//
// in_ready_o is high only for the input that is taken, and does not depend on out_ready_i.
module gf_merge #(
    parameter int INPUTS = 3,
    parameter int WIDTH  = 8,  // bits in an item
    parameter int DEPTH  = 4,  // of the gf_fifo at the output
    parameter int SEALED = 0   // whether wipe_i works, as for that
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

  logic [CHOICE_BITS-1:0] choice, served_q;
  logic [WIDTH-1:0] chosen;
  logic offered, room;

  // The first that waits after the one served last, or else the first of all.
  always_comb begin
    choice = '0;
    for (int i = INPUTS - 1; i >= 0; i--) if (in_valid_i[i]) choice = CHOICE_BITS'(i);
    for (int i = INPUTS - 1; i > 0; i--) begin
      if (in_valid_i[i] && CHOICE_BITS'(i) > served_q) choice = CHOICE_BITS'(i);
    end
  end

  gf_select #(
      .INPUTS(INPUTS),
      .WIDTH (WIDTH)
  ) u_select (
      .index_i(choice),
      .items_i(in_data_i),
      .item_o (chosen)
  );

  assign offered    = in_valid_i != '0;
  assign in_ready_o = INPUTS'(offered && room) << choice;

  always_ff @(posedge clk_i) begin
    if (rst_i) served_q <= '0;
    else if (offered && room) served_q <= choice;
  end

  gf_fifo #(
      .WIDTH (WIDTH),
      .DEPTH (DEPTH),
      .SEALED(SEALED)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i(offered),
      .in_ready_o(room),
      .in_data_i (chosen),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .busy_o
  );
endmodule
