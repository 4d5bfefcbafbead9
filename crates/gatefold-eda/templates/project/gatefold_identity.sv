// SECRET: this file holds a device's private key. So does all that Vivado makes of it.
//
// Fills gf_key_store, once after the FPGA is configured. Like that store it has no reset. It moves
// only while run_i is high, as flip-flops do not all leave their configuration in the same cycle.
module gatefold_identity (
    input  logic        clk_i,
    input  logic        run_i,
    output logic        valid_o,
    output logic [31:0] data_o,
    output logic        last_o
);
  localparam logic [8:0] WORDS = 9'd{{ words | length }};

  logic [8:0] index_q;
  logic step;

  initial begin
    index_q = '0;
    valid_o = 1'b0;
  end

  assign step   = run_i && !last_o;
  assign last_o = index_q == WORDS;

  always @(posedge clk_i) begin
    valid_o <= step;
    if (step) index_q <= index_q + 1'b1;
    case (index_q)
{% for word in words %}
      9'd{{ loop.index0 }}: data_o <= 32'h{{ word }};
{% endfor %}
      default: data_o <= '0;
    endcase
  end
endmodule
