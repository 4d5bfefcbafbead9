// The macros with which each block states its assertions.
//
// Assertions exist only where GATEFOLD_ASSERTIONS is defined, so synthesis never sees them. To have
// them in a simulator of your own, define it, and put this file's folder on the include path.
//
// They are all checked at the rising edge of clk_i. A failure names the assertion and its instance.
`ifdef GATEFOLD_ASSERTIONS
`ifndef GF_ASSERT_SVH
`define GF_ASSERT_SVH

// Comes before a module's assertions. They are off until the first reset, as registers power up
// with any value. They are also off during every reset and in the cycle after it, as some blocks
// pass a reset on through a register. So a reset may withdraw an offer, or abandon any other work.
`define GF_ASSERT_OUTSIDE_RESET(reset) \
  bit has_been_reset_q, reset_is_over_q; \
  wire asserting = reset_is_over_q && !(reset); \
  always @(posedge clk_i) begin \
    if (reset) has_been_reset_q <= 1'b1; \
    reset_is_over_q <= has_been_reset_q && !(reset); \
  end

// `condition` holds in every cycle.
`define GF_ASSERT(name, condition) \
  always @(posedge clk_i) if (asserting) name : assert (condition);

// `condition` holds in every cycle in which `when` does.
`define GF_ASSERT_IF(name, when, condition) \
  always @(posedge clk_i) if (asserting && (when)) name : assert (condition);

// `condition` holds in the cycle after each in which `when` does.
`define GF_ASSERT_NEXT(name, when, condition) \
  bit name``_due_q; \
  always @(posedge clk_i) begin \
    if (asserting && name``_due_q) name : assert (condition); \
    name``_due_q <= asserting && (when); \
  end

// `value` does not change at the end of a cycle in which `when` holds. The copy that is kept for
// the comparison is zeroed after use, since tests search a wiped design's whole state for secrets.
`define GF_ASSERT_STABLE(name, when, value) \
  bit name``_due_q; \
  logic [$bits(value)-1:0] name``_copy_q; \
  initial name``_copy_q = $bits(value)'(0); \
  always @(posedge clk_i) begin \
    if (asserting && name``_due_q) name : assert ((value) === name``_copy_q); \
    if (asserting && (when)) name``_copy_q <= (value); \
    else if (name``_due_q) name``_copy_q <= $bits(value)'(0); \
    name``_due_q <= asserting && (when); \
  end

// The rule of every handshake: valid stays high, and the payload unchanged, until ready takes it.
`define GF_ASSERT_HANDSHAKE(name, valid, ready, payload) \
  `GF_ASSERT_STABLE(name, (valid) && !(ready), {valid, payload})

// An AXI burst of 64-bit words, with this AxADDR and AxLEN, does not cross a 4 KB boundary.
`define GF_ASSERT_AXI_BURST(name, valid, address, length) \
  `GF_ASSERT_IF(name, valid, address[2:0] == '0 && 10'(address[11:3]) + 10'(length) < 10'd512)

`endif
`endif
