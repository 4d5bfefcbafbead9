//! Assembles a worker from the blocks in `rtl/`, around the job's two kernel modules.

use gatefold_format::{Register, SourceFile};
use gatefold_ir::word::WordRule;
use minijinja::{Value, context};
use serde::Serialize;

use crate::library::{ASSERTION_MACROS, Blocks, blocks, files, render};
use crate::shape::{Features, LeafLayout, Records, Shape};
use crate::table::{Table, TableRange, address_bits};
use crate::{Mapping, Probes, Role};

const TEMPLATE: &str = include_str!("../templates/gatefold_worker.sv");

const COMMON_BLOCKS: Blocks = blocks![
    "gf_arbiter",
    "gf_control",
    "gf_counter",
    "gf_fifo",
    "gf_hash",
    "gf_map_control",
    "gf_merge",
    "gf_packer",
    "gf_reduce_bank",
    "gf_select"
];
const WORD_BLOCKS: Blocks = blocks!["gf_word_lane", "gf_word_splitter"];
const ROW_BLOCKS: Blocks = blocks!["gf_row_splitter"];
const TEXT_BLOCKS: Blocks = blocks!["gf_text_splitter"];
const TEXT_HEAD_BLOCKS: Blocks = blocks!["gf_text_head"];
const KMER_BLOCKS: Blocks = blocks!["gf_kmer_splitter"];
const WINDOW_BLOCKS: Blocks = blocks!["gf_window_splitter"];
const SHUFFLE_BLOCKS: Blocks = blocks!["gf_shuffle"];
const EMITTER_BLOCKS: Blocks = blocks!["gf_emitter"];
const SETUP_BLOCKS: Blocks = blocks!["gf_setup"];
const RAM_BLOCKS: Blocks = blocks!["gf_table_ram"];
const POSITION_BLOCKS: Blocks = blocks!["gf_position"];
const GEARBOX_BLOCKS: Blocks = blocks!["gf_gearbox"];

/// `gatefold_worker.sv`, or `gatefold_core.sv` if more surrounds it, and the blocks that it uses.
/// The caller adds the modules `gatefold_map` and `gatefold_reduce`.
pub fn sources(shape: &Shape) -> Vec<SourceFile> {
    let splitter = match shape.records {
        Records::Words(_) => WORD_BLOCKS,
        Records::Rows { .. } => ROW_BLOCKS,
        Records::TextRows { .. } => TEXT_BLOCKS,
        Records::Kmers(_) => KMER_BLOCKS,
        Records::Windows(_) => WINDOW_BLOCKS,
    };
    let optional = [
        (shape.needs_gearbox(), GEARBOX_BLOCKS),
        (!shape.features.private_banks, SHUFFLE_BLOCKS),
        (shape.needs_emitters(), EMITTER_BLOCKS),
        (shape.features.header || shape.features.table.bytes > 0, SETUP_BLOCKS),
        (!shape.features.table.reads.is_empty(), RAM_BLOCKS),
        (shape.features.probes.as_ref().is_some_and(Probes::has_heads), TEXT_HEAD_BLOCKS),
        (shape.features.positions, POSITION_BLOCKS),
    ];
    let optional: Vec<_> =
        optional.iter().filter(|(used, _)| *used).flat_map(|(_, blocks)| blocks.to_vec()).collect();
    let top = top_level(shape);
    let name = format!("{}.sv", module_name(shape));
    [&[(name.as_str(), top.as_str())], COMMON_BLOCKS, splitter, &optional, ASSERTION_MACROS]
        .into_iter()
        .flat_map(files)
        .chain(shape.features.probes.iter().flat_map(Probes::sources))
        .collect()
}

fn module_name(shape: &Shape) -> &'static str {
    let alone = !shape.features.sealed && shape.features.role == Role::Combined;
    if alone { "gatefold_worker" } else { "gatefold_core" }
}

/// How one leaf's wires reach the output. All numbers count bits.
#[derive(Serialize)]
struct Wiring {
    source: &'static str,
    from: u32,
    to: usize,
    bits: u32,
    sign_bits: u32,
}

fn top_level(shape: &Shape) -> String {
    let format = shape.format();
    let (mut fields, mut empty) = (Vec::new(), Vec::new());
    for (source, leaves, start) in [
        ("merged_key", &shape.key, 0),
        ("merged_accumulator", &shape.accumulator, format.key_bytes),
    ] {
        let mut from = 0;
        for &LeafLayout { bits, signed, field } in leaves {
            let sign_bits = if signed { field.ty.bits - bits } else { 0 };
            fields.push(Wiring { source, from, to: 8 * (start + field.offset), bits, sign_bits });
            from += bits;
        }
        if leaves.is_empty() {
            empty.push(source);
        }
    }
    let splitter = match shape.records {
        Records::Words(rule) => {
            let words = context! { letters => letter_mask(rule), upper_case => rule.ascii };
            context! { words }
        }
        Records::Rows { bytes } => context! { rows => bytes },
        Records::TextRows { fixed_words, texts, .. } => context! { fixed_words, texts },
        Records::Kmers(k) => context! { kmers => k },
        Records::Windows(bytes) => context! { windows => bytes },
    };
    let Features {
        private_banks,
        initiation_interval,
        positions,
        header,
        ref table,
        probes: _,
        sealed,
        role,
        family,
    } = shape.features;
    let values = context! {
        splitter, fields, empty, private_banks, initiation_interval, positions, header, sealed,
        text_port => shape.records.has_text_port(),
        record_bits => shape.record_bits(),
        table => context! { bytes => table.bytes, entry_bytes => table.entry_bytes },
        number_bits => address_bits(table.entries()),
        held_entries => held_entries(table),
        held_bits => table.held_bits(),
        reads => reads(table),
        module => module_name(shape),
        combines => !matches!(role, Role::Mapper(Mapping { combiner: false, .. })),
        title => shape.title,
        bus_bits => shape.bus_bits,
        gearbox => shape.needs_gearbox(),
        emitters => shape.needs_emitters(),
        queue_depth => family.lut_ram_depth(),
        lanes => shape.lanes,
        lane_bytes => shape.lane_bytes(),
        map_latency => shape.map_latency,
        fault_bits => shape.fault_bits,
        emits => shape.emits,
        key_bits => shape.key_bits(),
        value_bits => shape.value_bits,
        accumulator_bits => shape.accumulator_bits(),
        banks => shape.banks,
        bank_depth => shape.bank_depth,
        reduce_latency => shape.reduce_latency,
        pair_bytes => (format.key_bytes + format.accumulator_bytes).max(1),
        registers => Register::ALL.map(Register::name),
    };
    render(TEMPLATE, values)
}

/// For each table entry that is held in a register, its index and its place in the kernel's port.
fn held_entries(table: &Table) -> Vec<Value> {
    let mut end = 0;
    let describe = |held: &TableRange| {
        end += held.bits;
        context! { number => held.first, bits => held.bits, at => end - held.bits }
    };
    table.held.iter().map(describe).collect()
}

/// For each read of a RAM, the RAM's size and the read's place in the kernel's ports.
fn reads(table: &Table) -> Vec<Value> {
    let (mut address_at, mut data_at) = (0, 0);
    let describe = |&TableRange { first, entries, bits }: &TableRange| {
        let address_bits = address_bits(entries);
        let read = context! { address_at, data_at, bits, entries, address_bits, first };
        (address_at, data_at) = (address_at + address_bits, data_at + bits);
        read
    };
    table.reads.iter().map(describe).collect()
}

/// One bit for each byte that is a letter, as 64 hexadecimal digits.
fn letter_mask(rule: WordRule) -> String {
    let half = |first: u8| {
        (0..128).filter(|&bit| rule.is_letter(first + bit)).map(|bit| 1 << bit).sum::<u128>()
    };
    format!("{:032x}_{:032x}", half(128), half(0))
}
