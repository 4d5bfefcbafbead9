  // ---- Split

  logic records_valid, records_ready, advance, cut_row, split_busy;
  logic [LANES-1:0] record_lanes, bypassed_lanes, breaks, second_bytes;
  logic [LANES*RECORD_BITS-1:0] records;
  logic text_valid, text_ready;
  logic [8*TEXT_BYTES-1:0] text_data;
  logic [47:0] text_end;

{% if text_port %}
  logic long_valid, long_ready, splitter_busy, text_busy;
  logic [8*TEXT_BYTES-1:0] long_data;
  logic [47:0] long_end;

{% if words %}
  gf_word_splitter #(
      .LANES     (LANES),
      .LETTERS   (256'h{{ words.letters }}),
      .UPPER_CASE(1'b{{ words.upper_case | int }})
  ) u_splitter (
      .clk_i,
      .rst_i         (restart),
      .in_valid_i    (beat_valid || wipe),
      .in_ready_o    (beat_ready),
      .in_data_i     (beat_data),
      .in_keep_i     (beat_keep),
      .in_last_i     (beat_last),
      .out_valid_o   (records_valid),
      .out_ready_i   (records_ready),
      .out_lanes_o   (record_lanes),
      .out_records_o (records),
      .out_bypassed_o(bypassed_lanes),
      .out_second_o  (second_bytes),
      .text_valid_o  (long_valid),
      .text_ready_i  (long_ready),
      .text_data_o   (long_data),
      .text_end_o    (long_end),
      .busy_o        (splitter_busy)
  );

{% else %}
  logic words_advance, first_word;
  logic [63:0] next_word, word;
  logic [{{ splitter.fixed_words + splitter.texts - 1 }}:0] field;

  gf_text_splitter #(
      .FIXED_WORDS({{ splitter.fixed_words }}),
      .TEXTS      ({{ splitter.texts }})
  ) u_splitter (
      .clk_i,
      .rst_i       (restart),
      .in_valid_i  (beat_valid),
      .in_ready_o  (beat_ready),
      .in_data_i   (beat_data),
      .in_keep_i   (beat_keep),
      .in_last_i   (beat_last),
      .advance_o   (words_advance),
      .next_word_o (next_word),
      .word_o      (word),
      .field_o     (field),
      .first_o     (first_word),
      .out_valid_o (records_valid),
      .out_ready_i (records_ready),
      .out_passed_o(bypassed_lanes),
      .text_valid_o(long_valid),
      .text_ready_i(long_ready),
      .text_data_o (long_data),
      .text_end_o  (long_end),
      .cut_o       (cut_row),
      .busy_o      (splitter_busy)
  );

  gatefold_probes u_probes (
      .clk_i,
      .rst_i      (restart),
      .advance_i  (words_advance),
      .next_word_i(next_word),
      .word_i     (word),
      .field_i    (field),
      .first_i    (first_word),
      .record_o   (records)
  );

  assign record_lanes = !bypassed_lanes;
  assign second_bytes = '0;

{% endif %}
  gf_fifo #(
      .WIDTH (48 + 8 * TEXT_BYTES),
      .DEPTH (QUEUE_DEPTH),
      .SEALED(SEALED)
  ) u_text (
      .clk_i,
      .rst_i,
      .wipe_i     (wipe),
      .in_valid_i (long_valid),
      .in_ready_o (long_ready),
      .in_data_i  ({long_end, long_data}),
      .out_valid_o(text_valid),
      .out_ready_i(text_ready),
      .out_data_o ({text_end, text_data}),
      .busy_o     (text_busy)
  );

  assign split_busy = splitter_busy || text_busy;
{% if words %}
  assign cut_row    = 1'b0;
{% endif %}
  assign breaks     = '0;
{% elif splitter.kmers is defined %}
  gf_kmer_splitter #(
      .LANES(LANES),
      .K    ({{ splitter.kmers }})
  ) u_splitter (
      .clk_i,
      .rst_i        (restart),
      .in_valid_i   (beat_valid || wipe),
      .in_ready_o   (beat_ready),
      .in_data_i    (beat_data),
      .in_keep_i    (beat_keep),
      .out_valid_o  (records_valid),
      .out_ready_i  (records_ready),
      .out_lanes_o  (record_lanes),
      .out_records_o(records),
      .out_breaks_o (breaks)
  );

  assign split_busy = records_valid;
  assign cut_row    = 1'b0;
{% elif splitter.windows is defined %}
  gf_window_splitter #(
      .LANES(LANES),
      .BYTES({{ splitter.windows }})
  ) u_splitter (
      .clk_i,
      .rst_i        (restart),
      .tail_i       (header[128]),
      .in_valid_i   (beat_valid || wipe),
      .in_ready_o   (beat_ready),
      .in_data_i    (beat_data),
      .in_keep_i    (beat_keep),
      .in_last_i    (beat_last),
      .out_valid_o  (records_valid),
      .out_ready_i  (records_ready),
      .out_lanes_o  (record_lanes),
      .out_records_o(records),
      .busy_o       (split_busy)
  );

  assign cut_row = 1'b0;
  assign breaks  = '0;
{% else %}
  gf_row_splitter #(
      .LANES    (LANES),
      .ROW_BYTES(LANE_BYTES)
  ) u_splitter (
      .clk_i,
      .rst_i  (restart),
      .valid_i(beat_valid),
      .keep_i (beat_keep),
      .lanes_o(record_lanes),
      .cut_o  (cut_row)
  );

  assign records_valid = beat_valid;
  assign beat_ready    = records_ready;
  assign records       = beat_data;
  assign split_busy    = 1'b0;
  assign breaks        = '0;
{% endif %}
{% if not text_port %}

  // Every record is mapped, and none is passed to the host.
  logic unused_word_signals;
  assign unused_word_signals = text_ready ^ beat_last;
  assign {bypassed_lanes, second_bytes, text_valid, text_data, text_end} = '0;
{% endif %}

{% if initiation_interval > 1 %}
  // The lanes take records once in each initiation interval, so that stages can share multipliers.
  localparam int INITIATION_INTERVAL = {{ initiation_interval }};
  localparam int PHASE_BITS = $clog2(INITIATION_INTERVAL);

  logic [PHASE_BITS-1:0] phase_q;

  always_ff @(posedge clk_i) begin
    if (rst_i && !wipe) phase_q <= '0;
    else if (advance) phase_q <= phase_q == PHASE_BITS'(INITIATION_INTERVAL - 1) ? '0 : phase_q + 1'b1;
  end

  assign records_ready = advance && phase_q == '0;
{% else %}
  assign records_ready = advance;
{% endif %}

  logic records_taken;
  assign records_taken = records_valid && records_ready;

{% if positions %}
  logic [96*LANES-1:0] positions;

  gf_position #(
      .LANES(LANES)
  ) u_position (
      .clk_i,
      .rst_i      (restart),
      .taken_i    (records_taken),
      .breaks_i   (breaks),
      .positions_o(positions)
  );
{% else %}
  logic unused_positions;  // the job does not ask for origins
  assign unused_positions = ^{breaks, second_bytes};
{% endif %}
