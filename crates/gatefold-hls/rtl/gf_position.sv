// Tells each lane where in the task it is: how many breaks have gone before it since reset, and
// how many lanes, full or empty, since the last break or the reset.
module gf_position #(
    parameter int LANES = 4
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                taken_i,     // the lanes take this beat
    input  logic [   LANES-1:0] breaks_i,
    output logic [96*LANES-1:0] positions_o  // for each lane, its breaks above its lanes
);
  if (LANES < 1) begin : g_illegal
    $error("gf_position: LANES must be 1 at least");
  end

  localparam int COUNT_BITS = $clog2(LANES + 1);

  logic [47:0] breaks_q, lanes_q;
  logic [96*(LANES+1)-1:0] positions;
  logic [COUNT_BITS-1:0] breaks, since;

  // The extra position is that of the next beat's first lane.
  always_comb begin
    breaks = '0;
    since  = '0;
    for (int j = 0; j <= LANES; j++) begin
      positions[96*j+48+:48] = breaks_q + 48'(breaks);
      positions[96*j+:48] = breaks == '0 ? lanes_q + 48'(j) : 48'(since);
      since = breaks_i[j%LANES] ? '0 : since + 1'b1;
      breaks = breaks + COUNT_BITS'(breaks_i[j%LANES]);
    end
  end

  assign positions_o = positions[0+:96*LANES];

  always_ff @(posedge clk_i) begin
    if (rst_i) {breaks_q, lanes_q} <= '0;
    else if (taken_i) {breaks_q, lanes_q} <= positions[96*LANES+:96];
  end
endmodule
