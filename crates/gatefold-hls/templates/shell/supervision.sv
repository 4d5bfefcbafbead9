  // ---- Errors, resets, loads and time

  logic [47:0] cycles_q;
  logic [31:7] input_address_q, output_address_q;
  logic [3:0] responses_q;
  logic halt, clear, resetting, misuse_q, moves, loads, finished, timing_q, loading_q, begins_q;

  assign worker_rst_i = clear;
  assign loads = load_word || load_end;
  assign status_ready = !resetting;
  assign status_idle = !resetting && !worker_busy_o && !worker_load_valid_i && !worker_wipe_i;
  assign status_load_room = !worker_load_valid_i;
  assign {cycles_high_count, cycles_low_count} = cycles_q;
  assign moves = wake || m_axi_rvalid != '0 || m_axi_bvalid != '0
      || (worker_s_axis_tvalid && worker_s_axis_tready)
      || (worker_m_axis_tvalid && worker_m_axis_tready);

  always_ff @(posedge clk_i) begin
    responses_q <= '0;
    for (int p = 0; p < PORTS; p++) begin
      if (m_axi_rvalid[p] && m_axi_rresp[2*p+1]) responses_q[0] <= 1'b1;
      if (m_axi_bvalid[p] && m_axi_bresp[2*p+1]) responses_q[1] <= 1'b1;
      if (m_axi_rvalid[p] && &m_axi_rresp[2*p+:2]) responses_q[2] <= 1'b1;
      if (m_axi_bvalid[p] && &m_axi_bresp[2*p+:2]) responses_q[3] <= 1'b1;
    end
    misuse_q <= refused
        || (input_address && input_address_start[6:0] != '0)
        || (output_address && output_address_start[6:0] != '0)
        || (input_length && !status_input_room)
        || (output_length && !status_output_room)
        || (output_length && (output_length_bytes[6:0] != '0 || output_length_bytes == '0))
        || (control && control_collect && !status_filled)
        || (loads && worker_load_valid_i);
  end

  gf_supervisor #(
      .ERRORS(4)
  ) u_supervisor (
      .clk_i,
      .rst_i,
      .reset_i    (control && control_reset),
      .bus_busy_i (status_bus_busy),
      .resetting_o(resetting),
      .halt_o     (halt),
      .clear_o    (clear),
      .errors_i   ({misuse_q, responses_q[3:2] != '0, responses_q[1:0]}),
      .errors_o   ({status_misuse, status_no_slave, status_write_error, status_read_error}),
      .watch_i    (watch),
      .moves_i    (moves),
      .timeout_i  (watchdog_cycles_i),
      .stalled_o  (status_stalled)
  );

  always_ff @(posedge clk_i) begin
    if (input_address) input_address_q <= input_address_start[31:7];
    if (output_address) output_address_q <= output_address_start[31:7];
    if (loads && !worker_load_valid_i) begin
      {worker_load_data_i, worker_load_last_i} <= {load_end ? load_end_data : load_word_data, load_end};
    end
    worker_wipe_i <= control && control_wipe;

    if (clear) begin
      {worker_s_axis_tid, worker_register_index_i, worker_load_valid_i} <= '0;
    end else begin
      if (input_number) worker_s_axis_tid <= input_number_id;
      if (counter) worker_register_index_i <= counter_index;
      worker_load_valid_i <= worker_load_valid_i ? !worker_load_ready_o : loads;
    end

    // The clock runs from a task's first buffer to its last byte, or through a load.
    begins_q <= !timing_q && (input_length || loads);
    if (clear || begins_q) cycles_q <= '0;
    else if (timing_q) cycles_q <= cycles_q + 1'b1;
    if (clear || finished || (loading_q && status_idle)) {timing_q, loading_q} <= '0;
    else if (input_length || loads) {timing_q, loading_q} <= {1'b1, loads};
  end
