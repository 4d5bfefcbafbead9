// Bridges a Zynq's general-purpose AXI3 master to an AXI4-Lite slave of 4 KB.
//
// It serves one read burst and one write burst at a time, a beat at a time, and answers with the
// burst's ID. Each beat of a read carries the slave's response, and a write gets the worst response
// of its beats. A burst that AXI forbids gets SLVERR, with the right number of beats, and never
// reaches the slave. An exclusive access is served as a normal one, and its OKAY says so.
//
// No output depends on an input of the same cycle, as the processor's ports use up much of one.
module gf_axi3_to_lite (
    input  logic        clk_i,
    input  logic        rst_i,

    input  logic [11:0] s_axi_awid,
    input  logic [11:0] s_axi_awaddr,
    input  logic [ 3:0] s_axi_awlen,
    input  logic [ 1:0] s_axi_awsize,
    input  logic [ 1:0] s_axi_awburst,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [11:0] s_axi_bid,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [11:0] s_axi_arid,
    input  logic [11:0] s_axi_araddr,
    input  logic [ 3:0] s_axi_arlen,
    input  logic [ 1:0] s_axi_arsize,
    input  logic [ 1:0] s_axi_arburst,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [11:0] s_axi_rid,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rlast,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    output logic [11:0] m_axi_awaddr,
    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [31:0] m_axi_wdata,
    output logic [ 3:0] m_axi_wstrb,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    input  logic [ 1:0] m_axi_bresp,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready,
    output logic [11:0] m_axi_araddr,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    input  logic [31:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready
);
  localparam logic [1:0] OKAY = 2'd0, SLVERR = 2'd2;

  // A write's beat is taken from the master, offered to the slave, and answered by it.
  logic writing, write_last, write_illegal, write_idle, beat_taken, beat_written;

  gf_axi3_burst u_write (
      .clk_i,
      .rst_i,
      .id_i(s_axi_awid),
      .addr_i(s_axi_awaddr),
      .len_i(s_axi_awlen),
      .size_i(s_axi_awsize),
      .burst_i(s_axi_awburst),
      .valid_i(s_axi_awvalid),
      .ready_o(s_axi_awready),
      .active_o(writing),
      .id_o(s_axi_bid),
      .addr_o(m_axi_awaddr),
      .last_o(write_last),
      .illegal_o(write_illegal),
      .step_i(beat_written && !write_last),
      .done_i(s_axi_bvalid && s_axi_bready)
  );

  assign write_idle   = writing && !s_axi_wready && !m_axi_bready && !s_axi_bvalid;
  assign beat_taken   = s_axi_wvalid && s_axi_wready;
  assign beat_written = write_illegal ? beat_taken : m_axi_bvalid && m_axi_bready;

  always_ff @(posedge clk_i) begin
    if (s_axi_wready) {m_axi_wdata, m_axi_wstrb} <= {s_axi_wdata, s_axi_wstrb};
    // DECERR has both of its bits set, so OR gives the worst response.
    if (!writing) s_axi_bresp <= OKAY;
    else if (beat_written) s_axi_bresp <= s_axi_bresp | (write_illegal ? SLVERR : m_axi_bresp);

    if (rst_i) begin
      {s_axi_wready, m_axi_awvalid, m_axi_wvalid, m_axi_bready, s_axi_bvalid} <= '0;
    end else begin
      s_axi_wready  <= write_idle || (s_axi_wready && !s_axi_wvalid);
      m_axi_awvalid <= (beat_taken && !write_illegal) || (m_axi_awvalid && !m_axi_awready);
      m_axi_wvalid  <= (beat_taken && !write_illegal) || (m_axi_wvalid && !m_axi_wready);
      m_axi_bready  <= (beat_taken && !write_illegal) || (m_axi_bready && !m_axi_bvalid);
      s_axi_bvalid  <= (beat_written && write_last) || (s_axi_bvalid && !s_axi_bready);
    end
  end

  // A read's beat is asked of the slave, answered by it, and given to the master.
  logic reading, read_illegal, read_idle, beat_answered, beat_given;

  gf_axi3_burst u_read (
      .clk_i,
      .rst_i,
      .id_i(s_axi_arid),
      .addr_i(s_axi_araddr),
      .len_i(s_axi_arlen),
      .size_i(s_axi_arsize),
      .burst_i(s_axi_arburst),
      .valid_i(s_axi_arvalid),
      .ready_o(s_axi_arready),
      .active_o(reading),
      .id_o(s_axi_rid),
      .addr_o(m_axi_araddr),
      .last_o(s_axi_rlast),
      .illegal_o(read_illegal),
      .step_i(beat_given && !s_axi_rlast),
      .done_i(beat_given && s_axi_rlast)
  );

  assign read_idle     = reading && !m_axi_rready && !s_axi_rvalid;
  assign beat_answered = read_illegal ? read_idle : m_axi_rvalid && m_axi_rready;
  assign beat_given    = s_axi_rvalid && s_axi_rready;

  always_ff @(posedge clk_i) begin
    if (!s_axi_rvalid) {s_axi_rdata, s_axi_rresp} <= read_illegal ? {32'd0, SLVERR} : {m_axi_rdata, m_axi_rresp};

    if (rst_i) begin
      {m_axi_arvalid, m_axi_rready, s_axi_rvalid} <= '0;
    end else begin
      m_axi_arvalid <= (read_idle && !read_illegal) || (m_axi_arvalid && !m_axi_arready);
      m_axi_rready  <= (read_idle && !read_illegal) || (m_axi_rready && !m_axi_rvalid);
      s_axi_rvalid  <= beat_answered || (s_axi_rvalid && !s_axi_rready);
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(write_response_holds, s_axi_bvalid, s_axi_bready, {s_axi_bid, s_axi_bresp})
  `GF_ASSERT_HANDSHAKE(read_beat_holds, s_axi_rvalid, s_axi_rready, {s_axi_rid, s_axi_rdata, s_axi_rresp, s_axi_rlast})
  `GF_ASSERT_HANDSHAKE(write_address_holds, m_axi_awvalid, m_axi_awready, m_axi_awaddr)
  `GF_ASSERT_HANDSHAKE(write_data_holds, m_axi_wvalid, m_axi_wready, {m_axi_wdata, m_axi_wstrb})
  `GF_ASSERT_HANDSHAKE(read_address_holds, m_axi_arvalid, m_axi_arready, m_axi_araddr)
  `GF_ASSERT(a_write_is_in_one_phase, $onehot0({s_axi_wready, m_axi_bready, s_axi_bvalid}))
  `GF_ASSERT(a_read_is_in_one_phase, !(m_axi_rready && s_axi_rvalid))
  `GF_ASSERT(only_a_burst_is_answered, (writing || !s_axi_bvalid) && (reading || !s_axi_rvalid))
  `GF_ASSERT_IF(no_illegal_write_reaches_the_slave, m_axi_awvalid, !write_illegal)
  `GF_ASSERT_IF(no_illegal_read_reaches_the_slave, m_axi_arvalid, !read_illegal)
`endif
endmodule
