{% if words %}
// SECRET: this file holds a device's private key. So does all that Vivado makes of it.
{% else %}
// This file holds no key. A device's private key is put into the bitstream, as u_key's contents.
{% endif %}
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
  localparam logic [8:0] WORDS = 9'd{{ word_count }};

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
{% if words %}
    case (index_q)
{% for word in words %}
      9'd{{ loop.index0 }}: data_o <= 32'h{{ word }};
{% endfor %}
      default: data_o <= '0;
    endcase
{% endif %}
  end
{% if not words %}

  // Port A reads the lower half of each word, and port B the upper half.
  RAMB18E1 #(
      .READ_WIDTH_A (18),
      .READ_WIDTH_B (18),
      .WRITE_WIDTH_A(18),
      .WRITE_WIDTH_B(18)
  ) u_key (
      .CLKARDCLK(clk_i),
      .CLKBWRCLK(clk_i),
      .ENARDEN(1'b1),
      .ENBWREN(1'b1),
      .RSTRAMARSTRAM(1'b0),
      .RSTRAMB(1'b0),
      .RSTREGARSTREG(1'b0),
      .RSTREGB(1'b0),
      .WEA('0),
      .WEBWE('0),
      .ADDRARDADDR({index_q, 5'b00000}),
      .ADDRBWRADDR({index_q, 5'b10000}),
      .DOADO(data_o[15:0]),
      .DOBDO(data_o[31:16])
  );
{% endif %}
endmodule
