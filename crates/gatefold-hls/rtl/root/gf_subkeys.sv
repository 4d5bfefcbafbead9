// A job's six subkeys, by HKDF-SHA256 (RFC 5869) as docs/reference/format.md has it.
//
// The inputs are steady while run_i is high, which it is up to done_o. The pseudorandom key is
// then wiped, and the subkeys stay until rst_i.
module gf_subkeys (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         run_i,
    input  logic [255:0] job_key_i,
    input  logic [255:0] salt_i,
    input  logic [255:0] design_digest_i,
    output logic         done_o,
    output logic [255:0] design_key_o,
    output logic [255:0] task_key_o,
    output logic [255:0] input_key_o,
    output logic [255:0] output_key_o,
    output logic [255:0] seed_o,
    output logic [255:0] partition_key_o,
    // To a gf_hmac, whose digests are taken at once.
    output logic [255:0] hash_key_o,
    output logic         hash_valid_o,
    input  logic         hash_ready_i,
    output logic [  7:0] hash_data_o,
    output logic         hash_end_o,
    input  logic         digest_valid_i,
    input  logic [255:0] digest_i
);
  localparam logic [2:0] EXTRACT = 0, TASK = 2, PARTITION = 6;
  // Each step's text, after zeros that are skipped. It is read a letter ahead.
  localparam logic [2047:0] TEXTS = {
    256'b0,
    256'("gatefold 1 design"),
    256'("gatefold 1 task"),
    256'("gatefold 1 input"),
    256'("gatefold 1 output"),
    256'("gatefold 1 seed"),
    256'("gatefold 1 partition"),
    256'b0
  } << 8;

  // The parts of a message. VALUE is the job key or the design's digest.
  typedef enum logic [2:0] {
    TEXT,
    VALUE,
    COUNTER,
    END,
    WAIT
  } part_e;

  part_e part_q;
  logic [2:0] step_q;
  logic [4:0] index_q;
  logic [255:0] pseudorandom_q;
  logic [1535:0] keys_q;  // each enters at the bottom
  logic [7:0] letter_q;

  assign {design_key_o, task_key_o, input_key_o, output_key_o, seed_o, partition_key_o} = keys_q;

  always_comb begin
    if (part_q == TEXT) hash_data_o = letter_q;
    else if (part_q != VALUE) hash_data_o = 8'd1;
    else if (step_q == EXTRACT) hash_data_o = job_key_i[8*index_q+:8];
    else hash_data_o = design_digest_i[8*index_q+:8];
  end

  assign done_o       = step_q > PARTITION;
  assign hash_key_o   = step_q == EXTRACT ? salt_i : pseudorandom_q;
  assign hash_valid_o = run_i && (part_q == TEXT ? letter_q != '0 : part_q != WAIT);
  assign hash_end_o   = part_q == END;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      step_q   <= EXTRACT;
      part_q   <= VALUE;
      index_q  <= '0;
      letter_q <= '0;
    end else if (run_i && !done_o && (hash_ready_i || !hash_valid_o)) begin
      case (part_q)
        TEXT: begin
          letter_q <= TEXTS[{~step_q, ~index_q, 3'b0}+:8];
          index_q  <= index_q + 1'b1;
          if (&index_q) part_q <= step_q <= TASK ? VALUE : COUNTER;
        end
        VALUE: begin
          index_q <= index_q + 1'b1;
          if (&index_q) part_q <= step_q == EXTRACT ? END : COUNTER;
        end
        COUNTER: part_q <= END;
        END:     part_q <= WAIT;
        default:
        if (digest_valid_i) begin
          part_q <= TEXT;
          step_q <= step_q + 1'b1;
        end
      endcase
    end

    if (rst_i) keys_q <= '0;
    else if (run_i && digest_valid_i && step_q != EXTRACT) keys_q <= {keys_q[1279:0], digest_i};

    if (rst_i || (run_i && done_o)) pseudorandom_q <= '0;
    else if (run_i && digest_valid_i && step_q == EXTRACT) pseudorandom_q <= digest_i;
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(hash_input_holds, hash_valid_o, hash_ready_i, {hash_data_o, hash_end_o})
  `GF_ASSERT_IF(digest_is_expected, run_i && digest_valid_i, part_q == WAIT)
`endif
endmodule
