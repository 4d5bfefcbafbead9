// Carries a byte stream between two widths, of which one is the other, its double or its half, at
// the full rate of the narrower side.
//
// On both sides every beat but the last is full, and the last keeps its low bytes. Null bytes pass
// as they come, and those that widening adds are zero. After a last beat nothing enters until it
// has left. Neither in_ready_o nor any output depends on an input, and a reset leaves zeros.
module gf_resizer #(
    parameter int IN_BYTES  = 8,
    parameter int OUT_BYTES = 16
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [ 8*IN_BYTES-1:0] in_data_i,
    input  logic [   IN_BYTES-1:0] in_keep_i,
    input  logic                   in_last_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [8*OUT_BYTES-1:0] out_data_o,
    output logic [  OUT_BYTES-1:0] out_keep_o,
    output logic                   out_last_o,
    output logic                   busy_o        // it holds a beat, or part of one
);
  localparam logic WIDENS = OUT_BYTES == 2 * IN_BYTES;
  localparam logic NARROWS = IN_BYTES == 2 * OUT_BYTES;
  localparam int BYTES = WIDENS ? OUT_BYTES : IN_BYTES;

  if (!WIDENS && !NARROWS && IN_BYTES != OUT_BYTES) begin : g_illegal
    $error("gf_resizer: the widths must be equal, or one must be twice the other");
  end

  logic [1:0] full_q, full_d;  // a bit for each slot
  logic [8*BYTES-1:0] data;
  logic [BYTES-1:0] keep;
  logic write_q, read_q, write_upper_q, read_upper_q, ending_q, ending_d;
  logic push, pop, fills, empties, last_slot;

  // Two wide beats, which are filled and emptied in turn. Nothing is ever shifted.
  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    logic [8*BYTES-1:0] data_q;
    logic [BYTES-1:0] keep_q;

    always_ff @(posedge clk_i) begin
      if (rst_i) begin
        {data_q, keep_q} <= '0;
      end else if (push && write_q == 1'(slot)) begin
        if (WIDENS && write_upper_q) begin
          data_q[8*BYTES-1-:8*IN_BYTES] <= in_data_i;
          keep_q[BYTES-1-:IN_BYTES]     <= in_keep_i;
        end else begin
          data_q <= (8 * BYTES)'(in_data_i);
          keep_q <= BYTES'(in_keep_i);
        end
      end
    end
  end

  assign out_valid_o = full_q != '0;
  assign busy_o      = full_q != '0 || write_upper_q;
  assign push        = in_valid_i && in_ready_o;
  assign pop         = out_valid_o && out_ready_i;
  assign data        = read_q ? g_slot[1].data_q : g_slot[0].data_q;
  assign keep        = read_q ? g_slot[1].keep_q : g_slot[0].keep_q;
  assign fills       = !WIDENS || write_upper_q || in_last_i;
  assign last_slot   = ending_q && !(&full_q);
  assign empties     = !NARROWS || read_upper_q || (last_slot && !keep[BYTES/2]);
  assign full_d      = full_q ^ 2'(push && fills) << write_q ^ 2'(pop && empties) << read_q;
  assign ending_d    = ending_q ? !(pop && out_last_o) : push && in_last_i;
  assign out_data_o  = read_upper_q ? data[8*BYTES-1-:8*OUT_BYTES] : data[8*OUT_BYTES-1:0];
  assign out_keep_o  = read_upper_q ? keep[BYTES-1-:OUT_BYTES] : keep[OUT_BYTES-1:0];
  assign out_last_o  = last_slot && empties;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {full_q, ending_q, write_q, read_q, write_upper_q, read_upper_q} <= '0;
      in_ready_o <= 1'b1;
    end else begin
      if (push) {write_q, write_upper_q} <= {write_q ^ fills, !fills};
      if (pop) {read_q, read_upper_q} <= {read_q ^ empties, !empties};
      full_q     <= full_d;
      ending_q   <= ending_d;
      in_ready_o <= !(&full_d) && !ending_d;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, {out_data_o, out_keep_o, out_last_o})
  `GF_ASSERT_IF(no_overflow, push, !full_q[write_q])
  `GF_ASSERT_IF(no_underflow, pop, full_q[read_q])
`endif
endmodule
