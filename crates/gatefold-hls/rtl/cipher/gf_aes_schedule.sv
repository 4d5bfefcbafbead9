// AES-256's round keys from 1 to 14, each made from the two before it as it is needed.
module gf_aes_schedule (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         load_i,      // go to round 1 of key_i
    input  logic [255:0] key_i,
    input  logic         step_i,      // go on from round_i to the next
    input  logic [  3:0] round_i,
    output logic [127:0] round_key_o
);
  logic [127:0] before_q;
  logic [31:0] substituted, seed;

  for (genvar i = 0; i < 32; i += 8) begin : g_byte
    gf_aes_sbox u_sbox (
        .byte_i(round_key_o[96+i+:8]),
        .byte_o(substituted[i+:8])
    );
  end

  assign seed = round_i[0] ? {substituted[7:0], substituted[31:8]} ^ 32'd1 << round_i[3:1]
                           : substituted;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      before_q    <= '0;
      round_key_o <= '0;
    end else if (step_i) begin
      before_q    <= round_key_o;
      round_key_o <= before_q ^ before_q << 32 ^ before_q << 64 ^ before_q << 96 ^ {4{seed}};
    end else if (load_i) begin
      before_q    <= key_i[127:0];
      round_key_o <= key_i[255:128];
    end
  end
endmodule
