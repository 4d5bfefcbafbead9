// The device's RSA key, in a block RAM that is written once after the FPGA is configured.
//
// It takes seven numbers of 64 words each, the lowest word first: the lower and the upper half of
// n, then p, q, dp, dq and q's inverse. The last word is the number of bits in n, and locks it.
// There is no reset. Only gf_rsa reads it, as slots of 32 words of 64 bits.
module gf_key_store (
    input  logic        clk_i,
    input  logic        valid_i,
    input  logic [31:0] data_i,
    input  logic        last_i,
    output logic        locked_o,
    output logic        large_o,    // 3072 bits, not 2048
    input  logic [ 7:0] address_i,
    output logic [63:0] data_o      // a cycle after its address
);
  // Nothing that is read is used until the store is locked.
  (* no_rw_check *) logic [63:0] numbers[256];
  logic [8:0] taken_q;
  logic locked_q, large_q, take;

  initial begin
    taken_q  = '0;
    locked_q = 1'b0;
    large_q  = 1'b0;
  end

  assign take     = valid_i && !locked_q;
  assign locked_o = locked_q;
  assign large_o  = large_q;

  always @(posedge clk_i) begin
    if (take) begin
      if (taken_q[0]) numbers[taken_q[8:1]][63:32] <= data_i;
      else numbers[taken_q[8:1]][31:0] <= data_i;
      taken_q  <= taken_q + 1'b1;
      locked_q <= last_i;
      large_q  <= data_i == 32'd3072;
    end
    data_o <= numbers[address_i];
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"

  // This block has no reset, and its registers have initial values.
  wire asserting = 1'b1;

  `GF_ASSERT_NEXT(stays_locked, locked_q, locked_q)
  `GF_ASSERT_IF(only_a_whole_key_locks, take && last_i, taken_q == 9'(7 * 64))
`endif
endmodule
