//! Bounds on a job's size, set far above real use, so that no file exhausts time, memory or stack.

pub(crate) use gatefold_ir::limits::{
    ACCUMULATOR_BYTES, ITEM_BYTES, KMER_BASES, LEAVES, LOOP_DEPTH, PAIR_BYTES_PER_RECORD,
    PAIRS_PER_RECORD, TABLE_LEAVES, TABLES, WINDOW_BYTES,
};

pub(crate) const SOURCE_BYTES: usize = 1 << 20;
/// Bytes in a `Text`.
pub(crate) const TEXT_BYTES: usize = 256;
/// Variants of an enum.
pub(crate) const VARIANTS: usize = 1 << 10;
/// Bases in a `Read`, which with its qualities and its name must fit in a row.
pub(crate) const READ_BASES: usize = 8000;
/// Places of a `Decimal`.
pub(crate) const DECIMAL_PLACES: usize = 18;
/// Items that are being resolved, and calls that are being inlined, inside one another.
pub(crate) const CALL_DEPTH: usize = 64;
/// Expressions, types and arms of a `match` inside one another, through all calls.
pub(crate) const NESTING: usize = 1 << 14;
/// Types inside one another, through all definitions.
pub(crate) const TYPE_DEPTH: usize = 256;
/// Parts of one type. `INFERENCE_WORK` bounds the parts that inference visits in the whole job.
pub(crate) const TYPE_PARTS: usize = 4 * LEAVES;
pub(crate) const INFERENCE_WORK: usize = 1 << 24;
/// Values that lowering may compute, with every call inlined.
pub(crate) const LOWERING_WORK: usize = 1 << 22;
/// Nodes that lowering may make for one function, before any loop is unrolled.
pub(crate) const LOWERED_NODES: usize = 1 << 20;
pub(crate) const LOOP_TRIPS: u32 = 1 << 16;
/// Trips of a `while` or a `loop`, each of which is lowered on its own.
pub(crate) const WHILE_TRIPS: u32 = 1 << 10;
/// Rows that `finish` emits for one key. Those of a whole batch of keys are in memory at once.
pub(crate) const ROWS_PER_KEY: u64 = 256;
/// Operations that `map` executes for one record, or `finish` for one key.
pub(crate) const MAP_STEPS: u64 = 1 << 24;
/// Operations that `reduce` executes for two values.
pub(crate) const REDUCE_STEPS: u64 = 1 << 20;
/// Operations in a function for which it is still worth simplifying to get below its own limit.
pub(crate) const FOLDED_STEPS: u64 = 1 << 25;
/// Alternatives of one pattern, with every `|` multiplied out.
pub(crate) const ALTERNATIVES: usize = 1 << 10;
pub(crate) const STACK_BYTES: usize = 256 << 20;
pub(crate) const BRACKET_DEPTH: usize = 128;
/// Tokens in the statements that enclose any one point.
pub(crate) const OPEN_TOKENS: usize = 8192;

pub(crate) fn too_long() -> String {
    format!("a job file has at most {SOURCE_BYTES} bytes")
}
