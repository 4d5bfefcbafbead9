// Checks the four blocks of a task's descriptor, and keeps the names of the streams that it names.
module gf_descriptor #(
    parameter int HAS_TABLE = 1
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic [ 15:0] round_i,       // from the descriptor's own name
    input  logic [  1:0] index_i,       // which block this is
    input  logic [127:0] block_i,
    output logic         sound_o,       // the format allows it
    input  logic         take_i,
    output logic [ 63:0] table_name_o,
    output logic [ 63:0] split_name_o
);
  localparam logic [63:0] MAP_AND_REDUCE = 64'd1;
  localparam logic [15:0] TABLE = 16'd3, SPLIT = 16'd4;

  logic [63:0] low, high;
  logic [31:0] table_q, split_q;
  logic [15:0] round_q;
  logic names_table;

  assign {high, low}  = block_i;
  assign names_table  = HAS_TABLE != 0 ? high[31:0] == {round_i, TABLE} : high == '0;
  assign table_name_o = {table_q, round_q, TABLE};
  assign split_name_o = {split_q, 16'd0, SPLIT};

  always_comb begin
    case (index_i)
      2'd0: sound_o = low == MAP_AND_REDUCE && names_table;
      2'd1: sound_o = low[31:0] == {16'd0, SPLIT} && high == '0;
      2'd2: sound_o = 1'b1;  // the header's origin
      default: sound_o = block_i[127:1] == '0;  // and its `tail`
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {table_q, round_q, split_q} <= '0;
    end else if (take_i) begin
      if (index_i == 2'd0) {table_q, round_q} <= high[63:16];
      if (index_i == 2'd1) split_q <= low[63:32];
    end
  end
endmodule
