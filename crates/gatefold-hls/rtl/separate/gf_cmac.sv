// AES-256-CMAC (NIST SP 800-38B) of messages of one length. MACs leave in the messages' order.
//
// The units work in lockstep, 15 cycles a block, on as many messages as have gathered. The subkey
// is derived before the first message after a reset, so key_i may change only with a reset. Byte 0
// of the key, a message or a MAC is in bits 7:0.
module gf_cmac #(
    parameter int BYTES     = 20,  // in a message; with 0, in_data_i is not used
    parameter int UNITS     = 3,
    parameter int MAC_BYTES = 2    // how many of the MAC's 16 are wanted
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic [                        255:0] key_i,
    input  logic                                 in_valid_i,
    output logic                                 in_ready_o,
    input  logic [8*(BYTES > 0 ? BYTES : 1)-1:0] in_data_i,
    output logic                                 out_valid_o,
    input  logic                                 out_ready_i,
    output logic [              8*MAC_BYTES-1:0] out_mac_o
);
  if (BYTES < 0 || UNITS < 1 || MAC_BYTES < 1 || MAC_BYTES > 16) begin : g_illegal
    $error("gf_cmac: BYTES must be 0 at least, UNITS 1 at least, and MAC_BYTES 1 to 16");
  end

  localparam int BITS = 8 * (BYTES > 0 ? BYTES : 1);
  localparam int BLOCKS = (BITS + 127) / 128;
  localparam int BLOCK_BITS = BLOCKS > 1 ? $clog2(BLOCKS) : 1;
  localparam int UNIT_BITS = UNITS > 1 ? $clog2(UNITS) : 1;
  localparam int COUNT_BITS = $clog2(UNITS + 1);
  localparam int MAC_BITS = 8 * MAC_BYTES;
  localparam logic WHOLE = BYTES == 16 * BLOCKS;
  localparam logic [127:0] PADDING = WHOLE ? 128'h0 : 128'h80 << 8 * (BYTES % 16);

  // Times x in the standard's field, where byte 0 is the highest.
  function automatic logic [127:0] doubled(logic [127:0] block);
    for (int i = 0; i < 120; i += 8) doubled[i+:8] = {block[i+:7], block[i+15]};
    doubled[127:120] = {block[126:120], 1'b0} ^ (block[7] ? 8'h87 : 8'h00);
  endfunction

  logic [128*UNITS-1:0] blocks, results;
  logic [MAC_BITS*UNITS-1:0] macs;
  logic [127:0] round_key, subkey_q, common, zero_block;
  logic [MAC_BITS-1:0] last_key_q, mac;
  logic [COUNT_BITS-1:0] gathered_q, working_q, leaving_q;
  logic [UNIT_BITS-1:0] unit_q;
  logic [BLOCK_BITS-1:0] block_q;  // the next to be loaded
  logic keyed_q, derived_q, chained, last_block, wanted, idle, due, load, finish, take;

  assign chained     = block_q != '0;
  assign last_block  = block_q == BLOCK_BITS'(BLOCKS - 1);
  assign wanted      = keyed_q ? gathered_q != '0 : in_valid_i && !derived_q;
  assign load        = idle && wanted;
  assign finish      = due && !out_valid_o;
  assign in_ready_o  = keyed_q && !chained && !load && gathered_q != COUNT_BITS'(UNITS);
  assign take        = in_valid_i && in_ready_o;
  assign out_valid_o = leaving_q != '0;
  assign out_mac_o   = mac ^ last_key_q;

  // A unit's result lacks the last round key, which the schedule holds until the next load.
  assign zero_block  = results[127:0] ^ round_key;
  assign common      = key_i[127:0] ^ (chained ? round_key : '0)
                                    ^ (keyed_q && last_block ? subkey_q ^ PADDING : '0);

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {keyed_q, derived_q, block_q, unit_q} <= '0;
      {gathered_q, working_q, leaving_q, subkey_q, last_key_q} <= '0;
    end else begin
      if (take) gathered_q <= gathered_q + 1'b1;
      if (load) begin
        working_q <= last_block ? gathered_q : '0;
        if (last_block) {block_q, gathered_q} <= '0;
        else if (keyed_q) block_q <= block_q + 1'b1;
      end

      if (finish) begin
        unit_q <= '0;
        {derived_q, leaving_q, last_key_q} <= {1'b1, working_q, round_key[MAC_BITS-1:0]};
      end else if (out_valid_o && out_ready_i) begin
        {leaving_q, unit_q} <= {leaving_q - 1'b1, unit_q + 1'b1};
      end

      if (derived_q && !keyed_q) begin
        keyed_q  <= 1'b1;
        subkey_q <= WHOLE ? doubled(zero_block) : doubled(doubled(zero_block));
      end
    end
  end

  gf_aes_batch #(
      .UNITS(UNITS)
  ) u_batch (
      .clk_i,
      .rst_i,
      .idle_o     (idle),
      .load_i     (load),
      .key_i,
      .blocks_i   (blocks),
      .due_o      (due),
      .finish_i   (finish),
      .round_key_o(round_key),
      .results_o  (results)
  );

  for (genvar unit = 0; unit < UNITS; unit++) begin : g_unit
    // After a reset it is the block of zeros from which the subkey comes.
    logic [BITS-1:0] message_q;
    logic [127:0] block;

    always_ff @(posedge clk_i) begin
      if (rst_i || BYTES == 0) message_q <= BITS'(0);
      else if (take && gathered_q == COUNT_BITS'(unit)) message_q <= in_data_i;
    end

    gf_select #(
        .INPUTS(BLOCKS),
        .WIDTH (128)
    ) u_block (
        .index_i(block_q),
        .items_i((128 * BLOCKS)'(message_q)),
        .item_o (block)
    );

    assign blocks[128*unit+:128] =
        block ^ common ^ (BLOCKS > 1 && chained ? results[128*unit+:128] : '0);
    assign macs[MAC_BITS*unit+:MAC_BITS] = results[128*unit+:MAC_BITS];
  end

  gf_select #(
      .INPUTS(UNITS),
      .WIDTH (MAC_BITS)
  ) u_mac (
      .index_i(unit_q),
      .items_i(macs),
      .item_o (mac)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_mac_o)
  `GF_ASSERT_IF(no_overflow, take, 32'(gathered_q) < UNITS)
  `GF_ASSERT_IF(unit_is_in_range, out_valid_o, 32'(unit_q) + 32'(leaving_q) <= UNITS)
`endif
endmodule
