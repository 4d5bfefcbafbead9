// gf_axi3_to_lite with the widths of AXI4, which the bus models check. The values mean the same.
module bridge_bench;
  logic clk_i, rst_i;
  logic [11:0] s_axi_awid, s_axi_awaddr, s_axi_bid, s_axi_arid, s_axi_araddr, s_axi_rid;
  logic [11:0] m_axi_awaddr, m_axi_araddr;
  logic [31:0] s_axi_wdata, s_axi_rdata, m_axi_wdata, m_axi_rdata;
  logic [7:0] s_axi_awlen, s_axi_arlen;
  logic [3:0] s_axi_wstrb, m_axi_wstrb;
  logic [2:0] s_axi_awsize, s_axi_arsize;
  logic [1:0] s_axi_awburst, s_axi_arburst, s_axi_bresp, s_axi_rresp, m_axi_bresp, m_axi_rresp;
  logic s_axi_awvalid, s_axi_awready, s_axi_wvalid, s_axi_wready, s_axi_wlast, s_axi_bvalid, s_axi_bready;
  logic s_axi_arvalid, s_axi_arready, s_axi_rvalid, s_axi_rready, s_axi_rlast;
  logic m_axi_awvalid, m_axi_awready, m_axi_wvalid, m_axi_wready, m_axi_bvalid, m_axi_bready;
  logic m_axi_arvalid, m_axi_arready, m_axi_rvalid, m_axi_rready;

  gf_axi3_to_lite u_bridge (
      .s_axi_awlen (s_axi_awlen[3:0]),
      .s_axi_arlen (s_axi_arlen[3:0]),
      .s_axi_awsize(s_axi_awsize[1:0]),
      .s_axi_arsize(s_axi_arsize[1:0]),
      .*
  );
endmodule
