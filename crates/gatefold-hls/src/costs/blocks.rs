//! Counts the cost units of the blocks in `rtl/` that surround a worker's kernels.

use super::memory::Ram;
use super::{Bill, select};
use crate::Probes;
use crate::shape::{Records, Shape};

/// How many bits `map` reads of each of its ports. Synthesis removes the logic behind the others.
#[derive(Clone, Copy)]
pub(crate) struct BitsRead {
    pub record: u32,
    pub position: u32,
    pub header: u32,
}

/// Each block's bill, by the name under which `scripts/fit-costs` measures it.
pub(crate) fn core(shape: &Shape, read: BitsRead) -> Vec<(&'static str, Bill)> {
    let (bus, key) = (shape.bus_bits, shape.key_bits());
    let (mapped, reduced) = (key + shape.value_bits, key + shape.accumulator_bits());
    let shuffles = u32::from(!shape.features.private_banks);
    vec![
        ("input", fifo(bus * 9 / 8)),
        ("gearbox", lane_gearbox(shape, read.record).times(shape.needs_gearbox())),
        ("splitter", splitter(shape, read.record)),
        ("position", position(shape.lanes, read.position)),
        ("table", table(shape)),
        ("emitter", emitter(shape.emits, mapped).times(shape.lanes).times(shape.needs_emitters())),
        ("shuffle", shuffle(shape, mapped).times(shuffles)),
        ("bank", bank(shape).times(shape.banks)),
        ("merge", merge(shape.banks, reduced)),
        ("packer", packer(shape, reduced)),
        ("control", control(shape, read.header)),
    ]
}

fn fifo(bits: u32) -> Bill {
    fifo_slices(bits).logic("fifo", 1).ff("fifo_bit", bits)
}

/// Four LUTs of RAM hold six bits of 32 items.
pub(crate) fn fifo_slices(bits: u32) -> Bill {
    Bill::default().lut("fifo_slice", bits.div_ceil(6))
}

fn merge(inputs: u32, bits: u32) -> Bill {
    fifo(bits).and(select(inputs, bits)).lut("arbiter_input", inputs - 1)
}

fn hash(shape: &Shape, hash_bits: u32) -> Bill {
    let unit = if shape.features.sealed { "seeded_hash_tap" } else { "hash_tap" };
    Bill::default().lut(unit, shape.key_bits() * hash_bits)
}

/// The gearbox between the bus and the lanes. It stores no bit of a row that `map` does not read.
fn lane_gearbox(shape: &Shape, bits_read: u32) -> Bill {
    let bytes = shape.lane_bytes() as u32;
    let is_row = matches!(shape.records, Records::Rows { .. });
    let unread = if is_row { bytes.saturating_sub(bits_read.div_ceil(8)) } else { 0 };
    gearbox(shape.bus_bits / 8, shape.lanes * bytes, shape.lanes * unread)
}

/// A gearbox from beats of `from` bytes to beats of `to` bytes, of which `unread` are never used.
fn gearbox(from: u32, to: u32, unread: u32) -> Bill {
    // One side is a power of two, so this is the greatest common divisor.
    let unit = 1 << (from | to).trailing_zeros();
    let bytes = from + to + from.min(to) - unit;
    // A beat can land at any multiple of the unit, so each bit of the buffer has a multiplexer.
    // That has at most one input for each unit of the beat.
    let sources = ((bytes - from) / unit + 1).min(from / unit);
    let shifts = sources.next_power_of_two().ilog2();
    let bytes = bytes - unread;
    let bill = Bill::default().logic("gearbox_byte", bytes).lut("gearbox_input_byte", from);
    bill.lut("gearbox_byte_shift", bytes * shifts)
}

fn splitter(shape: &Shape, bits_read: u32) -> Bill {
    let (bill, lanes) = (Bill::default(), shape.lanes);
    match shape.records {
        Records::Words(_) => bill
            .logic("word_splitter", 1)
            .logic("word_lane", lanes)
            .logic("word_bit", lanes * bits_read)
            .and(fifo(48 + 16 * lanes)),
        Records::TextRows { .. } => {
            shape.features.probes.iter().map(Probes::bill).fold(fifo(48 + 64), Bill::and)
        }
        Records::Rows { .. } => bill.logic("row_lane", lanes),
        Records::Kmers(k) => bill.lut("kmer_lane", lanes).logic("kmer_base", k + lanes),
        Records::Windows(bytes) => {
            let bytes = bytes as u32;
            bill.lut("window_lane_byte", lanes * bytes).logic("window_byte", bytes + lanes)
        }
    }
}

fn position(lanes: u32, bits_read: u32) -> Bill {
    Bill::default().logic("position_bit", bits_read).lut("position_lane_bit", lanes * bits_read)
}

fn table(shape: &Shape) -> Bill {
    let table = &shape.features.table;
    let rams = Ram::of_table(table, shape.lanes).map(|ram| ram.bill().lut("table_copy", 1));
    rams.fold(Bill::default(), Bill::and)
}

fn emitter(emits: u32, pair_bits: u32) -> Bill {
    Bill::default().logic("emit", emits).lut("emit_bit", (emits - 1) * pair_bits)
}

fn shuffle(shape: &Shape, pair_bits: u32) -> Bill {
    let bank_bits = shape.banks.ilog2();
    let lane = hash(shape, bank_bits).and(fifo(bank_bits.max(1))).and(fifo(pair_bits));
    lane.times(shape.lanes).and(merge(shape.lanes, pair_bits).times(shape.banks))
}

fn bank(shape: &Shape) -> Bill {
    let (key, accumulator) = (shape.key_bits(), shape.accumulator_bits());
    let slot_bits = shape.bank_depth.ilog2();
    let [keys, accumulators] = Ram::of_bank(shape).map(Ram::bill);
    (keys.and(accumulators).and(hash(shape, slot_bits)).and(fifo(key + accumulator)))
        .logic("bank", 1)
        .logic("bank_key_bit", key)
        .logic("bank_value_bit", shape.value_bits)
        .logic("bank_accumulator_bit", accumulator)
        .logic("bank_slot_bit", slot_bits * (6 + shape.reduce_latency))
}

fn packer(shape: &Shape, pair_bits: u32) -> Bill {
    let text_bits =
        if shape.records.has_text_port() { 8 * shape.lane_bytes() as u32 * shape.lanes } else { 0 };
    fifo(shape.bus_bits)
        .lut("packer_bus_bit", shape.bus_bits)
        .lut("packer_bit", pair_bits + text_bits)
}

/// The counters, the logic that tracks the lanes, and the registers that a task's setup loads.
fn control(shape: &Shape, header_bits: u32) -> Bill {
    let table = &shape.features.table;
    Bill::default()
        .logic("control", 1)
        .lut("control_source", shape.lanes + shape.banks)
        .logic("map_stage", shape.map_latency * (shape.lanes + 1))
        .logic("register_port", !shape.features.sealed)
        .lut("header", shape.features.header)
        .ff("header_bit", header_bits)
        .logic("table_setup", table.bytes > 0)
        .lut("held_entry", table.held.len() as f64)
        .ff("held_bit", table.held_bits())
}
