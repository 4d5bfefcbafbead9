// One block on its way through AES, a round a cycle. gf_aes_counter says which round it is.
//
// The last round has no MixColumns, and ends in a register of its own, so that the next block can
// enter in the same cycle. Its round key is left for the reader of result_o to add.
module gf_aes_unit (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         load_i,       // take block_i
    input  logic [127:0] block_i,      // with the first round key added
    input  logic         mix_i,        // do one of rounds 1 to 13
    input  logic [127:0] round_key_i,
    input  logic         finish_i,     // do round 14
    output logic [127:0] result_o
);
  logic [127:0] state_q, shifted;

  // Byte i is in row i % 4, and ShiftRows fetches it from as many columns on.
  for (genvar i = 0; i < 16; i++) begin : g_byte
    gf_aes_sbox u_sbox (
        .byte_i(state_q[8*((i+4*(i%4))%16)+:8]),
        .byte_o(shifted[8*i+:8])
    );
  end

  function automatic logic [31:0] mixed(logic [31:0] column);
    logic [31:0] next, pairs, carries, doubled;
    next    = {column[7:0], column[31:8]};
    pairs   = column ^ next;
    carries = pairs >> 7 & 32'h01010101;
    doubled = (pairs << 1 & 32'hfefefefe) ^ carries ^ carries << 1 ^ carries << 3 ^ carries << 4;
    mixed   = doubled ^ next ^ {pairs[15:0], pairs[31:16]};
  endfunction

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q  <= '0;
      result_o <= '0;
    end else begin
      if (mix_i) begin
        for (int i = 0; i < 128; i += 32) begin
          state_q[i+:32] <= mixed(shifted[i+:32]) ^ round_key_i[i+:32];
        end
      end else if (load_i) begin
        state_q <= block_i;
      end
      if (finish_i) result_o <= shifted;
    end
  end
endmodule
