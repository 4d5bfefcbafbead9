{% set mapper = role.mapper %}
{% set key_bytes = mapper.key_bytes if mapper.prf else 0 %}
  // ---- Partition

  logic key_valid, key_ready, mac_valid, mac_ready;
  logic [{{ 8 * (key_bytes or 1) - 1 }}:0] key;
  logic [15:0] mac;
  logic parts_valid, parts_ready, ends_frame, closing, parts_last;
  logic [8*BUS_BYTES-1:0] parts_data;
  logic [4:0] part;
  logic unused_keep;  // every beat is full

  assign unused_keep = ^entries_keep;

  gf_partitioner #(
      .BUS_BYTES  (BUS_BYTES),
      .KEY_BYTES  ({{ key_bytes }}),
      .PAIR_BEATS ({{ mapper.pair_beats }}),
      .PARTITIONS ({{ mapper.partitions }}),
      .QUEUE_DEPTH({{ mapper.queue_depth }}),
      .SEALED     ({{ role.sealed | int }})
  ) u_partitioner (
      .clk_i,
      .rst_i           (reset),
      .wipe_i          ({{ "wipe" if role.sealed else "1'b0" }}),
      .in_valid_i      (entries_valid),
      .in_ready_o      (entries_ready),
      .in_data_i       (entries_data),
      .in_last_i       (entries_last),
      .key_valid_o     (key_valid),
      .key_ready_i     (key_ready),
      .key_o           (key),
      .mac_valid_i     (mac_valid),
      .mac_ready_o     (mac_ready),
      .mac_i           (mac),
      .out_valid_o     (parts_valid),
      .out_ready_i     (parts_ready),
      .out_data_o      (parts_data),
      .out_part_o      (part),
      .out_ends_frame_o(ends_frame),
      .out_closing_o   (closing),
      .out_last_o      (parts_last),
      .busy_o          (partitioner_busy)
  );

{% if mapper.prf %}
  {{ mapper.prf }} #(
      .BYTES    ({{ key_bytes }}),
      .UNITS    ({{ mapper.units }}),
      .MAC_BYTES(2)
  ) u_prf (
      .clk_i,
      .rst_i      (reset),
      .key_i      ({{ "partition_key_i" if role.sealed else "256'b0" }}),
      .in_valid_i (key_valid),
      .in_ready_o (key_ready),
      .in_data_i  (key),
      .out_valid_o(mac_valid),
      .out_ready_i(mac_ready),
      .out_mac_o  (mac)
  );
{% else %}
  // One partition needs no PRF.
  logic unused_key;

  assign {key_ready, mac_valid, mac} = {2'b11, 16'd0};
  assign unused_key = ^{key_valid, key, mac_ready};
{% endif %}
