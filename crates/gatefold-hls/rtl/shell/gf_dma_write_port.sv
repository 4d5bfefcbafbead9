// One AXI3 port's writes. It fetches a burst's beats from the writer's RAM, and sends each as PORTS
// words of 64 bits. The next burst can be announced meanwhile. WVALID does not wait for AWREADY.
module gf_dma_write_port #(
    parameter int PORTS = 2  // 1, 2 or 4
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    output logic                       free_o,
    input  logic                       start_i,    // a burst, only with free_o
    input  logic [               31:7] address_i,
    input  logic [                3:0] length_i,   // words less one, of whole beats
    output logic                       wants_o,    // a beat from the RAM
    output logic [8-2*$clog2(PORTS):0] place_o,    // the burst's number on this port, above the beat's
    output logic                       ends_o,     // that beat is the burst's last
    input  logic                       fetch_i,    // it is being read
    output logic                       room_o,
    input  logic                       valid_i,    // it comes, and is taken with room_o
    input  logic [       64*PORTS-1:0] data_i,
    input  logic                       ends_i,
    output logic                       awvalid_o,
    input  logic                       awready_i,
    output logic [               31:0] awaddr_o,
    output logic [                3:0] awlen_o,
    output logic                       wvalid_o,
    input  logic                       wready_i,
    output logic [               63:0] wdata_o,
    output logic                       wlast_o
);
  localparam int PORT_BITS = $clog2(PORTS), WORD_BITS = PORTS > 1 ? PORT_BITS : 1;

  logic [4:PORT_BITS] round_q;
  logic [3:PORT_BITS] beat_q, top_q;
  logic announced_q, follows;

  assign free_o  = !awvalid_o && !announced_q;
  assign place_o = {round_q, beat_q};
  assign ends_o  = beat_q == top_q;
  assign follows = !wants_o || (fetch_i && ends_o);

  always_ff @(posedge clk_i) begin
    if (start_i) {awaddr_o, awlen_o} <= {address_i, 7'd0, length_i};
    if (follows) {top_q, beat_q} <= {awlen_o[3:PORT_BITS], (4 - PORT_BITS)'(0)};
    else if (fetch_i) beat_q <= beat_q + 1'b1;

    if (rst_i) begin
      {awvalid_o, announced_q, wants_o, round_q} <= '0;
    end else begin
      awvalid_o   <= start_i || (awvalid_o && !awready_i);
      announced_q <= start_i || (announced_q && !follows);
      if (follows) wants_o <= announced_q;
      if (fetch_i && ends_o) round_q <= round_q + 1'b1;
    end
  end

  // One beat waits while another is sent, since the RAM serves this port only every PORTS cycles.
  logic [64*PORTS-1:0] next_q, current_q;
  logic [63:0] word;
  logic [WORD_BITS-1:0] word_q;
  logic next_valid_q, next_ends_q, current_valid_q, current_ends_q, sends, top_word, moves;

  assign sends    = !wvalid_o || wready_i;
  assign top_word = word_q == WORD_BITS'(PORTS - 1);
  assign moves    = !current_valid_q || (sends && top_word);
  assign room_o   = !next_valid_q || moves;

  gf_select #(
      .INPUTS(PORTS),
      .WIDTH (64)
  ) u_word (
      .index_i(word_q),
      .items_i(current_q),
      .item_o (word)
  );

  always_ff @(posedge clk_i) begin
    if (room_o) {next_q, next_ends_q} <= {data_i, ends_i};
    if (moves) {current_q, current_ends_q, word_q} <= {next_q, next_ends_q, WORD_BITS'(0)};
    else if (sends) word_q <= word_q + 1'b1;
    if (sends) {wdata_o, wlast_o} <= {word, current_ends_q && top_word};

    if (rst_i) begin
      {next_valid_q, current_valid_q, wvalid_o} <= '0;
    end else begin
      if (room_o) next_valid_q <= valid_i;
      if (moves) current_valid_q <= next_valid_q;
      if (sends) wvalid_o <= current_valid_q;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(write_address_holds, awvalid_o, awready_i, {awaddr_o, awlen_o})
  `GF_ASSERT_HANDSHAKE(write_data_holds, wvalid_o, wready_i, {wdata_o, wlast_o})
  `GF_ASSERT_AXI_BURST(burst_stays_in_its_page, awvalid_o, awaddr_o, awlen_o)
  `GF_ASSERT_IF(start_waits_until_free, start_i, free_o)
  `GF_ASSERT_IF(only_wanted_beats_are_fetched, fetch_i, wants_o)
  // With one port a beat waits at the RAM. With more, the RAM has moved on by the next cycle.
  `GF_ASSERT_IF(no_beat_is_lost, PORTS > 1 && valid_i, room_o)

  // This keeps the AWLEN of each burst from its start until its last word is sent.
  logic [3:0] lengths[16];
  logic [3:0] newest_q, oldest_q, words_sent_q;

  always @(posedge clk_i) begin
    if (start_i) lengths[newest_q] <= length_i;
    if (rst_i) begin
      {newest_q, oldest_q, words_sent_q} <= '0;
    end else begin
      if (start_i) newest_q <= newest_q + 1'b1;
      if (wvalid_o && wready_i) begin
        oldest_q     <= oldest_q + 4'(wlast_o);
        words_sent_q <= wlast_o ? '0 : words_sent_q + 1'b1;
      end
    end
  end

  `GF_ASSERT_IF(write_data_belongs_to_a_burst, wvalid_o, oldest_q != newest_q)
  `GF_ASSERT_IF(wlast_matches_awlen, wvalid_o, wlast_o == (words_sent_q == lengths[oldest_q]))
`endif
endmodule
