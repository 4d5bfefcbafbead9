// The invariants of gf_fifo, and a list of its items in order. A bench binds this into each queue.
module fifo_lemmas #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 4,
    parameter int EARLY = 0
) (
    input logic                     rst_i, in_ready_o, out_valid_o, stored_q,
    input logic [$clog2(DEPTH)-1:0] write_q, read_q,
    input logic [  $clog2(DEPTH):0] count_q,
    input logic [        WIDTH-1:0] out_data_o
);
  typedef logic [$clog2(DEPTH)-1:0] address_t;

  logic [$clog2(DEPTH):0] size;
  logic [DEPTH:0][WIDTH-1:0] list;  // the oldest first, and zeros after the newest

  assign size = count_q + out_valid_o;

  always_comb begin
    list = '0;
    for (int i = 0; i < DEPTH; i++) if (i < count_q) list[i] = gf_fifo.items[address_t'(read_q + i)];
    if (out_valid_o) list = {list[DEPTH-1:0], out_data_o};
    if (!rst_i) begin
      counted : assert (count_q <= (out_valid_o ? DEPTH : 1) && write_q == address_t'(read_q + count_q));
      flags : assert (stored_q == (count_q != 0) && in_ready_o == (count_q < DEPTH - EARLY));
    end
  end
endmodule
