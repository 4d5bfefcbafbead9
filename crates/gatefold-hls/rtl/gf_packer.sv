// Writes the output stream, a beat a cycle: entries that start with a tag byte and are padded
// with zeros to whole beats.
//
//   pair      1, the pair's bytes
//   text      2, TEXT_BYTES, a 48-bit offset, the text's bytes
//   register  3, its index, its 48-bit value
//
// An input must hold still until it is taken, which is with its entry's last beat. Of those that
// waited a cycle before, text goes before pairs, and pairs before registers.
module gf_packer #(
    parameter int BUS_BYTES  = 8,
    parameter int PAIR_BYTES = 22,
    parameter int TEXT_BYTES = 8,
    parameter int SEALED     = 0    // whether wipe_i works, as for gf_fifo
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    wipe_i,
    input  logic                    pair_valid_i,
    output logic                    pair_ready_o,
    input  logic [8*PAIR_BYTES-1:0] pair_data_i,
    input  logic                    text_valid_i,
    output logic                    text_ready_o,
    input  logic [8*TEXT_BYTES-1:0] text_data_i,
    input  logic [            47:0] text_end_i,
    input  logic                    register_valid_i,
    output logic                    register_ready_o,
    input  logic [             7:0] register_index_i,
    input  logic [            47:0] register_value_i,
    input  logic                    register_last_i,
    output logic                    out_valid_o,
    input  logic                    out_ready_i,
    output logic [ 8*BUS_BYTES-1:0] out_data_o,
    output logic                    out_last_o,
    output logic                    busy_o
);
  if (BUS_BYTES < 8 || PAIR_BYTES < 1 || TEXT_BYTES < 1 || TEXT_BYTES > 255) begin : g_illegal
    $error("gf_packer: BUS_BYTES must be 8 at least, PAIR_BYTES 1 at least, TEXT_BYTES 1 to 255");
  end

  localparam logic [7:0] PAIR_TAG = 8'd1, TEXT_TAG = 8'd2, REGISTER_TAG = 8'd3;
  localparam int BUS_BITS = 8 * BUS_BYTES;
  localparam int PAIR_BEATS = (1 + PAIR_BYTES + BUS_BYTES - 1) / BUS_BYTES;
  localparam int TEXT_BEATS = (8 + TEXT_BYTES + BUS_BYTES - 1) / BUS_BYTES;
  // The three entries lie end to end, and one index picks the beat to send.
  localparam int PAIR_AT = 0, TEXT_AT = PAIR_BEATS, REGISTER_AT = TEXT_AT + TEXT_BEATS;
  localparam int INDEX_BITS = $clog2(REGISTER_AT + 1);

  logic [INDEX_BITS-1:0] index_q;
  logic [BUS_BITS-1:0] beat;
  logic offered, room;

  assign pair_ready_o     = room && index_q == INDEX_BITS'(TEXT_AT - 1);
  assign text_ready_o     = room && index_q == INDEX_BITS'(REGISTER_AT - 1);
  assign register_ready_o = room && index_q == INDEX_BITS'(REGISTER_AT);

  always_comb begin
    case (index_q)
      INDEX_BITS'(PAIR_AT):     offered = pair_valid_i;
      INDEX_BITS'(TEXT_AT):     offered = text_valid_i;
      INDEX_BITS'(REGISTER_AT): offered = register_valid_i;
      default:                  offered = 1'b1;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      index_q <= INDEX_BITS'(PAIR_AT);
    end else if (!offered || pair_ready_o || text_ready_o || register_ready_o) begin
      if (text_valid_i) index_q <= INDEX_BITS'(TEXT_AT);
      else if (pair_valid_i) index_q <= INDEX_BITS'(PAIR_AT);
      else index_q <= INDEX_BITS'(REGISTER_AT);
    end else if (room) begin
      index_q <= index_q + 1'b1;
    end
  end

  gf_select #(
      .INPUTS(REGISTER_AT + 1),
      .WIDTH (BUS_BITS)
  ) u_select (
      .index_i(index_q),
      .items_i({
        BUS_BITS'({register_value_i, register_index_i, REGISTER_TAG}),
        (TEXT_BEATS * BUS_BITS)'({text_data_i, text_end_i, 8'(TEXT_BYTES), TEXT_TAG}),
        (PAIR_BEATS * BUS_BITS)'({pair_data_i, PAIR_TAG})
      }),
      .item_o (beat)
  );

  gf_fifo #(
      .WIDTH (1 + BUS_BITS),
      .DEPTH (4),
      .SEALED(SEALED)
  ) u_queue (
      .clk_i,
      .rst_i,
      .wipe_i,
      .in_valid_i(offered),
      .in_ready_o(room),
      .in_data_i ({register_ready_o && register_last_i, beat}),
      .out_valid_o,
      .out_ready_i,
      .out_data_o({out_last_o, out_data_o}),
      .busy_o
  );

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // u_queue asserts the output's handshake.
  `GF_ASSERT_HANDSHAKE(pair_holds, pair_valid_i, pair_ready_o, pair_data_i)
  `GF_ASSERT_HANDSHAKE(text_holds, text_valid_i, text_ready_o, {text_data_i, text_end_i})
  `GF_ASSERT_HANDSHAKE(register_holds, register_valid_i, register_ready_o,
                       {register_index_i, register_value_i, register_last_i})
  `GF_ASSERT(index_is_in_range, 32'(index_q) <= REGISTER_AT)
`endif
endmodule
