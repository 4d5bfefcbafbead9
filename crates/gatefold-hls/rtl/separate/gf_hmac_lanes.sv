// HMAC-SHA256 (RFC 2104) of messages of one length, on lanes that take turns. Its ports are those
// of gf_cmac.
//
// The first lane hashes the two pad blocks before the first message after a reset, so key_i may
// change only with a reset. A message of up to 55 bytes then costs two blocks instead of four.
module gf_hmac_lanes #(
    parameter int BYTES     = 20,  // in a message; with 0, in_data_i is not used
    parameter int UNITS     = 3,   // lanes, each with a SHA-256 core
    parameter int MAC_BYTES = 2    // how many of the MAC's 32 are wanted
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
  if (BYTES < 0 || UNITS < 1 || MAC_BYTES < 1 || MAC_BYTES > 32) begin : g_illegal
    $error("gf_hmac_lanes: BYTES must be 0 at least, UNITS 1 at least, and MAC_BYTES 1 to 32");
  end

  localparam int UNIT_BITS = UNITS > 1 ? $clog2(UNITS) : 1;
  localparam int MAC_BITS = 8 * MAC_BYTES;

  function automatic logic [UNIT_BITS-1:0] after(logic [UNIT_BITS-1:0] lane);
    after = lane == UNIT_BITS'(UNITS - 1) ? '0 : lane + 1'b1;
  endfunction

  logic [255:0] inner_q, outer_q, pad_state;
  logic [MAC_BITS*UNITS-1:0] macs;
  logic [UNITS-1:0] vacant, done;
  logic [UNIT_BITS-1:0] in_lane_q, out_lane_q;
  logic [7:0] pad_data;
  logic [6:0] pad_index_q;
  logic outer_pad_q, keyed_q, pad_valid, pad_ready, pad_hashed;

  assign pad_valid   = in_valid_i && !keyed_q && !pad_index_q[6];
  assign pad_hashed  = pad_index_q[6] && pad_ready;
  assign pad_data    = (pad_index_q[5] ? '0 : key_i[8*pad_index_q[4:0]+:8])
                     ^ (outer_pad_q ? 8'h5c : 8'h36);
  assign in_ready_o  = keyed_q && vacant[in_lane_q];
  assign out_valid_o = done[out_lane_q];

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {inner_q, outer_q, pad_index_q, outer_pad_q, keyed_q, in_lane_q, out_lane_q} <= '0;
    end else begin
      if (pad_valid && pad_ready) pad_index_q <= pad_index_q + 1'b1;
      if (pad_hashed) begin
        {outer_q, inner_q} <= {pad_state, outer_q};
        {keyed_q, outer_pad_q, pad_index_q} <= {outer_pad_q, 1'b1, 7'd0};
      end
      if (in_valid_i && in_ready_o) in_lane_q <= after(in_lane_q);
      if (out_valid_o && out_ready_i) out_lane_q <= after(out_lane_q);
    end
  end

  for (genvar lane = 0; lane < UNITS; lane++) begin : g_lane
    logic [255:0] digest;
    logic core_ready;

    gf_hmac_lane #(
        .BYTES(BYTES)
    ) u_lane (
        .clk_i,
        .rst_i        (rst_i || pad_hashed),
        .pad_valid_i  (lane == 0 && pad_valid),
        .pad_ready_o  (core_ready),
        .pad_data_i   (pad_data),
        .inner_state_i(inner_q),
        .outer_state_i(outer_q),
        .in_valid_i   (in_valid_i && keyed_q && in_lane_q == UNIT_BITS'(lane)),
        .in_ready_o   (vacant[lane]),
        .in_data_i,
        .out_valid_o  (done[lane]),
        .out_ready_i  (out_ready_i && out_lane_q == UNIT_BITS'(lane)),
        .out_digest_o (digest)
    );

    assign macs[MAC_BITS*lane+:MAC_BITS] = digest[MAC_BITS-1:0];

    if (lane == 0) begin : g_pads
      assign {pad_ready, pad_state} = {core_ready, digest};
    end else begin : g_no_pads
      logic unused;
      assign unused = ^{core_ready, digest};
    end
  end

  gf_select #(
      .INPUTS(UNITS),
      .WIDTH (MAC_BITS)
  ) u_mac (
      .index_i(out_lane_q),
      .items_i(macs),
      .item_o (out_mac_o)
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_mac_o)
  `GF_ASSERT(lanes_are_in_range, 32'(in_lane_q) < UNITS && 32'(out_lane_q) < UNITS)
  `GF_ASSERT_IF(no_mac_before_the_key, out_valid_o, keyed_q)
`endif
endmodule
