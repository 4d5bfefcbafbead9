//! Estimates the 7-series area of a worker without its kernels. The formulas are fitted roughly to
//! Yosys's `synth_xilinx`, with LUT RAM counted as LUTs and the tables in block RAM.

use std::iter::Sum;

use crate::shape::{Records, Shape};

#[derive(Clone, Copy)]
struct Area {
    lut: f64,
    ff: f64,
}

impl Area {
    fn times(self, copies: u32) -> Area {
        Area { lut: self.lut * f64::from(copies), ff: self.ff * f64::from(copies) }
    }
}

impl Sum for Area {
    fn sum<I: Iterator<Item = Area>>(parts: I) -> Area {
        let add = |a: Area, b: Area| Area { lut: a.lut + b.lut, ff: a.ff + b.ff };
        parts.fold(Area { lut: 0.0, ff: 0.0 }, add)
    }
}

/// The LUTs and flip-flops of everything but `gatefold_map` and `gatefold_reduce`.
pub fn fixed_area(shape: &Shape) -> (u64, u64) {
    let bus = f64::from(shape.bus_bits);
    let key = f64::from(shape.key_bits());
    let mapped = key + f64::from(shape.value_bits);
    let reduced = key + f64::from(shape.accumulator_bits());
    let control = Area { lut: 850.0, ff: 820.0 };
    let parts = [
        control,
        fifo(bus * 9.0 / 8.0),
        gearbox(shape),
        splitter(shape),
        shuffle(shape, mapped).times((!shape.features.private_banks).into()),
        setup(shape),
        bank(shape).times(shape.banks),
        merge(shape.banks, reduced),
        Area { lut: bus + 0.4 * reduced, ff: 0.0 },
        fifo(bus),
    ];
    let total: Area = parts.into_iter().sum();
    (total.lut as u64, total.ff as u64)
}

fn shuffle(shape: &Shape, pair_bits: f64) -> Area {
    let hash = hash(shape, shape.banks.ilog2());
    let lane: Area = [select(shape.emits, pair_bits), hash, fifo(pair_bits)].into_iter().sum();
    [lane.times(shape.lanes), merge(shape.lanes, pair_bits).times(shape.banks)].into_iter().sum()
}

/// The registers that a task loads, and what goes with its RAMs and its positions.
fn setup(shape: &Shape) -> Area {
    let table = &shape.features.table;
    let header = Area { lut: 20.0, ff: 140.0 }.times(shape.features.header.into());
    let held = Area { lut: 2.0 * table.held.len() as f64, ff: table.held_bits().into() };
    let reads =
        Area { lut: 40.0, ff: 0.0 }.times(table.reads.len() as u32 * shape.lanes.div_ceil(2));
    let positions =
        Area { lut: 100.0, ff: 25.0 }.times(shape.lanes * u32::from(shape.features.positions));
    [header, held, reads, positions].into_iter().sum()
}

/// Four LUTs of RAM hold six bits of each item.
fn fifo(bits: f64) -> Area {
    Area { lut: 12.0 + bits * 4.0 / 6.0, ff: 13.0 + bits }
}

/// A LUT picks one of four.
fn select(inputs: u32, bits: f64) -> Area {
    Area { lut: bits * f64::from((inputs - 1).div_ceil(3)), ff: 0.0 }
}

fn merge(inputs: u32, bits: f64) -> Area {
    let arbiter = Area { lut: 4.0 * f64::from(inputs), ff: 3.0 };
    [arbiter, select(inputs, bits), fifo(bits)].into_iter().sum()
}

fn hash(shape: &Shape, hash_bits: u32) -> Area {
    let per_tap = if shape.features.sealed { 0.52 } else { 0.125 };
    Area { lut: per_tap * f64::from(shape.key_bits()) * f64::from(hash_bits), ff: 0.0 }
}

fn gearbox(shape: &Shape) -> Area {
    let (from, to) = (shape.bus_bits / 8, shape.lanes * shape.lane_bytes() as u32);
    // The bus is a power of two, so this is the greatest common divisor.
    let unit = 1 << (from | to).trailing_zeros();
    let bytes = from + to + from.min(to) - unit;
    let shifts = f64::from(((bytes - from) / unit + 1).next_power_of_two().ilog2());
    let bits = 9.0 * f64::from(bytes);
    Area { lut: bits * (2.0 + shifts / 6.0), ff: bits }.times(shape.needs_gearbox().into())
}

fn splitter(shape: &Shape) -> Area {
    match shape.records {
        Records::Words(_) => {
            let lanes = Area { lut: 395.0, ff: 320.0 }.times(shape.lanes);
            let text = fifo(48.0 + 16.0 * f64::from(shape.lanes));
            [Area { lut: 10.0, ff: 200.0 }, lanes, text].into_iter().sum()
        }
        Records::Rows { .. } => Area { lut: 1.0, ff: 1.0 }.times(shape.lanes),
        Records::Kmers(k) => {
            Area { lut: f64::from(shape.lanes * (6 + k / 5)), ff: f64::from(3 * (k + shape.lanes)) }
        }
        Records::Windows(bytes) => {
            let (bytes, lanes) = (bytes as f64, f64::from(shape.lanes));
            Area { lut: lanes * (8.0 + bytes), ff: 9.0 * (bytes + lanes) }
        }
    }
}

fn bank(shape: &Shape) -> Area {
    let [key, value, accumulator] =
        [shape.key_bits(), shape.value_bits, shape.accumulator_bits()].map(f64::from);
    let slot_bits = shape.bank_depth.ilog2();
    let slots = f64::from(slot_bits * (6 + shape.reduce_latency));
    let pipeline = Area {
        lut: 60.0 + 0.45 * key + 1.5 * accumulator + 0.4 * slots,
        ff: 25.0 + 5.0 * key + 4.0 * value + 2.0 * accumulator + slots,
    };
    [pipeline, hash(shape, slot_bits), fifo(key + accumulator)].into_iter().sum()
}
