// One AXI3 port's reads. It joins PORTS words of 64 bits into a beat of the stream, and holds that
// until its turn, which comes every PORTS cycles. So it never has to refuse a word.
module gf_dma_read_port #(
    parameter int PORTS = 2  // 1, 2 or 4
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       ask_i,      // only while arvalid_o is low
    input  logic [               31:7] address_i,
    input  logic [                3:0] length_i,   // words less one, of whole beats
    output logic                       arvalid_o,
    input  logic                       arready_i,
    output logic [               31:0] araddr_o,
    output logic [                3:0] arlen_o,
    input  logic                       rvalid_i,
    input  logic [               63:0] rdata_i,
    input  logic                       rlast_i,
    input  logic                       turn_i,
    output logic                       valid_o,    // a beat leaves in this turn
    output logic [       64*PORTS-1:0] data_o,
    output logic [8-2*$clog2(PORTS):0] place_o,    // the burst's number on this port, above the beat's
    output logic                       ends_o      // with valid_o: it completes its burst
);
  localparam int PORT_BITS = $clog2(PORTS);

  logic [64*PORTS-1:0] words_q;
  logic [1:0] count_q;
  logic [4:PORT_BITS] round_q;
  logic [3:PORT_BITS] beat_q;
  logic joined_q, last_q, held_q;

  assign valid_o = held_q && turn_i;
  assign place_o = {round_q, beat_q};

  always_ff @(posedge clk_i) begin
    if (ask_i) {araddr_o, arlen_o} <= {address_i, 7'd0, length_i};
    if (rvalid_i) {words_q, last_q} <= {(64 * PORTS)'({rdata_i, words_q} >> 64), rlast_i};
    if (joined_q) {data_o, ends_o} <= {words_q, last_q};

    if (rst_i || (valid_o && ends_o)) beat_q <= '0;
    else if (valid_o) beat_q <= beat_q + 1'b1;

    if (rst_i) begin
      {arvalid_o, count_q, joined_q, held_q, round_q} <= '0;
    end else begin
      arvalid_o <= ask_i || (arvalid_o && !arready_i);
      if (rvalid_i) count_q <= (count_q + 1'b1) & 2'(PORTS - 1);
      joined_q <= rvalid_i && count_q == 2'(PORTS - 1);
      held_q   <= joined_q || (held_q && !turn_i);
      if (valid_o && ends_o) round_q <= round_q + 1'b1;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(read_address_holds, arvalid_o, arready_i, {araddr_o, arlen_o})
  `GF_ASSERT_AXI_BURST(burst_stays_in_its_page, arvalid_o, araddr_o, arlen_o)
  `GF_ASSERT_IF(one_request_at_a_time, ask_i, !arvalid_o)
  `GF_ASSERT_IF(burst_is_whole_beats, rvalid_i && rlast_i, count_q == 2'(PORTS - 1))
  `GF_ASSERT_IF(no_beat_is_overwritten, joined_q && held_q, turn_i)
`endif
endmodule
