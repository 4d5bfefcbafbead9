// Decrypts one number with the key in gf_key_store, in a time that depends only on the key's size.
//
// Both streams are big-endian, as in PKCS #1, and as long as n. The result goes out again and
// again until rst_i, which wipes the working memory before the next number is taken.
module gf_rsa (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        identity_valid_i,
    input  logic [31:0] identity_data_i,
    input  logic        identity_last_i,
    output logic        provisioned_o,
    output logic        large_o,           // 3072 bits, not 2048
    input  logic        in_valid_i,
    output logic        in_ready_o,
    input  logic [31:0] in_data_i,         // the first byte lowest
    output logic        out_valid_o,
    input  logic        out_ready_i,
    output logic [ 7:0] out_data_o,
    output logic        in_range_o         // with the result: the input was below n
);
  localparam logic [5:0] INPUT = 20, RESULT = 22, MODULUS = 32;

  typedef enum logic [2:0] {
    WIPE,
    TAKE,
    RUN,
    FETCH,
    AWAIT,
    GIVE
  } state_e;

  state_e state_q;
  logic [9:0] wiped_q;
  logic done;

  // Both streams pass the words of two slots from the top.
  logic [4:0] passed_q, word;
  logic [2:0] byte_q;
  logic lower_q, word_ends, number_ends;

  assign word = (large_o ? 5'd23 : 5'd15) - passed_q;
  assign in_ready_o = state_q == TAKE;
  assign out_valid_o = state_q == GIVE;
  assign word_ends = in_ready_o ? in_valid_i && byte_q[2] : out_valid_o && out_ready_i && &byte_q;
  assign number_ends = lower_q && word == '0;

  logic [63:0] taken_q;
  logic [31:0] in_number;
  logic comparing_q, differs_q;

  assign in_number = {in_data_i[7:0], in_data_i[15:8], in_data_i[23:16], in_data_i[31:24]};

  // Slots below 32 are the working memory, and the others the key store's.
  (* no_rw_check *) logic [63:0] memory[1024];
  logic [10:0] read_address, program_read_address;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [10:0] write_address, program_write_address;  // the key store is never written
  /* verilator lint_on UNUSEDSIGNAL */
  logic [63:0] memory_q, key_word, word_q, write_data, program_data;
  logic from_key_q, write, program_write;

  assign out_data_o = word_q[{~byte_q, 3'b0}+:8];

  always_comb begin
    case (state_q)
      RUN:        read_address = program_read_address;
      WIPE, TAKE: read_address = {MODULUS + 6'(!lower_q), word};
      default:    read_address = {RESULT + 6'(!lower_q), word};
    endcase
    case (state_q)
      WIPE: begin
        write         = 1'b1;
        write_address = {1'b0, wiped_q};
        write_data    = '0;
      end
      TAKE: begin
        write         = word_ends;
        write_address = {INPUT + 6'(!lower_q), word};
        write_data    = {taken_q[31:0], in_number};
      end
      default: begin
        write         = program_write;
        write_address = program_write_address;
        write_data    = program_data;
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (write) memory[write_address[9:0]] <= write_data;
    memory_q   <= memory[read_address[9:0]];
    from_key_q <= read_address[10];
    // A block RAM's output is too slow for more than this.
    word_q     <= from_key_q ? key_word : memory_q;
  end

  gf_key_store u_key_store (
      .clk_i,
      .valid_i  (identity_valid_i),
      .data_i   (identity_data_i),
      .last_i   (identity_last_i),
      .locked_o (provisioned_o),
      .large_o,
      .address_i(read_address[7:0]),
      .data_o   (key_word)
  );

  gf_rsa_program #(
      .INPUT (INPUT),
      .RESULT(RESULT)
  ) u_program (
      .clk_i,
      .rst_i,
      .large_i        (large_o),
      .run_i          (state_q == RUN),
      .done_o         (done),
      .read_address_o (program_read_address),
      .read_data_i    (word_q),
      .write_o        (program_write),
      .write_address_o(program_write_address),
      .write_data_o   (program_data)
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      state_q <= WIPE;
      {wiped_q, passed_q, lower_q, byte_q, taken_q, comparing_q, differs_q, in_range_o} <= '0;
    end else begin
      comparing_q <= in_ready_o && word_ends;
      if (comparing_q && !differs_q) begin
        differs_q  <= taken_q != word_q;
        in_range_o <= taken_q < word_q;
      end
      if (word_ends) begin
        passed_q <= word == '0 ? '0 : passed_q + 1'b1;
        if (word == '0) lower_q <= !lower_q;
      end
      case (state_q)
        WIPE: begin
          wiped_q <= wiped_q + 1'b1;
          if (&wiped_q) state_q <= TAKE;
        end
        TAKE:
        if (in_valid_i) begin
          byte_q  <= byte_q + 3'd4;
          taken_q <= {taken_q[31:0], in_number};
          if (word_ends && number_ends) state_q <= RUN;
        end
        RUN:   if (done) state_q <= FETCH;
        FETCH: state_q <= AWAIT;
        AWAIT: state_q <= GIVE;
        default:
        if (out_ready_i) begin
          byte_q <= byte_q + 1'b1;
          if (word_ends) state_q <= FETCH;
        end
      endcase
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(rst_i)

  `GF_ASSERT_HANDSHAKE(output_holds, out_valid_o, out_ready_i, out_data_o)
  `GF_ASSERT_IF(input_waits_for_a_key, in_valid_i && in_ready_o, provisioned_o)
  `GF_ASSERT_IF(program_writes_only_working_memory, program_write,
                state_q == RUN && !program_write_address[10])
`endif
endmodule
