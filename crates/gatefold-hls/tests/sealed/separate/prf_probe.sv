// Both PRFs at several lengths of message. Only the chosen one gets messages.
module prf_probe (
    input  logic         clk_i, rst_i, in_valid_i, out_ready_i, hmac_i,
    input  logic [  2:0] length_i,  // an index into LENGTHS
    input  logic [255:0] key_i,
    input  logic [511:0] in_data_i,
    output logic         in_ready_o, out_valid_o,
    output logic [127:0] out_mac_o
);
  localparam int LENGTHS[5] = '{0, 7, 16, 40, 64};

  logic [129:0] outputs[5][2];

  assign {in_ready_o, out_valid_o, out_mac_o} = outputs[length_i][hmac_i];

  for (genvar i = 0; i < 5; i++) begin : g_length
    localparam int BYTES = LENGTHS[i], UNITS = BYTES == 40 ? 3 : 1;
    localparam int BITS = BYTES > 0 ? 8 * BYTES : 8;

    gf_cmac #(.BYTES(BYTES), .UNITS(UNITS), .MAC_BYTES(16)) u_cmac (
        .in_valid_i(in_valid_i && length_i == i && !hmac_i), .in_data_i(in_data_i[BITS-1:0]),
        .in_ready_o(outputs[i][0][129]), .out_valid_o(outputs[i][0][128]),
        .out_mac_o(outputs[i][0][127:0]), .*
    );

    gf_hmac_lanes #(.BYTES(BYTES), .UNITS(UNITS), .MAC_BYTES(16)) u_hmac (
        .in_valid_i(in_valid_i && length_i == i && hmac_i), .in_data_i(in_data_i[BITS-1:0]),
        .in_ready_o(outputs[i][1][129]), .out_valid_o(outputs[i][1][128]),
        .out_mac_o(outputs[i][1][127:0]), .*
    );
  end
endmodule
