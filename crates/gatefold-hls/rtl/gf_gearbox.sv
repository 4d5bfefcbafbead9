// Changes the width of a byte stream by any ratio, at the full rate of the narrower side.
//
// On both sides every beat but the last is full, and the last keeps its low bytes, perhaps none.
// Null bytes leave as zeros. in_ready_o depends on no input.
module gf_gearbox #(
    parameter int IN_BYTES  = 8,
    parameter int OUT_BYTES = 6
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
  if (IN_BYTES < 1 || OUT_BYTES < 1) begin : g_illegal
    $error("gf_gearbox: both widths must be 1 at least");
  end

  function automatic int common_divisor(input int a, input int b);
    common_divisor = 1;
    for (int d = 2; d <= a; d++) if (a % d == 0 && b % d == 0) common_divisor = d;
  endfunction

  // Counting in the largest unit that divides both widths keeps the shifter small.
  localparam int UNIT = common_divisor(IN_BYTES, OUT_BYTES);
  localparam int IN = IN_BYTES / UNIT;
  localparam int OUT = OUT_BYTES / UNIT;
  // The highest fill at which a beat must still enter, if the narrower side is never to wait.
  localparam int ROOM = OUT + (IN < OUT ? IN : OUT) - 1;
  localparam int BYTES = (ROOM + IN) * UNIT;
  localparam int FILL_BITS = $clog2(ROOM + IN + 1);
  localparam int PLACE_BITS = $clog2(ROOM + 1);

  // Both are zero above the fill, so a new beat can be ORed in.
  logic [8*BYTES-1:0] data_q, new_data, data;
  logic [BYTES-1:0] keep_q, new_keep, keep;
  logic [FILL_BITS-1:0] fill_q, fill;
  logic ending_q, push, pop;

  assign in_ready_o  = !ending_q && fill_q <= FILL_BITS'(ROOM);
  assign out_valid_o = ending_q || fill_q >= FILL_BITS'(OUT);
  assign out_data_o  = data_q[8*OUT_BYTES-1:0];
  assign out_keep_o  = keep_q[OUT_BYTES-1:0];
  assign out_last_o  = ending_q && !keep_q[OUT_BYTES];
  assign busy_o      = fill_q != '0;

  assign push        = in_valid_i && in_ready_o;
  assign pop         = out_valid_o && out_ready_i;

  // What is held with the new beat. Only the last multiplexer waits for out_ready_i.
  always_comb begin
    new_keep = push ? BYTES'(in_keep_i) : BYTES'(0);
    new_data = (8 * BYTES)'(0);
    for (int i = 0; i < IN_BYTES; i++) if (new_keep[i]) new_data[8*i+:8] = in_data_i[8*i+:8];
    for (int i = 0; i < PLACE_BITS; i++) begin
      if (fill_q[i]) begin
        new_data = new_data << (8 * UNIT << i);
        new_keep = new_keep << (UNIT << i);
      end
    end
    data = data_q | new_data;
    keep = keep_q | new_keep;
    fill = push ? fill_q + FILL_BITS'(IN) : fill_q;
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      data_q <= (8 * BYTES)'(0);
      keep_q <= BYTES'(0);
    end else begin
      data_q <= pop ? data >> 8 * OUT_BYTES : data;
      keep_q <= pop ? keep >> OUT_BYTES : keep;
    end
    if (rst_i || (pop && out_last_o)) begin
      fill_q   <= '0;
      ending_q <= 1'b0;
    end else begin
      fill_q <= pop ? fill - FILL_BITS'(OUT) : fill;
      if (push && in_last_i) ending_q <= 1'b1;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, {out_data_o, out_keep_o})
  // out_last_o alone may rise while a beat waits: an empty last beat that follows is merged into it.
  `GF_ASSERT_NEXT(last_holds, out_valid_o && !out_ready_i && out_last_o, out_last_o)
  `GF_ASSERT(no_overflow, 32'(fill_q) <= ROOM + IN)
`endif
endmodule
