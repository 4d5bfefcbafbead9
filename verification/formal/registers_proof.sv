// gf_lite_slave answers each access once and soon, and makes each write once, with its own address
// and data. The master is unconstrained.
module registers_proof #(
    parameter int MOST_CYCLES = 4  // that the slave may take
) (
    input logic        clk_i, rst_i,
    input logic        awvalid_i, wvalid_i, bready_i, arvalid_i, rready_i,
    input logic [11:2] awaddr_i, araddr_i,
    input logic [31:0] wdata_i, read_data_i
);
  logic [31:0] data_q, write_data, rdata;
  logic [11:2] address_q;
  logic [11:0] write_offset;
  logic [4:0] late;
  logic [4:0][$clog2(MOST_CYCLES+1)-1:0] waited_q;
  logic rst, awready, wready, bvalid, arready, rvalid, write;
  logic addressed_q, filled_q, asked_q, written_q, answered_q;

  power_up u_power_up (.clk_i, .rst_i, .rst_o(rst));

  gf_lite_slave u_slave (
      .clk_i, .rst_i(rst), .awaddr_i, .awvalid_i, .awready_o(awready),
      .wdata_i, .wstrb_i('1), .wvalid_i, .wready_o(wready), .bvalid_o(bvalid), .bready_i,
      .araddr_i, .arvalid_i, .arready_o(arready), .rdata_o(rdata), .rvalid_o(rvalid), .rready_i,
      .write_o(write), .write_offset_o(write_offset), .write_data_o(write_data), .write_whole_o(),
      .read_offset_o(), .read_data_i
  );

  steady u_b (.clk_i, .rst_i(rst), .valid_i(bvalid), .ready_i(bready_i), .data_i(1'b0));
  steady #(32) u_r (.clk_i, .rst_i(rst), .valid_i(rvalid), .ready_i(rready_i), .data_i(rdata));

  // For each of the five channels, whether the next move is the slave's.
  assign late = {!addressed_q && !awready, !filled_q && !wready, addressed_q && filled_q && !bvalid,
                 !asked_q && !arready, asked_q && !rvalid};

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 5; i++) waited_q[i] <= late[i] && !rst ? waited_q[i] + 1'b1 : '0;
    if (awvalid_i && awready) {addressed_q, address_q} <= {1'b1, awaddr_i};
    if (wvalid_i && wready) {filled_q, data_q} <= {1'b1, wdata_i};
    if (arvalid_i && arready) asked_q <= 1'b1;
    if (write) written_q <= 1'b1;
    if (rst || (bvalid && bready_i)) {addressed_q, filled_q, written_q, answered_q} <= {3'b0, !rst};
    if (rst || (rvalid && rready_i)) asked_q <= 1'b0;
  end

  for (genvar i = 0; i < 5; i++) begin : g_channel
    always_comb if (!rst) answers_soon : assert (waited_q[i] < MOST_CYCLES);
  end

  always_comb begin
    if (!rst) begin
      one_at_a_time : assert (({addressed_q, filled_q, asked_q} & {awready, wready, arready}) == 0);
      answers_only_once : assert ((!bvalid || written_q) && (!rvalid || asked_q));
      writes_once : assert (!write || (addressed_q && filled_q && !written_q));
      writes_intact : assert (!write || {write_offset, write_data} == {address_q, 2'b0, data_q});
      answers_both_again : cover (answered_q && bvalid && rvalid);
    end
  end
endmodule
