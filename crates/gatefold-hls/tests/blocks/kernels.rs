//! Hand-written kernels, so that the worker's fixed part is tested apart from the compiler.

use gatefold_device::SourceFile;
use gatefold_hls::{LeafLayout, Records, Shape, sources};
use gatefold_ir::{Layout, Type, WordRule};

/// Counts words. A word of 13 bytes faults, with its first byte as the code, if it starts with `q`.
pub fn word_count(rule: WordRule, bus_bits: u32, lanes: u32, banks: u32, bank_depth: u32) -> Shape {
    Shape {
        title: "word count".into(),
        records: Records::Words(rule),
        bus_bits,
        lanes,
        banks,
        bank_depth,
        emits: 1,
        map_latency: 1,
        reduce_latency: 0,
        fault_bits: 8,
        key: slots(&[(128, Type::unsigned(128))]),
        accumulator: slots(&[(48, Type::unsigned(48))]),
        value_bits: 1,
        features: Default::default(),
    }
}

const WORD_MAP: &str = "{
    record_i[132:128] == 5'd13 && record_i[7:0] == \"q\" ? record_i[7:0] : 8'd0,
    1'b1, record_i[127:0], 1'b1}";

/// Takes rows of three bytes `[flags, a, b]`, and emits `(a, b)` for bit 0 of the flags and
/// `(b, a)` for bit 1. Flags of 255 fault with code `a`. The key is read as a signed 5-bit leaf
/// of an `i16` below an unsigned 3-bit leaf of a `u8`.
pub fn row_sums(bus_bits: u32, lanes: u32, banks: u32, reduce_latency: u32) -> Shape {
    Shape {
        title: "row sums".into(),
        records: Records::Rows { bytes: 3 },
        bus_bits,
        lanes,
        banks,
        bank_depth: 4,
        emits: 2,
        map_latency: 3,
        reduce_latency,
        fault_bits: 8,
        key: slots(&[(5, Type::signed(16)), (3, Type::unsigned(8))]),
        accumulator: slots(&[(30, Type::unsigned(32))]),
        value_bits: 8,
        features: Default::default(),
    }
}

const ROW_MAP: &str = "{
    &record_i[7:0] ? record_i[15:8] : 8'd0,
    record_i[1:0], record_i[23:8], record_i[15:8], record_i[23:16]}";

fn slots(leaves: &[(u32, Type)]) -> Vec<LeafLayout> {
    let types: Vec<Type> = leaves.iter().map(|leaf| leaf.1).collect();
    let fields = Layout::packed(&types).fields.into_iter();
    let slot =
        |(field, &(bits, ty)): (_, &(u32, Type))| LeafLayout { bits, signed: ty.signed, field };
    fields.zip(leaves).map(slot).collect()
}

/// The worker for a shape made by [`word_count`] or [`row_sums`].
pub fn design(shape: &Shape) -> Vec<SourceFile> {
    let (record_bits, map) = match shape.records {
        Records::Words(_) => (133, WORD_MAP),
        Records::Rows { bytes } => (8 * bytes, ROW_MAP),
        other => panic!("these tests have no kernel for {other:?}"),
    };
    design_with(shape, record_bits, map)
}

/// A worker whose `map` is an expression for `{fault, emit, key, value}`, and whose `reduce` adds.
pub fn design_with(shape: &Shape, record_bits: usize, map: &str) -> Vec<SourceFile> {
    let Shape { emits, fault_bits, value_bits, map_latency, reduce_latency, .. } = *shape;
    let (key_bits, acc_bits) = (shape.key_bits(), shape.accumulator_bits());
    let result_bits = fault_bits + emits * (1 + key_bits + value_bits);
    let map = format!(
        "module gatefold_map (
            input logic clk_i, advance_i,
            input logic [{record_bits}-1:0] record_i,
            output logic [{fault_bits}-1:0] fault_o,
            output logic [{emits}-1:0] emit_o,
            output logic [{emits}*{key_bits}-1:0] key_o,
            output logic [{emits}*{value_bits}-1:0] value_o);
          localparam int BITS = {result_bits} * {map_latency};
          logic [BITS-1:0] stages_q;
          always_ff @(posedge clk_i) if (advance_i) stages_q <= BITS'({{stages_q, {map}}});
          assign {{fault_o, emit_o, key_o, value_o}} = stages_q[BITS-1-:{result_bits}];
        endmodule\n"
    );
    let reduce = format!(
        "module gatefold_reduce (
            input logic clk_i, hit_i,
            input logic [{acc_bits}-1:0] stored_i,
            input logic [{value_bits}-1:0] value_i,
            output logic [{acc_bits}-1:0] result_o);
          localparam int BITS = {acc_bits} * ({reduce_latency} + 1);
          logic [BITS-1:0] stages, stages_q;
          assign stages = BITS'({{stages_q, (hit_i ? stored_i : '0) + {acc_bits}'(value_i)}});
          always_ff @(posedge clk_i) stages_q <= stages;
          assign result_o = stages[BITS-1-:{acc_bits}];
        endmodule\n"
    );
    let mut files = sources(shape);
    files.push(SourceFile { name: "gatefold_map.sv".into(), text: map });
    files.push(SourceFile { name: "gatefold_reduce.sv".into(), text: reduce });
    files
}
