// Multiplies two polynomials over GF(2). It is combinational.
//
// A wide product is made of three of half the width, by Karatsuba's method, which saves about a
// quarter of the LUTs at 64 bits.
module gf_carryless #(
    parameter int WIDTH = 8
) (
    input  logic               wanted_i,  // if 0, the product is undefined, which simulates faster
    input  logic [  WIDTH-1:0] a_i,
    input  logic [  WIDTH-1:0] b_i,
    output logic [2*WIDTH-1:0] product_o
);
  localparam int WIDEST_DIRECT = 16;
  localparam int HALF = (WIDTH + 1) / 2;

  if (WIDTH <= WIDEST_DIRECT) begin : g_direct
    // The rows are added as a tree, since synthesis does not balance a chain of XORs.
    for (genvar node = 1; node < 2 * WIDTH; node++) begin : g_node
      logic [2*WIDTH-1:0] sum;

      if (node < WIDTH) begin : g_branch
        assign sum = g_node[2*node].sum ^ g_node[2*node+1].sum;
      end else begin : g_row
        assign sum = (2 * WIDTH)'({WIDTH{b_i[node-WIDTH]}} & a_i) << node - WIDTH;
      end
    end

    always_comb begin
      product_o = 'x;
      if (wanted_i) product_o = g_node[1].sum;
    end
  end else begin : g_halves
    logic [HALF-1:0] a_low, a_high, b_low, b_high;
    logic [2*HALF-1:0] low, high, both;

    assign {a_high, a_low} = (2 * HALF)'(a_i);
    assign {b_high, b_low} = (2 * HALF)'(b_i);
    assign product_o = (2 * WIDTH)'({high, low} ^ (4 * HALF)'({both ^ high ^ low}) << HALF);

    gf_carryless #(
        .WIDTH(HALF)
    ) u_low (
        .wanted_i,
        .a_i      (a_low),
        .b_i      (b_low),
        .product_o(low)
    );

    gf_carryless #(
        .WIDTH(HALF)
    ) u_high (
        .wanted_i,
        .a_i      (a_high),
        .b_i      (b_high),
        .product_o(high)
    );

    gf_carryless #(
        .WIDTH(HALF)
    ) u_both (
        .wanted_i,
        .a_i      (a_low ^ a_high),
        .b_i      (b_low ^ b_high),
        .product_o(both)
    );
  end
endmodule
