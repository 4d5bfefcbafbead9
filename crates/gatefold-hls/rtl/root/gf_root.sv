// The root of trust: unwraps a job's key, loads the job's design, and only then gives out keys.
//
// A load is the wrapped key and then the design's frames (docs/reference/format.md), with byte 0 of
// every port in bits 7:0. It ends with loaded_o or rejected_o, which stay until the next load or
// wipe. Anyone can wrap a key, and the digest is known last, so what left the configuration port
// may be used only with loaded_o. Bad padding is rejected just as a forged first frame is. After a
// rejection, words are dropped up to load_last_i.
//
// rst_i and wipe_i do the same: they forget the job, and any load that has begun. When busy_o
// falls, nothing secret is left but the key store and the five outputs.
module gf_root #(
    parameter logic [255:0] ONLY_DESIGN = '0,   // if not zero, what SHA-256(design) must be
    parameter int           MOST_FRAMES = 4096  // in a design
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         identity_valid_i,  // to gf_key_store
    input  logic [ 31:0] identity_data_i,
    input  logic         identity_last_i,
    input  logic         load_valid_i,
    output logic         load_ready_o,
    input  logic [ 31:0] load_data_i,
    input  logic         load_last_i,
    output logic         config_valid_o,
    input  logic         config_ready_i,
    output logic [ 31:0] config_data_o,
    input  logic         wipe_i,
    output logic         busy_o,
    output logic         loaded_o,
    output logic         rejected_o,
    output logic [255:0] task_key_o,        // these five are zero without loaded_o
    output logic [255:0] input_key_o,
    output logic [255:0] output_key_o,
    output logic [255:0] seed_o,
    output logic [255:0] partition_key_o
);
  typedef enum logic [2:0] {
    CLEAR,      // reset every block
    SCRUB,      // wait for their RAMs, and for the end of the host's words
    IDLE,
    UNWRAP,
    CLEAR_RSA,
    DERIVE,
    LOAD
  } state_e;

  typedef struct packed {logic [255:0] digest, salt, job_key;} payload_t;

  typedef struct packed {
    logic       valid;
    logic       is_end;
    logic [7:0] data;
  } item_t;

  state_e state_q;
  payload_t payload_q;
  logic trusted_q;  // the wrapped key was below n, and well padded
  logic sending_q;  // the host's last word is still to come
  logic clear_q, clear_rsa_q;  // the states that reset blocks, decoded ahead for their many loads
  logic abort;

  assign abort  = rst_i || wipe_i;
  assign busy_o = state_q != IDLE;

  // One hash serves the three stages in turn. The register cuts every path between them and it.
  item_t item_q, mask_item, subkey_item, check_item;
  logic [255:0] hash_key, digest;
  logic keyed_q, item_ready, hash_ready, digest_valid, mask_ready;

  assign hash_ready = !item_q.valid;

  always_ff @(posedge clk_i) begin
    keyed_q <= state_q == DERIVE;
    if (clear_q || (item_q.valid && item_ready)) item_q <= '0;
    else if (hash_ready) begin
      item_q <= state_q == UNWRAP ? mask_item : state_q == DERIVE ? subkey_item : check_item;
    end
  end

  gf_hmac u_hash (
      .clk_i,
      .rst_i       (clear_q),
      .keyed_i     (keyed_q),
      .key_i       (hash_key),
      .in_valid_i  (item_q.valid),
      .in_ready_o  (item_ready),
      .in_data_i   (item_q.data),
      .in_end_i    (item_q.is_end),
      .out_valid_o (digest_valid),
      .out_ready_i (state_q != UNWRAP || mask_ready),
      .out_digest_o(digest)
  );

  logic [7:0] encoded, payload_byte;
  logic provisioned, large_key, rsa_ready, encoded_valid, encoded_ready, in_range;
  logic payload_valid, decoded, padded;

  gf_rsa u_rsa (
      .clk_i,
      .rst_i        (clear_rsa_q),
      .identity_valid_i,
      .identity_data_i,
      .identity_last_i,
      .provisioned_o(provisioned),
      .large_o      (large_key),
      .in_valid_i   (load_valid_i && state_q == UNWRAP),
      .in_ready_o   (rsa_ready),
      .in_data_i    (load_data_i),
      .out_valid_o  (encoded_valid),
      .out_ready_i  (encoded_ready),
      .out_data_o   (encoded),
      .in_range_o   (in_range)
  );

  gf_oaep u_oaep (
      .clk_i,
      .rst_i          (clear_rsa_q),
      .large_i        (large_key),
      .in_valid_i     (encoded_valid),
      .in_ready_o     (encoded_ready),
      .in_data_i      (encoded),
      .payload_valid_o(payload_valid),
      .payload_data_o (payload_byte),
      .done_o         (decoded),
      .padded_o       (padded),
      .hash_valid_o   (mask_item.valid),
      .hash_ready_i   (hash_ready),
      .hash_data_o    (mask_item.data),
      .hash_end_o     (mask_item.is_end),
      .digest_valid_i (digest_valid),
      .digest_ready_o (mask_ready),
      .digest_i       (digest)
  );

  logic [255:0] design_key, task_key, input_key, output_key, seed, partition_key;
  logic derived;

  gf_subkeys u_subkeys (
      .clk_i,
      .rst_i          (clear_q),
      .run_i          (state_q == DERIVE),
      .job_key_i      (payload_q.job_key),
      .salt_i         (payload_q.salt),
      .design_digest_i(payload_q.digest),
      .done_o         (derived),
      .design_key_o   (design_key),
      .task_key_o     (task_key),
      .input_key_o    (input_key),
      .output_key_o   (output_key),
      .seed_o         (seed),
      .partition_key_o(partition_key),
      .hash_key_o     (hash_key),
      .hash_valid_o   (subkey_item.valid),
      .hash_ready_i   (hash_ready),
      .hash_data_o    (subkey_item.data),
      .hash_end_o     (subkey_item.is_end),
      .digest_valid_i (digest_valid),
      .digest_i       (digest)
  );

  item_t design_item;
  logic loader_idle, loader_ready, design_ready, failed, checked, right;

  gf_loader #(
      .MOST_FRAMES(MOST_FRAMES)
  ) u_loader (
      .clk_i,
      .rst_i       (abort || clear_q),
      .idle_o      (loader_idle),
      .start_i     (state_q == LOAD),
      .key_i       (design_key),
      .trusted_i   (trusted_q),
      .in_valid_i  (load_valid_i),
      .in_ready_o  (loader_ready),
      .in_data_i   (load_data_i),
      .in_last_i   (load_last_i),
      .config_valid_o,
      .config_ready_i,
      .config_data_o,
      .hash_valid_o(design_item.valid),
      .hash_ready_i(design_ready),
      .hash_data_o (design_item.data),
      .hash_end_o  (design_item.is_end),
      .failed_o    (failed)
  );

  gf_design_check #(
      .ONLY_DESIGN(ONLY_DESIGN)
  ) u_check (
      .clk_i,
      .rst_i          (clear_q),
      .run_i          (state_q == LOAD),
      .salt_i         (payload_q.salt),
      .design_digest_i(payload_q.digest),
      .in_valid_i     (design_item.valid),
      .in_ready_o     (design_ready),
      .in_data_i      (design_item.data),
      .in_end_i       (design_item.is_end),
      .done_o         (checked),
      .right_o        (right),
      .hash_valid_o   (check_item.valid),
      .hash_ready_i   (hash_ready),
      .hash_data_o    (check_item.data),
      .hash_end_o     (check_item.is_end),
      .digest_valid_i (digest_valid),
      .digest_i       (digest)
  );

  logic start, ends, accept, reject;

  assign start  = state_q == IDLE && load_valid_i;
  assign ends   = load_valid_i && load_ready_o && load_last_i;
  assign accept = state_q == LOAD && checked && right;

  always_comb begin
    case (state_q)
      SCRUB:   load_ready_o = sending_q;
      UNWRAP:  load_ready_o = rsa_ready;
      default: load_ready_o = loader_ready;
    endcase
    case (state_q)
      IDLE:    reject = start && !provisioned;
      UNWRAP:  reject = ends;
      LOAD:    reject = failed || (checked && !right);
      default: reject = 1'b0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (abort || accept || reject) state_q <= CLEAR;
    else begin
      case (state_q)
        CLEAR:     state_q <= SCRUB;
        SCRUB:     if (rsa_ready && loader_idle && !sending_q) state_q <= IDLE;
        IDLE:      if (start) state_q <= UNWRAP;
        UNWRAP:    if (decoded) state_q <= CLEAR_RSA;
        CLEAR_RSA: state_q <= DERIVE;
        DERIVE:    if (derived) state_q <= LOAD;
        default:   ;
      endcase
    end
    clear_q     <= abort || accept || reject;
    clear_rsa_q <= abort || accept || reject || (state_q == UNWRAP && decoded);
    sending_q   <= !abort && (start || (sending_q && !ends));
    rejected_o  <= !abort && (reject || (rejected_o && !start));

    if (clear_q) begin
      payload_q <= '0;
      trusted_q <= 1'b0;
    end else begin
      if (payload_valid) payload_q <= {payload_byte, payload_q[767:8]};
      if (derived) payload_q.job_key <= '0;
      if (decoded) trusted_q <= in_range && padded;
    end

    if (abort || start) begin
      {loaded_o, task_key_o, input_key_o, output_key_o, seed_o, partition_key_o} <= '0;
    end else if (accept) begin
      loaded_o        <= 1'b1;
      task_key_o      <= task_key;
      input_key_o     <= input_key;
      output_key_o    <= output_key;
      seed_o          <= seed;
      partition_key_o <= partition_key;
    end
  end

`ifdef GATEFOLD_ASSERTIONS
  `include "gf_assert.svh"
  `GF_ASSERT_OUTSIDE_RESET(abort)

  // A wipe counts as a reset here. u_loader asserts the configuration port's handshake.
  `GF_ASSERT_HANDSHAKE(load_holds, load_valid_i, load_ready_o, {load_data_i, load_last_i})
  `GF_ASSERT(one_verdict_at_most, !(loaded_o && rejected_o))
  `GF_ASSERT_IF(keys_are_zero_unless_loaded, !loaded_o,
                (task_key_o | input_key_o | output_key_o | seed_o | partition_key_o) == '0)
  `GF_ASSERT_IF(configuration_leaves_only_in_a_load, config_valid_o, state_q == LOAD)
`endif
endmodule
