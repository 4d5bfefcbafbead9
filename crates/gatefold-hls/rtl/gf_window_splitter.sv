// Gives the BYTES bytes at every offset of a stream, at one offset a cycle for each lane.
//
// Lane j holds the window that ends at byte j of the beat, below its length in 16 bits. Only
// whole windows are records, unless tail_i says that the task ends its file: then blank beats
// follow the last one, and every byte starts a window. Reset forgets the bytes so far.
module gf_window_splitter #(
    parameter int LANES = 4,
    parameter int BYTES = 5
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          tail_i,
    input  logic                          in_valid_i,
    output logic                          in_ready_o,
    input  logic [           8*LANES-1:0] in_data_i,
    input  logic [             LANES-1:0] in_keep_i,
    input  logic                          in_last_i,
    output logic                          out_valid_o,
    input  logic                          out_ready_i,
    output logic [             LANES-1:0] out_lanes_o,    // which lanes hold a record
    output logic [(8*BYTES+16)*LANES-1:0] out_records_o,
    output logic                          busy_o
);
  if (LANES < 1 || BYTES < 1 || BYTES > 65535) begin : g_illegal
    $error("gf_window_splitter: LANES must be 1 at least, and BYTES from 1 to 65535");
  end

  localparam int HELD = LANES + BYTES - 1;
  localparam int RECORD_BITS = 8 * BYTES + 16;
  localparam int BLANK_BEATS = (HELD - 1) / LANES;
  localparam int BLANK_BITS = $clog2(BLANK_BEATS + 2);

  logic [BLANK_BITS-1:0] blanks_q;
  logic [LANES-1:0] new_kept;
  logic [8*LANES-1:0] new_bytes;
  logic [HELD-1:0] kept_q;
  logic [8*HELD-1:0] bytes_q;
  logic advance, draining, shift;

  assign advance    = !out_valid_o || out_ready_i;
  assign draining   = blanks_q != '0;
  assign in_ready_o = advance && !draining;
  assign shift      = advance && (in_valid_i || draining);
  assign new_kept   = draining ? '0 : in_keep_i;
  assign busy_o     = draining || out_valid_o;

  for (genvar j = 0; j < LANES; j++) begin : g_lane
    logic [15:0] length;

    // Kept bytes are contiguous, so one place at most is the last kept.
    always_comb begin
      length = kept_q[j+BYTES-1] ? 16'(BYTES) : '0;
      for (int i = 1; i < BYTES; i++) begin
        if (kept_q[j+i-1] && !kept_q[j+i]) length = length | 16'(i);
      end
    end

    assign new_bytes[8*j+:8] = new_kept[j] ? in_data_i[8*j+:8] : '0;
    assign out_lanes_o[j] = kept_q[j] && (tail_i || kept_q[j+BYTES-1]);
    assign out_records_o[RECORD_BITS*j+:RECORD_BITS] = {length, bytes_q[8*j+:8*BYTES]};
  end

  always_ff @(posedge clk_i) begin
    if (shift) bytes_q <= (8 * HELD)'({new_bytes, bytes_q} >> 8 * LANES);
    if (rst_i) begin
      kept_q      <= '0;
      blanks_q    <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (shift) begin
        kept_q <= HELD'({new_kept, kept_q} >> LANES);
        if (draining) blanks_q <= blanks_q - 1'b1;
        else if (in_last_i && tail_i) blanks_q <= BLANK_BITS'(BLANK_BEATS);
      end
      if (advance) out_valid_o <= shift;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, {out_lanes_o, out_records_o})
  `GF_ASSERT(blanks_are_in_range, 32'(blanks_q) <= BLANK_BEATS)
`endif
endmodule
