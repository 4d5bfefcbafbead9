  localparam logic [2:0] WRONG_STREAM = 3'd4;

  logic legal_valid, legal_ready, legal_pair, foreign;
  logic [2:0] shuffle_error;
  logic records_valid, records_ready, records_last;
  logic [8*BUS_BYTES-1:0] records_data;
  logic [BUS_BYTES-1:0] records_keep;

  assign input_error  = foreign ? WRONG_STREAM : shuffle_error;
  assign records_data = shuffle_data;
  assign records_keep = records_last ? '0 : '1;

  gf_shuffle_reader #(
      .BUS_BYTES   (BUS_BYTES),
      .PAIR_BEATS  ({{ role.reducer.pair_beats }}),
      .WHOLE_FRAMES({{ role.sealed | int }})
  ) u_shuffle_reader (
      .clk_i,
      .rst_i      (reset),
      .in_valid_i (shuffle_valid),
      .in_ready_o (shuffle_ready),
      .in_data_i  (shuffle_data),
      .in_keep_i  (shuffle_keep),
      .in_last_i  (shuffle_last),
      .out_valid_o(legal_valid),
      .out_ready_i(legal_ready),
      .out_pair_o (legal_pair),
      .error_o    (shuffle_error)
  );

  gf_barrier u_barrier (
      .clk_i,
      .rst_i      (reset),
      .idle_o     (barrier_idle),
      .set_i      (described),
      .inputs_i   (inputs),
      .left_o,
      .in_valid_i (legal_valid),
      .in_ready_o (legal_ready),
      .in_number_i(number),
      .in_used_i  (legal_pair),
      .in_last_i  (shuffle_last),
      .foreign_o  (foreign),
      .out_valid_o(records_valid),
      .out_ready_i(records_ready),
      .out_last_o (records_last)
  );
