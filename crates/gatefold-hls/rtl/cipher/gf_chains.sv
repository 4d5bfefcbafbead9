// For each stream that a sealer interleaves, its next frame's index and the tag that this binds.
//
// A reset, or a pulse on restart_i, writes index 0 and tag_i for one stream after another.
module gf_chains #(
    parameter int PARTS = 3  // 2 to 17
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         restart_i,
    output logic         busy_o,
    input  logic         write_i,
    input  logic [  4:0] write_part_i,
    input  logic [ 23:0] index_i,
    input  logic [127:0] tag_i,
    input  logic [  4:0] read_part_i,
    output logic [ 23:0] index_o,
    output logic [127:0] tag_o
);
  if (PARTS < 2 || PARTS > 17) begin : g_illegal
    $error("gf_chains: PARTS must be 2 to 17");
  end

  localparam int PART_BITS = $clog2(PARTS);

  (* ram_style = "distributed" *) logic [151:0] chains[PARTS];
  logic [4:0] left_q, written;
  logic unused_parts;

  assign busy_o           = left_q != '0;
  assign written          = busy_o ? left_q - 1'b1 : write_part_i;
  assign {index_o, tag_o} = chains[read_part_i[PART_BITS-1:0]];
  assign unused_parts     = ^{written, read_part_i};

  always_ff @(posedge clk_i) begin
    if (busy_o || write_i) chains[written[PART_BITS-1:0]] <= {busy_o ? 24'd0 : index_i, tag_i};
    if (rst_i || restart_i) left_q <= 5'(PARTS);
    else if (busy_o) left_q <= left_q - 1'b1;
  end
endmodule
