//! Bounds on a valid job, set far above real use.

/// Integers in one value.
pub const LEAVES: usize = 1 << 16;
/// Bytes in a `Window`, or in a pattern.
pub const WINDOW_BYTES: usize = 256;
/// Patterns of a job on matches.
pub const PATTERNS: usize = 1 << 20;
/// Bytes in those patterns, if each were as long as its job allows.
pub const PATTERN_BYTES: usize = 1 << 24;
/// Bases in a k-mer, which is one leaf.
pub const KMER_BASES: u32 = 64;
/// Bytes in all the strings and regular expressions with which a job tests its texts.
pub const TEST_BYTES: usize = 1 << 16;
/// Bytes that those regular expressions take when they are compiled.
pub const COMPILED_TEST_BYTES: usize = 16 << 20;
/// Integers in a `Table` or a `Map`. A row's number must fit a `u32`, and its bytes the address space.
pub const TABLE_LEAVES: usize = if usize::BITS > 32 { 1 << 31 } else { 1 << 26 };
/// Tables of one job.
pub const TABLES: usize = 64;
/// Integers in all the tables of a job that goes to a device or into a bundle, each of whose tasks
/// carries them.
pub const SENT_TABLE_LEAVES: usize = 1 << 26;
/// Bytes in a row, a key or a value.
pub const ITEM_BYTES: usize = 1 << 14;
/// Bytes in an accumulator, where each byte of a value may have gained guard bits and a flag.
pub const ACCUMULATOR_BYTES: usize = 16 * ITEM_BYTES;
/// Pairs from one record.
pub const PAIRS_PER_RECORD: u64 = 1 << 16;
/// Bytes in all the pairs of one record, which the CPU holds at once.
pub const PAIR_BYTES_PER_RECORD: u64 = 1 << 26;
/// Loops inside one another. Passes recurse once for each.
pub const LOOP_DEPTH: usize = 256;
/// Operations in one run of a kernel: the front end's limit, and room for what it adds afterwards.
pub const STEPS: u64 = 1 << 28;
/// Checks in a job.
pub const SITES: u32 = 1 << 24;
