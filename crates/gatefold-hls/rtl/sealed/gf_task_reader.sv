// Sequences a gf_frame_opener through a task: its descriptor, its table if the job has one, its split.
// A reducer's inputs stand in place of the split, and the barrier checks their numbers.
//
// Of the plaintext it passes on what a worker takes: the header if the job has one, the table and
// the records. The data bypasses this block; only the handshake goes through. Nothing passes of a
// stream with the wrong name. An error stays until reset, and nothing passes after it.
module gf_task_reader #(
    parameter int HAS_HEADER   = 1,
    parameter int TABLE_BLOCKS = 6,  // of 16 bytes; 0 if the job has no table
    parameter int ROLE         = 1,  // as for gf_descriptor, as is the next
    parameter int PARTITIONS   = 0
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         begin_i,         // a pulse: a task has begun
    output logic         idle_o,
    output logic [  1:0] stream_o,        // the one being read: 0 descriptor, 1 table, 2 split
    output logic [  2:0] error_o,         // 1 format, 2 tag, 3 length, 4 the wrong stream
    output logic         described_o,     // a pulse: the descriptor, still in the opener, is legal

    output logic [ 15:0] inputs_o,        // how many a reducer has
    output logic [ 31:0] number_o,        // which of them is being read, from 0
    input  logic         pending_i,       // some of it has yet to reach the barrier
    input  logic         more_i,          // the barrier waits for another

    input  logic         opener_idle_i,
    output logic         opener_start_o,
    input  logic [  1:0] opener_error_i,
    input  logic         starved_i,       // the opener wants a block, and the input has only part
    input  logic [ 63:0] name_i,
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_full_i,       // the block keeps all its bytes
    input  logic         in_last_i,

    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic         out_last_o
);
  localparam logic [1:0] DESCRIPTOR = 2'd0, TABLE = 2'd1, SPLIT = 2'd2;
  localparam logic [2:0] NONE = 3'd0, FORMAT = 3'd1, LENGTH = 3'd3, WRONG_STREAM = 3'd4;
  localparam logic [15:0] DESCRIPTOR_KIND = 16'd2;
  localparam int COUNT_BITS = TABLE_BLOCKS > 4 ? $clog2(TABLE_BLOCKS) : 2;

  typedef enum logic [2:0] {
    IDLE,
    START,   // the opener is started, once it is idle
    NAME,    // the first block waits while the stream's name is checked
    READ,
    FINISH   // the opener becomes idle before its key changes
  } state_e;

  state_e state_q;
  logic [COUNT_BITS-1:0] blocks_q, last_block;
  logic [63:0] table_name, split_name;
  logic starved_q, numbered, named, legal, wrong_length, malformed, offered, passes, take;

  assign numbered = name_i[63:32] == split_name[63:32];
  assign number_o = ROLE == 3 ? name_i[63:32] - split_name[63:32] : '0;

  always_comb begin
    case (stream_o)
      DESCRIPTOR: named = name_i[15:0] == DESCRIPTOR_KIND;
      TABLE:      named = name_i == table_name;
      default:    named = name_i[31:0] == split_name[31:0] && (ROLE == 3 || numbered);
    endcase
  end

  // A descriptor's or table's block that is found wrong may still pass. No result comes of it,
  // because the split never follows.
  assign last_block = stream_o == TABLE ? COUNT_BITS'(TABLE_BLOCKS - 1) : COUNT_BITS'(3);
  assign wrong_length = stream_o != SPLIT && (!in_full_i || in_last_i != (blocks_q == last_block));
  assign malformed = stream_o == DESCRIPTOR && !legal;
  assign offered = state_q == READ && error_o == NONE && in_valid_i;
  assign passes = stream_o != DESCRIPTOR || (HAS_HEADER != 0 && blocks_q[1]);
  assign take = offered && (out_ready_i || !passes);

  assign idle_o = state_q == IDLE && opener_idle_i;
  assign opener_start_o = state_q == START && opener_idle_i;
  assign in_ready_o = take;
  assign out_valid_o = offered && passes;
  assign out_last_o = stream_o == SPLIT && in_last_i;

  gf_descriptor #(
      .HAS_TABLE (TABLE_BLOCKS),
      .ROLE      (ROLE),
      .PARTITIONS(PARTITIONS)
  ) u_descriptor (
      .clk_i,
      .rst_i,
      .round_i     (name_i[31:16]),
      .index_i     (blocks_q[1:0]),
      .block_i     (in_data_i),
      .legal_o     (legal),
      .take_i      (take && stream_o == DESCRIPTOR),
      .table_name_o(table_name),
      .split_name_o(split_name),
      .inputs_o
  );

  always_ff @(posedge clk_i) begin
    if (rst_i || opener_start_o) blocks_q <= '0;
    else if (take) blocks_q <= blocks_q + 1'b1;

    starved_q <= !rst_i && starved_i;
    described_o <= !rst_i && state_q == FINISH && opener_idle_i && error_o == NONE
        && stream_o == DESCRIPTOR;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q  <= IDLE;
      stream_o <= DESCRIPTOR;
      error_o  <= NONE;
    end else if (error_o == NONE) begin
      if (opener_error_i != '0) error_o <= 3'(opener_error_i);
      else if (starved_q || (take && wrong_length)) error_o <= LENGTH;
      else if (take && malformed) error_o <= FORMAT;
      else if (state_q == NAME && in_valid_i && !named) error_o <= WRONG_STREAM;

      case (state_q)
        IDLE:  if (begin_i) state_q <= START;
        START: if (opener_idle_i) state_q <= NAME;
        NAME:  if (in_valid_i) state_q <= READ;
        READ:  if (take && in_last_i) state_q <= FINISH;
        default: begin
          if (opener_idle_i && !pending_i) begin
            state_q <= stream_o == SPLIT && !more_i ? IDLE : START;
            if (stream_o == SPLIT && !more_i) stream_o <= DESCRIPTOR;
            else stream_o <= stream_o == DESCRIPTOR && TABLE_BLOCKS > 0 ? TABLE : SPLIT;
          end
        end
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  // An error withdraws the offer.
  `GF_ASSERT_NEXT(output_holds, out_valid_o && !out_ready_i, out_valid_o || error_o != NONE)
  `GF_ASSERT_IF(task_begins_only_while_idle, begin_i, idle_o)
  `GF_ASSERT_STABLE(error_stays_until_reset, error_o != NONE, {error_o, stream_o})
`endif
endmodule
