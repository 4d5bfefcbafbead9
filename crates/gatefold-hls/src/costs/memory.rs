//! Estimates a RAM's area, following the rules by which Yosys chooses between LUT RAM and block
//! RAM.

use super::{Bill, select};
use crate::Shape;
use crate::table::{Table, TableRange, address_bits};

/// The costs that Yosys assigns to 18 kbit of block RAM, and to a slice of four LUTs used as RAM.
const BLOCK_PRICE: f64 = 129.0;
const SLICE_PRICE: f64 = 8.0;
/// The depths and widths that a block of 18 kbit can have. True dual-port RAMs cannot use the
/// first.
const BLOCK_SHAPES: [(u32, u32); 6] =
    [(512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ports {
    /// It reads and writes at one address.
    Single,
    /// It writes at one address, and reads at another.
    SimpleDual,
    /// It reads and writes at one address, and reads at another.
    TrueDual,
}

#[derive(Clone, Copy)]
pub(super) struct Ram {
    depth: u32,
    bits: u32,
    ports: Ports,
}

impl Ram {
    /// A bank's keys, and its accumulators.
    pub fn of_bank(shape: &Shape) -> [Ram; 2] {
        [(shape.key_bits() + 1, Ports::Single), (shape.accumulator_bits(), Ports::SimpleDual)]
            .map(|(bits, ports)| Ram { depth: shape.bank_depth, bits, ports })
    }

    /// The RAMs of the job's table. Each place in `map` that reads it has a copy for every two
    /// lanes.
    pub fn of_table(table: &Table, lanes: u32) -> impl Iterator<Item = Ram> {
        let copies = move |&TableRange { entries, bits, .. }: &TableRange| {
            let ports = move |lane| if lane + 1 < lanes { Ports::TrueDual } else { Ports::Single };
            let depth = 1 << address_bits(entries);
            (0..lanes).step_by(2).map(move |lane| Ram { depth, bits, ports: ports(lane) })
        };
        table.reads.iter().flat_map(copies)
    }

    /// If it is built from LUTs: the number of slices, and how many are stacked to reach its depth.
    fn slices(self) -> (f64, u32) {
        let (deepest, bits_in_32) = match self.ports {
            Ports::Single => (256, 8.0),
            Ports::SimpleDual => (64, 6.0),
            Ports::TrueDual => (128, 4.0),
        };
        let slices = f64::from(self.bits) * f64::from(self.depth.max(32) / 32) / bits_in_32;
        (slices.ceil(), self.depth.div_ceil(deepest))
    }

    /// If it is built from block RAM: the number of 18-kbit blocks, how many are stacked to reach
    /// its depth, and the cost that Yosys assigns to that.
    fn blocks(self) -> (f64, u32, f64) {
        let shapes = BLOCK_SHAPES.iter().skip(usize::from(self.ports == Ports::TrueDual));
        let priced = shapes.map(|&(depth, bits)| {
            let stacked = self.depth.div_ceil(depth);
            // At widths of 9 and up, Yosys packs the stacked parts together in units of 9 bits.
            let blocks = match bits {
                9.. => (f64::from(self.bits.div_ceil(9)) * f64::from(stacked)
                    / f64::from(bits / 9))
                .ceil(),
                _ => f64::from(self.bits.div_ceil(bits)) * f64::from(stacked),
            };
            // Two blocks in depth are one of 36 kbit, and need no multiplexer.
            let stacked = stacked.div_ceil(2);
            (blocks, stacked, blocks * BLOCK_PRICE + self.multiplexer_price(stacked))
        });
        priced.min_by(|a, b| a.2.total_cmp(&b.2)).expect("there are shapes")
    }

    fn multiplexer_price(self, stacked: u32) -> f64 {
        f64::from(stacked - 1) * f64::from(self.bits * self.reads()) / 2.0
    }

    fn reads(self) -> u32 {
        1 + u32::from(self.ports == Ports::TrueDual)
    }

    fn is_in_luts(self) -> bool {
        let (slices, stacked) = self.slices();
        slices * SLICE_PRICE + self.multiplexer_price(stacked) < self.blocks().2
    }

    fn bram36(self) -> f64 {
        if self.is_in_luts() { 0.0 } else { self.blocks().0 / 2.0 }
    }

    /// Its LUTs and flip-flops.
    pub fn bill(self) -> Bill {
        let read_bits = self.bits * self.reads();
        let (bill, stacked) = if self.is_in_luts() {
            let (slices, stacked) = self.slices();
            (Bill::default().lut("ram_slice", slices).ff("ram_read_bit", read_bits), stacked)
        } else {
            (Bill::default(), self.blocks().1)
        };
        bill.and(select(stacked, read_bits))
    }
}

/// The block RAM of all banks.
pub(crate) fn bank_ram(shape: &Shape) -> f64 {
    Ram::of_bank(shape).map(Ram::bram36).iter().sum::<f64>() * f64::from(shape.banks)
}

/// The block RAM that the job's table takes.
pub(crate) fn table_ram(table: &Table, lanes: u32) -> f64 {
    Ram::of_table(table, lanes).map(Ram::bram36).sum()
}
