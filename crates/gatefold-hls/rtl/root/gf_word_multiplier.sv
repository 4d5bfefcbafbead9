// x * y + addend on words of 64 bits, in twelve DSPs of 16 by 24 bits.
//
// The result follows x and y by three cycles of enable_i, and the addend by one.
module gf_word_multiplier (
    input  logic         clk_i,
    input  logic         enable_i,
    input  logic [ 63:0] x_i,
    input  logic [ 63:0] y_i,
    input  logic [ 63:0] addend_i,
    output logic [127:0] result_o
);
  for (genvar half = 0; half < 2; half++) begin : g_x
    for (genvar third = 0; third < 3; third++) begin : g_y
      localparam int BITS = third < 2 ? 24 : 16;

      logic [BITS+15:0] low_q, high_q;
      logic [BITS+31:0] part_q;

      always_ff @(posedge clk_i) begin
        if (enable_i) begin
          part_q <= {16'b0, low_q} + {high_q, 16'b0};
          low_q  <= x_i[32*half+:16] * y_i[24*third+:BITS];
          high_q <= x_i[32*half+16+:16] * y_i[24*third+:BITS];
        end
      end
    end
  end

  // Parts that do not overlap share a term.
  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      result_o <= {16'b0, g_x[1].g_y[1].part_q, g_x[0].g_y[0].part_q} +
          {g_x[1].g_y[2].part_q, g_x[0].g_y[1].part_q, 24'b0} +
          {40'b0, g_x[1].g_y[0].part_q, 32'b0} + {32'b0, g_x[0].g_y[2].part_q, 48'b0} +
          {64'b0, addend_i};
    end
  end
endmodule
