// Asserts the rule of every handshake: valid stays high, and the data unchanged, until ready.
module steady #(
    parameter int WIDTH = 1
) (
    input logic             clk_i,
    input logic             rst_i,
    input logic             valid_i,
    input logic             ready_i,
    input logic [WIDTH-1:0] data_i
);
  logic [WIDTH-1:0] data_q;
  logic waiting_q;

  always_ff @(posedge clk_i) begin
    waiting_q <= !rst_i && valid_i && !ready_i;
    data_q    <= data_i;
  end

  always_comb if (!rst_i && waiting_q) offer_stands : assert (valid_i && data_i == data_q);
endmodule
