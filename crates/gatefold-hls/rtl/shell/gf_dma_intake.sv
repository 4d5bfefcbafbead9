// Takes the worker's output into a register. TKEEP must cover whole words of 64 bits.
//
// Memory has no TDEST. So with labelled_i, each frame of 4,096 bytes comes after a beat of its own
// that holds the frame's TDEST in byte 0, and zeros. Up to three beats follow the fall of room_i.
module gf_dma_intake #(
    parameter int PORTS = 2  // words in a beat
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                labelled_i,  // it holds still
    input  logic [64*PORTS-1:0] tdata_i,
    input  logic [ 8*PORTS-1:0] tkeep_i,
    input  logic [         4:0] tdest_i,
    input  logic                tlast_i,
    input  logic                tvalid_i,
    output logic                tready_o,
    input  logic                room_i,
    output logic                valid_o,
    output logic [64*PORTS-1:0] data_o,
    output logic [         2:0] words_o,     // that are kept
    output logic                last_o
);
  logic [8:$clog2(PORTS)] beats_q;  // of this frame
  logic [2:0] words;
  logic label_due_q, label_due, label, take;

  assign take      = tvalid_i && tready_o;
  assign label     = tvalid_i && label_due_q && room_i;
  assign label_due = labelled_i && (rst_i || (take && (tlast_i || &beats_q)) || (label_due_q && !label));

  always_comb begin
    words = '0;
    for (int word = 0; word < PORTS; word++) if (tkeep_i[8*word]) words = 3'(word + 1);
  end

  always_ff @(posedge clk_i) begin
    label_due_q <= label_due;
    tready_o    <= !rst_i && room_i && !label_due;
    valid_o     <= !rst_i && (take || label);
    if (label_due_q) {data_o, words_o, last_o} <= {(64 * PORTS)'(tdest_i), 3'(PORTS), 1'b0};
    else {data_o, words_o, last_o} <= {tdata_i, words, tlast_i};
    if (label_due_q || rst_i) beats_q <= '0;
    else if (take) beats_q <= beats_q + 1'b1;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(input_holds, tvalid_i, tready_o, {tdata_i, tkeep_i, tdest_i, tlast_i})
  `GF_ASSERT_IF(whole_words_are_kept, tvalid_i, tkeep_i == ~({(8 * PORTS) {1'b1}} << 8 * words))
  `GF_ASSERT_IF(only_the_last_beat_is_short, tvalid_i && !tlast_i, &tkeep_i)
`endif
endmodule
