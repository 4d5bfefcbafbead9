{% if role.reducer %}
    // A task's descriptor, and then each input after its link, with TLAST at the end of each.
{% else %}
    // A task's descriptor, table and split, with TLAST at their end.
{% endif %}
    input  logic [{{ bus_bits - 1 }}:0] s_axis_tdata,
    input  logic [{{ bus_bits // 8 - 1 }}:0] s_axis_tkeep,
    input  logic s_axis_tlast,
    input  logic s_axis_tvalid,
    output logic s_axis_tready,

    // Its sealed result. If the task is rejected, TLAST comes early, on an empty beat.
    output logic [{{ bus_bits - 1 }}:0] m_axis_tdata,
    output logic [{{ bus_bits // 8 - 1 }}:0] m_axis_tkeep,
    output logic m_axis_tlast,
    output logic m_axis_tvalid,
    input  logic m_axis_tready,
{% if role.reducer %}

    output logic waiting_o,  // for an input
    output logic [15:0] left_o,  // the barrier's counter
{% endif %}
