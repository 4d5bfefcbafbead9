//! Counts the 36-kbit block RAMs that a worker's banks and table take.

use crate::shape::Shape;
use crate::table::{Part, Table, address_bits};

/// The least depth at which a table uses all of a block RAM's bits.
pub(crate) const BLOCK_RAM_ENTRIES: u32 = 512;
/// Tables up to this depth are made of LUTs.
pub(crate) const LUT_RAM_ENTRIES: u32 = 64;

pub(crate) fn bank_ram(shape: &Shape) -> f64 {
    let one = block_ram(shape.bank_depth, shape.key_bits() + 1)
        + block_ram(shape.bank_depth, shape.accumulator_bits());
    one * f64::from(shape.banks)
}

pub(crate) fn table_ram(table: &Table, lanes: u32) -> f64 {
    let one = |read: &Part| block_ram(1 << address_bits(read.entries), read.bits);
    table.reads.iter().map(one).sum::<f64>() * f64::from(lanes.div_ceil(2))
}

fn block_ram(depth: u32, bits: u32) -> f64 {
    // An 18-kbit block is 512 entries of 36 bits, 1,024 of 18 or 2,048 of 9.
    let block_bits = 36 * BLOCK_RAM_ENTRIES / depth.clamp(BLOCK_RAM_ENTRIES, 2048);
    let stacked = if depth <= LUT_RAM_ENTRIES { 0 } else { depth.div_ceil(2048) };
    f64::from(bits.div_ceil(block_bits)) * f64::from(stacked) / 2.0
}
