// Bits FIRST and up of a key's hash. It is combinational.
//
// Hash bit i is the XOR of key bit i and a fixed random half of the higher ones. That matrix is
// triangular, so keys that differ only in their low n bits differ in the low n bits of the hash:
// dense integer keys never collide in a table that is large enough for them.
//
// In a sealed worker a Toeplitz matrix of seed_i flips the taps above the diagonal. The matrix is
// still triangular, and only someone who knows the seed can tell which other keys collide.
module gf_hash #(
    parameter int KEY_BITS = 40,
    parameter int FIRST    = 0,
    parameter int BITS     = 8,
    parameter int SEALED   = 0    // whether seed_i is used
) (
    input  logic [       255:0] seed_i,
    input  logic [KEY_BITS-1:0] key_i,
    output logic [    BITS-1:0] hash_o
);
  if (KEY_BITS < 1 || FIRST < 0 || BITS < 1) begin : g_illegal
    $error("gf_hash: KEY_BITS and BITS must be 1 at least, and FIRST 0 at least");
  end

  localparam int WORDS = (KEY_BITS + 31) / 32;

  // A row of the matrix, from MurmurHash3's finaliser.
  function automatic logic [KEY_BITS-1:0] taps(input int row);
    logic [32*WORDS-1:0] noise;
    logic [31:0] x;
    for (int word = 0; word < WORDS; word++) begin
      x = 32'h9e3779b9 * (64 * word + row + 1);
      x = (x ^ (x >> 16)) * 32'h85ebca6b;
      x = (x ^ (x >> 13)) * 32'hc2b2ae35;
      noise[32*word+:32] = x ^ (x >> 16);
    end
    noise[0] = 1'b1;
    noise = noise << row;
    taps = noise[KEY_BITS-1:0];
  endfunction

  logic [KEY_BITS-1:0] diagonals;
  assign diagonals = SEALED != 0 ? KEY_BITS'({(KEY_BITS + 255) / 256{seed_i}}) : KEY_BITS'(0);

  for (genvar i = 0; i < BITS; i++) begin : g_bit
    localparam logic [KEY_BITS-1:0] TAPS = taps(FIRST + i);
    assign hash_o[i] = ^(key_i & (TAPS ^ (diagonals << (FIRST + i + 1))));
  end
endmodule
