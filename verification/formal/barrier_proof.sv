// gf_barrier releases when each of its inputs has come whole, and no sooner. A repeat neither
// passes nor lowers the counter.
//
// The sender keeps the contract: 1 to MOST inputs, and valid and the input's number held until
// they are taken. The numbers are any 32 bits, and tasks follow each other with or without a reset.
module barrier_proof #(
    parameter int MOST = 4  // as many as the barrier has marks
) (
    input logic                    clk_i,
    input logic                    rst_i,
    input logic                    set_i,
    input logic [$clog2(MOST)-1:0] highest_i,
    input logic                    offer_i,
    input logic [            31:0] number_i,
    input logic                    used_i,
    input logic                    last_i,
    input logic                    out_ready_i
);
  logic [MOST-1:0] missing_q;
  logic [$clog2(MOST)-1:0] highest_q, number_q;
  logic [31:0] number;
  logic [15:0] left;
  logic rst, idle, foreign, in_valid, in_ready, out_valid, out_last;
  logic counting_q, waiting_q, inside_q, foreign_q, repeated_q, second_task_q;
  logic set, taken, fresh, passes;

  power_up u_power_up (.clk_i, .rst_i, .rst_o(rst));

  assign set      = set_i && idle;
  assign in_valid = offer_i || waiting_q;
  // A foreign number stays foreign.
  assign number   = inside_q ? {foreign_q, 31'(number_q)} : number_i;
  assign taken    = in_valid && in_ready;
  assign fresh    = number < MOST && missing_q[number[$clog2(MOST)-1:0]];
  assign passes   = out_valid && !out_last;

  gf_barrier u_barrier (
      .clk_i, .rst_i(rst), .idle_o(idle), .set_i(set), .inputs_i(16'(highest_i) + 16'd1),
      .left_o(left), .in_valid_i(in_valid), .in_ready_o(in_ready), .in_number_i(number),
      .in_used_i(used_i), .in_last_i(last_i), .foreign_o(foreign),
      .out_valid_o(out_valid), .out_ready_i, .out_last_o(out_last)
  );

  always_ff @(posedge clk_i) begin
    {foreign_q, number_q} <= {number >= MOST, number[$clog2(MOST)-1:0]};
    if (rst) begin
      {missing_q, highest_q, counting_q, waiting_q, inside_q, repeated_q, second_task_q} <= '0;
    end else begin
      waiting_q <= in_valid && !in_ready;
      if (in_valid) inside_q <= !(taken && last_i);
      if (taken && last_i && fresh) missing_q[number[$clog2(MOST)-1:0]] <= 1'b0;
      if (taken && last_i && !fresh) repeated_q <= 1'b1;
      if (out_valid && out_last && out_ready_i) {counting_q, second_task_q} <= 2'b01;
      if (set) begin
        {counting_q, repeated_q, highest_q} <= {2'b10, highest_i};
        missing_q <= ~({MOST{1'b1}} << highest_i << 1);
      end
    end
  end

  always_comb begin
    if (!rst) begin
      releases_when_all_came : assert ((out_valid && out_last) == (counting_q && missing_q == '0));
      counts_the_missing : assert (left == $countones(missing_q));
      only_new_inputs_pass : assert (!passes || (in_valid && used_i && fresh));
      new_inputs_pass_once : assert ((passes && out_ready_i) == (taken && used_i && fresh));
      takes_nothing_foreign : assert (!taken || (counting_q && number <= highest_q));
      refuses_only_foreign : assert (!foreign || number > highest_q);
      releases_after_a_repeat : cover (second_task_q && repeated_q && &highest_q && out_last);
      refuses : cover (foreign);
    end
  end
endmodule
