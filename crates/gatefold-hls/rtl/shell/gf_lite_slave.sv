// An AXI4-Lite slave that answers every access with OKAY, whatever else happens. It takes one write,
// with its address and data in either order, and one read at a time.
//
// A write is answered two cycles after write_o, so that a read which follows sees its effect.
module gf_lite_slave (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic [11:2] awaddr_i,
    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [31:0] wdata_i,
    input  logic [ 3:0] wstrb_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    output logic        bvalid_o,
    input  logic        bready_i,
    input  logic [11:2] araddr_i,
    input  logic        arvalid_i,
    output logic        arready_o,
    output logic [31:0] rdata_o,
    output logic        rvalid_o,
    input  logic        rready_i,

    output logic        write_o,         // a pulse; the next three stay until the answer
    output logic [11:0] write_offset_o,
    output logic [31:0] write_data_o,
    output logic        write_whole_o,   // it has all four strobes
    output logic [11:0] read_offset_o,
    input  logic [31:0] read_data_i
);
  logic addressed, filled, asked;  // the channel's transfer has come, and is not yet answered
  logic addressed_q, filled_q, asked_q, begun_q, written_q;

  assign addressed = (awvalid_i && awready_o) || (addressed_q && !(bvalid_o && bready_i));
  assign filled    = (wvalid_i && wready_o) || (filled_q && !(bvalid_o && bready_i));
  assign asked     = (arvalid_i && arready_o) || (asked_q && !(rvalid_o && rready_i));
  assign write_o   = addressed_q && filled_q && !begun_q;

  always_ff @(posedge clk_i) begin
    if (awready_o) write_offset_o <= {awaddr_i, 2'd0};
    if (wready_o) {write_data_o, write_whole_o} <= {wdata_i, &wstrb_i};
    if (arready_o) read_offset_o <= {araddr_i, 2'd0};
    if (!rvalid_o) rdata_o <= read_data_i;

    if (rst_i) begin
      {addressed_q, filled_q, asked_q, awready_o, wready_o, arready_o} <= '0;
      {begun_q, written_q, bvalid_o, rvalid_o} <= '0;
    end else begin
      {addressed_q, filled_q, asked_q} <= {addressed, filled, asked};
      {awready_o, wready_o, arready_o} <= ~{addressed, filled, asked};
      begun_q   <= addressed_q && filled_q;
      written_q <= write_o;
      bvalid_o  <= written_q || (bvalid_o && !bready_i);
      rvalid_o  <= asked_q && !(rvalid_o && rready_i);
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(write_address_holds, awvalid_i, awready_o, awaddr_i)
  `GF_ASSERT_HANDSHAKE(write_data_holds, wvalid_i, wready_o, {wdata_i, wstrb_i})
  `GF_ASSERT_HANDSHAKE(read_address_holds, arvalid_i, arready_o, araddr_i)
  `GF_ASSERT_HANDSHAKE(read_data_holds, rvalid_o, rready_i, rdata_o)
  `GF_ASSERT_NEXT(write_response_holds, bvalid_o && !bready_i, bvalid_o)
  `GF_ASSERT_IF(write_response_follows_a_write, bvalid_o, addressed_q && filled_q)
  `GF_ASSERT_IF(read_data_follows_a_read, rvalid_o, asked_q)
`endif
endmodule
