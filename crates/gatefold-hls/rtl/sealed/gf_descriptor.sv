// Checks the four blocks of a task's descriptor, and keeps the names of the streams that it names.
module gf_descriptor #(
    parameter int HAS_TABLE  = 1,
    parameter int ROLE       = 1,  // 1 combined, 2 mapper, 3 reducer
    parameter int PARTITIONS = 0   // of a mapper
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic [ 15:0] round_i,       // from the descriptor's own name
    input  logic [  1:0] index_i,       // which block this is
    input  logic [127:0] block_i,
    output logic         legal_o,       // the format allows it
    input  logic         take_i,
    output logic [ 63:0] table_name_o,
    output logic [ 63:0] split_name_o,  // or that of a reducer's first input
    output logic [ 15:0] inputs_o       // of a reducer
);
  localparam logic REDUCER = ROLE == 3;
  localparam logic [7:0] RESULT = 8'd5, MOST_PARTS = 8'd16;
  localparam logic [15:0] MOST_INPUTS = 16'd32768;
  localparam logic [15:0] TABLE = 16'd3, SPLIT = 16'd4;

  logic [63:0] low, high;
  logic [31:0] table_q, split_q, series_q;
  logic [15:0] round_q;
  logic names_table, names_split, names_inputs;

  assign {high, low}  = block_i;
  assign names_table  = HAS_TABLE != 0 ? high[31:0] == {round_i, TABLE} : high == '0;
  assign names_split  = low[31:0] == {16'd0, SPLIT} && high == '0;
  assign names_inputs = low[7:0] == RESULT && low[15:8] - 1'b1 < MOST_PARTS
      && high[15:0] - 1'b1 < MOST_INPUTS && high[63:16] == '0;
  assign table_name_o = {table_q, round_q, TABLE};
  assign split_name_o = {split_q, REDUCER ? series_q : {16'd0, SPLIT}};

  always_comb begin
    case (index_i)
      2'd0: legal_o = low == 64'({8'(PARTITIONS), 8'(ROLE)}) && names_table;
      2'd1: legal_o = REDUCER ? names_inputs : names_split;
      2'd2: legal_o = !REDUCER || block_i == '0;  // the header's origin
      default: legal_o = block_i[127:1] == '0 && !(REDUCER && block_i[0]);  // and its `tail`
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {table_q, round_q, split_q, series_q, inputs_o} <= '0;
    end else if (take_i) begin
      if (index_i == 2'd0) {table_q, round_q} <= high[63:16];
      if (index_i == 2'd1) split_q <= low[63:32];
      if (index_i == 2'd1 && REDUCER) {inputs_o, series_q} <= {high[15:0], low[31:0]};
    end
  end
endmodule
