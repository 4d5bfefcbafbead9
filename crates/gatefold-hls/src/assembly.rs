//! Assembles a worker from the blocks in `rtl/`, around the job's two kernel modules.

use gatefold_device::{Register, SourceFile, StreamFormat};
use gatefold_ir::word::{HEAD_BYTES, WordRule};
use gatefold_ir::{Field, Memory};
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;

const TEMPLATE: &str = include_str!("../templates/gatefold_worker.sv");

/// The names and texts of SystemVerilog files: library blocks, unless another folder is named.
macro_rules! blocks {
    (in $folder:literal: $($name:literal),*) => {
        &[$((concat!($name, ".sv"), include_str!(concat!("../", $folder, "/", $name, ".sv")))),*]
    };
    ($($name:literal),*) => { blocks![in "rtl": $($name),*] };
}

type Blocks = &'static [(&'static str, &'static str)];

const TEMPLATE_PARTS: Blocks =
    blocks![in "templates/worker": "input", "split", "table", "map", "reduce", "output", "control"];
const COMMON_BLOCKS: Blocks = blocks![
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
const KMER_BLOCKS: Blocks = blocks!["gf_kmer_splitter"];
const WINDOW_BLOCKS: Blocks = blocks!["gf_window_splitter"];
const SHUFFLE_BLOCKS: Blocks = blocks!["gf_emitter", "gf_shuffle"];
const SETUP_BLOCKS: Blocks = blocks!["gf_setup"];
const RAM_BLOCKS: Blocks = blocks!["gf_table_ram"];
const POSITION_BLOCKS: Blocks = blocks!["gf_position"];
const GEARBOX_BLOCKS: Blocks = blocks!["gf_gearbox"];

/// How the input is cut into records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Records {
    /// Text, into words. A kernel gets a word's 5-bit length above its zero-padded bytes.
    Words(WordRule),
    /// Packed rows, back to back.
    Rows {
        /// The size of one; 1 at least.
        bytes: usize,
    },
    /// Bases, into k-mers of this length.
    Kmers(u32),
    /// Bytes, into windows of this length.
    Windows(usize),
}

/// A column of the job's table that is held in RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ram {
    /// The width of an entry.
    pub bits: u32,
    /// How many there are.
    pub entries: usize,
}

impl Ram {
    pub(crate) fn address_bits(&self) -> u32 {
        self.entries.next_power_of_two().ilog2().max(1)
    }
}

impl From<Memory> for Ram {
    fn from(memory: Memory) -> Ram {
        Ram { bits: memory.ty.bits, entries: memory.entries }
    }
}

/// What only some workers have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features {
    /// Whether there is no shuffle, but a bank for each lane and call of `emit`.
    pub private_banks: bool,
    /// The cycles that a lane spends on a record. Above 1, `gatefold_map` has `phase_i`.
    pub fold: u32,
    /// Whether `gatefold_map` has `position_i`.
    pub positions: bool,
    /// The size of its `setup_i`; 0 if it has none.
    pub setup_bytes: usize,
    /// The RAMs, in the order in which they are loaded.
    pub rams: Vec<Ram>,
    /// The RAM behind each part of its `addresses_o` and `loaded_i`.
    pub reads: Vec<usize>,
}

impl Default for Features {
    fn default() -> Features {
        Features {
            private_banks: false,
            fold: 1,
            positions: false,
            setup_bytes: 0,
            rams: Vec::new(),
            reads: Vec::new(),
        }
    }
}

/// One leaf of a key or an accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Its wires inside the worker: from 1 to as many as its type has.
    pub bits: u32,
    /// Whether it is widened to its type with its sign, and not with zeros.
    pub signed: bool,
    /// Its place on the output stream.
    pub field: Field,
}

/// All that the worker's fixed part depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// One line of ASCII for the top level's opening comment.
    pub title: String,
    /// What the input holds.
    pub records: Records,
    /// The width of both streams: 64, 128 or 256.
    pub bus_bits: u32,
    /// How many copies of `map` there are: 1 to 16, and for words a power of two.
    pub lanes: u32,
    /// How many copies of `reduce` there are: a power of two to 16, unless they are private.
    pub banks: u32,
    /// The slots in each bank: a power of two, 2 at least.
    pub bank_depth: u32,
    /// The most pairs that one record gives; 1 at least.
    pub emits: u32,
    /// The registers in `gatefold_map`; 1 at least.
    pub map_latency: u32,
    /// The registers in `gatefold_reduce`.
    pub reduce_latency: u32,
    /// The width of a fault code; 1 at least.
    pub fault_bits: u32,
    /// The key's leaves, from the low bits up.
    pub key: Vec<Slot>,
    /// The accumulator's leaves, from the low bits up.
    pub accumulator: Vec<Slot>,
    /// The width of an emitted value; 1 at least.
    pub value_bits: u32,
    /// What else it has.
    pub features: Features,
}

impl Shape {
    /// What a driver must know of this worker.
    pub fn format(&self) -> StreamFormat {
        // A sweep of empty banks moves no beat. Nor does draining the queues, which can hold
        // some hundreds of records whose pairs all wait for one slot.
        let sweep = u64::from(self.bank_depth);
        let record = u64::from(self.emits) * u64::from(self.reduce_latency + self.features.fold);
        let queued = 1024 + u64::from(self.lanes) * u64::from(self.map_latency);
        StreamFormat {
            bus_bytes: self.bus_bits as usize / 8,
            key_bytes: stream_bytes(&self.key),
            accumulator_bytes: stream_bytes(&self.accumulator),
            quiet_cycles: 10_000 + 2 * (sweep + queued * record),
        }
    }

    /// The width of a key inside the worker.
    pub fn key_bits(&self) -> u32 {
        wires(&self.key)
    }

    /// The width of an accumulator inside the worker.
    pub fn accumulator_bits(&self) -> u32 {
        wires(&self.accumulator)
    }

    /// How many bytes of input a lane takes in a cycle.
    pub(crate) fn lane_bytes(&self) -> usize {
        match self.records {
            Records::Words(_) => 2,
            Records::Rows { bytes } => bytes,
            Records::Kmers(_) | Records::Windows(_) => 1,
        }
    }

    /// How many of a task's first beats stay in registers: 1 at least, if it has a setup.
    pub(crate) fn register_beats(&self) -> usize {
        let least = usize::from(!self.features.rams.is_empty());
        (8 * self.features.setup_bytes).div_ceil(self.bus_bits as usize).max(least)
    }

    /// How many beats each entry of a RAM takes.
    pub(crate) fn entry_beats(&self) -> usize {
        self.features.rams.iter().map(|ram| ram.bits.div_ceil(self.bus_bits)).max().unwrap_or(1)
            as usize
    }

    /// Whether the lanes together are not as wide as the bus.
    pub(crate) fn needs_gearbox(&self) -> bool {
        8 * self.lanes as usize * self.lane_bytes() != self.bus_bits as usize
    }
}

fn wires(slots: &[Slot]) -> u32 {
    slots.iter().map(|slot| slot.bits).sum::<u32>().max(1)
}

fn stream_bytes(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| slot.field.offset + slot.field.bytes).max().unwrap_or(0)
}

/// `gatefold_worker.sv` and the blocks that it uses. The caller adds the modules `gatefold_map`
/// and `gatefold_reduce`.
pub fn sources(shape: &Shape) -> Vec<SourceFile> {
    let splitter = match shape.records {
        Records::Words(_) => WORD_BLOCKS,
        Records::Rows { .. } => ROW_BLOCKS,
        Records::Kmers(_) => KMER_BLOCKS,
        Records::Windows(_) => WINDOW_BLOCKS,
    };
    let optional = [
        (shape.needs_gearbox(), GEARBOX_BLOCKS),
        (!shape.features.private_banks, SHUFFLE_BLOCKS),
        (shape.register_beats() > 0, SETUP_BLOCKS),
        (!shape.features.rams.is_empty(), RAM_BLOCKS),
        (shape.features.positions, POSITION_BLOCKS),
    ];
    let optional: Vec<_> =
        optional.iter().filter(|(used, _)| *used).flat_map(|(_, blocks)| blocks.to_vec()).collect();
    let top = top_level(shape);
    [&[("gatefold_worker.sv", top.as_str())], COMMON_BLOCKS, splitter, &optional]
        .concat()
        .into_iter()
        .map(|(name, text)| SourceFile { name: name.to_owned(), text: text.to_owned() })
        .collect()
}

/// How one slot's wires reach the output. All numbers count bits.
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
    for (source, slots, start) in [
        ("merged_key", &shape.key, 0),
        ("merged_accumulator", &shape.accumulator, format.key_bytes),
    ] {
        let mut from = 0;
        for &Slot { bits, signed, field } in slots {
            let sign_bits = if signed { field.ty.bits - bits } else { 0 };
            fields.push(Wiring { source, from, to: 8 * (start + field.offset), bits, sign_bits });
            from += bits;
        }
        if slots.is_empty() {
            empty.push(source);
        }
    }
    let (splitter, record_bits) = match shape.records {
        Records::Words(rule) => {
            let words = context! { letters => letter_mask(rule), upper_case => rule.ascii };
            (context! { words }, 5 + 8 * HEAD_BYTES)
        }
        Records::Rows { bytes } => (context! { rows => bytes }, 8 * bytes),
        Records::Kmers(k) => (context! { kmers => k }, 2 * k as usize),
        Records::Windows(bytes) => (context! { windows => bytes }, 8 * bytes + 16),
    };
    let Features { private_banks, fold, positions, setup_bytes, ref rams, .. } = shape.features;
    let values = context! {
        splitter, record_bits, fields, empty, private_banks, fold, positions, setup_bytes,
        register_beats => shape.register_beats(),
        entry_beats => shape.entry_beats(),
        entries => rams.iter().map(|ram| ram.entries).sum::<usize>(),
        reads => reads(&shape.features),
        title => shape.title,
        bus_bits => shape.bus_bits,
        gearbox => shape.needs_gearbox(),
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

    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    for (name, text) in TEMPLATE_PARTS {
        environment.add_template(name, text).expect("the built-in template is sound");
    }
    environment.render_str(TEMPLATE, values).expect("the built-in template is sound")
}

/// For each read of a RAM, the RAM and where it lies in the kernel's ports.
fn reads(features: &Features) -> Vec<minijinja::Value> {
    let (mut address_at, mut data_at) = (0, 0);
    let describe = |&number: &usize| {
        let (ram, earlier) = (features.rams[number], &features.rams[..number]);
        let read = context! {
            address_at, data_at,
            bits => ram.bits,
            entries => ram.entries,
            address_bits => ram.address_bits(),
            first => earlier.iter().map(|ram| ram.entries).sum::<usize>(),
        };
        (address_at, data_at) = (address_at + ram.address_bits(), data_at + ram.bits);
        read
    };
    features.reads.iter().map(describe).collect()
}

/// One bit for each byte that is a letter, as 64 hexadecimal digits.
fn letter_mask(rule: WordRule) -> String {
    let half = |first: u8| {
        (0..128).filter(|&bit| rule.is_letter(first + bit)).map(|bit| 1 << bit).sum::<u128>()
    };
    format!("{:032x}_{:032x}", half(128), half(0))
}
