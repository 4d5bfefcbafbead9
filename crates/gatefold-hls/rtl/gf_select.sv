// Picks one of several items. It is combinational, and an index past the end picks any item.
//
// As a module of its own it keeps synthesis from copying the logic that computes the index into
// every bit, and from building a shifter where WIDTH is no power of two.
module gf_select #(
    parameter int INPUTS = 3,
    parameter int WIDTH  = 8
) (
    input  logic [(INPUTS > 1 ? $clog2(INPUTS) : 1)-1:0] index_i,
    input  logic [                     INPUTS*WIDTH-1:0] items_i,
    output logic [                            WIDTH-1:0] item_o
);
  if (INPUTS < 1 || WIDTH < 1) begin : g_illegal
    $error("gf_select: INPUTS and WIDTH must be 1 at least");
  end

  logic [INPUTS*WIDTH-1:0] tree;

  // Each bit of the index halves the candidates; the winner ends in the lowest place.
  always_comb begin
    tree = items_i;
    for (int level = 0; level < $clog2(INPUTS); level++) begin
      for (int i = 0; i + (1 << level) < INPUTS; i += 2 << level) begin
        if (index_i[level]) tree[i*WIDTH+:WIDTH] = tree[(i+(1<<level))*WIDTH+:WIDTH];
      end
    end
    item_o = tree[WIDTH-1:0];
  end
endmodule
