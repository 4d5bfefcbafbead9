// One column of a job's table, which every lane reads once a cycle.
//
// It takes the entries of gf_setup that are numbered from FIRST. A block RAM has two ports, so
// there is a copy for every two lanes. Data follows an address by one cycle of advance_i; past
// the last entry it is unspecified.
module gf_table_ram #(
    parameter int LANES        = 3,
    parameter int WIDTH        = 8,
    parameter int ENTRIES      = 5,
    parameter int ADDRESS_BITS = 3,
    parameter int FIRST        = 2
) (
    input  logic                          clk_i,
    input  logic                          write_i,
    input  logic [                  31:0] number_i,
    input  logic [             WIDTH-1:0] entry_i,
    input  logic                          advance_i,
    input  logic [LANES*ADDRESS_BITS-1:0] addresses_i,
    output logic [       LANES*WIDTH-1:0] data_o
);
  if (LANES < 1 || ENTRIES < 1 || ADDRESS_BITS < 1 || ENTRIES > 1 << ADDRESS_BITS) begin : g_illegal
    $error("gf_table_ram: LANES and ENTRIES must be 1 at least, and addresses reach every entry");
  end

  logic [31:0] own_number;
  logic write;

  assign own_number = number_i - 32'(FIRST);
  assign write      = write_i && own_number < 32'(ENTRIES);

  for (genvar lane = 0; lane < LANES; lane += 2) begin : g_copy
    // Nothing is read while the table is written.
    (* no_rw_check *) logic [WIDTH-1:0] ram[1<<ADDRESS_BITS];
    logic [ADDRESS_BITS-1:0] address;
    logic [WIDTH-1:0] first_q;

    assign address = write_i ? own_number[ADDRESS_BITS-1:0]
                             : addresses_i[lane*ADDRESS_BITS+:ADDRESS_BITS];
    assign data_o[lane*WIDTH+:WIDTH] = first_q;

    always_ff @(posedge clk_i) begin
      if (write) ram[address] <= entry_i;
      if (advance_i) first_q <= ram[address];
    end

    if (lane + 1 < LANES) begin : g_second
      logic [WIDTH-1:0] second_q;

      assign data_o[(lane+1)*WIDTH+:WIDTH] = second_q;

      always_ff @(posedge clk_i) begin
        if (advance_i) second_q <= ram[addresses_i[(lane+1)*ADDRESS_BITS+:ADDRESS_BITS]];
      end
    end
  end
endmodule
