// Widens a block's keep bits into a mask of its bytes. It is only wires.
module gf_byte_mask (
    input  logic [ 15:0] keep_i,
    output logic [127:0] mask_o
);
  for (genvar i = 0; i < 16; i++) begin : g_byte
    assign mask_o[8*i+:8] = {8{keep_i[i]}};
  end
endmodule
