// Times a wipe. After a pulse on start_i, reset_o is high for CYCLES + 2 cycles, and wipe_o for
// all but the first and the last of them. Another pulse starts it again.
module gf_wiper #(
    parameter int CYCLES = 5
) (
    input  logic clk_i,
    input  logic start_i,
    output logic reset_o,
    output logic wipe_o
);
  if (CYCLES < 1) begin : g_illegal
    $error("gf_wiper: CYCLES must be 1 at least");
  end

  localparam int COUNT_BITS = $clog2(CYCLES + 1);

  logic [COUNT_BITS-1:0] left_q;

  always_ff @(posedge clk_i) begin
    if (start_i) left_q <= COUNT_BITS'(CYCLES);
    else if (left_q != '0) left_q <= left_q - 1'b1;
    wipe_o  <= !start_i && left_q != '0;
    reset_o <= start_i || left_q != '0 || wipe_o;
  end
endmodule
