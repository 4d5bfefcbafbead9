//! How fast a worker will be.

use gatefold_format::{Counters, Register};
use gatefold_ir::setup::HEADER_BYTES;
use serde::Serialize;

use super::model::{FRAME_BYTES, Model, Sizes};
use super::rate::{FRAME_EXTRA_BYTES, Stage, frame_cycles};
use super::workload::{Data, Workload, assumptions};
use crate::draft::Draft;
use crate::{Role, Sizing};

/// The queues and registers that a record and its pair pass, besides the kernels'.
const PASSAGE_CYCLES: u32 = 30;
/// Through the shell and the model of memory: to a transfer's first byte, and from a task's last.
const READ_CYCLES: u32 = 80;
const WRITE_CYCLES: u32 = 65;
/// The share of cycles in which that memory does not stall, and the bytes that it moves in one.
const MEMORY_SHARE: f64 = 0.95;
const MEMORY_BYTES: f64 = 32.0;
/// The setup is taken this many bytes a cycle, whatever the bus.
pub const SETUP_BYTES: usize = 8;
/// Deriving a stream's keys, and hashing and tagging a short frame.
const STREAM_CYCLES: f64 = 85.0;

/// A worker's predicted speed. The rates are those of a long task, on the data of `assumptions`.
#[derive(Clone, Serialize)]
pub struct Prediction {
    /// Records taken in a cycle.
    pub records_per_cycle: f64,
    /// Bytes of input taken in a cycle.
    pub bytes_per_cycle: f64,
    /// The name of the slowest stage.
    pub bottleneck: &'static str,
    /// The stages that have work, from the input on.
    pub limits: Vec<Limit>,
    /// What any task costs.
    pub fixed_cycles: FixedCycles,
    /// What the data is taken to be like.
    pub assumptions: Vec<String>,
    #[serde(skip)]
    model: Model,
}

/// The rate that one stage would allow.
#[derive(Clone, Copy, Serialize)]
pub struct Limit {
    /// `input`, `open`, `split`, `map`, `shuffle`, `reduce`, `output`, `partition` or `seal`.
    pub stage: &'static str,
    /// Records in a cycle.
    pub records_per_cycle: f64,
}

/// The cycles that a task takes however short it is.
#[derive(Clone, Copy, Serialize)]
pub struct FixedCycles {
    /// Loading the header and the table, and opening the descriptor.
    pub setup: u64,
    /// From the last byte in to the start of the flush, and the ways from and to memory.
    pub latency: u64,
    /// Sweeping the banks. It takes longer if the output cannot keep up.
    pub flush: u64,
    /// Sending the registers, and a mapper's last frames.
    pub trailer: u64,
}

impl FixedCycles {
    /// All four together.
    pub fn total(self) -> u64 {
        self.setup + self.latency + self.flush + self.trailer
    }
}

/// What a task's streams carried, which its trailer does not tell. Sizes are those on the bus.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    /// Its split, or a reducer's shuffles, without the setup.
    pub input_bytes: u64,
    /// How many shuffles a reducer took.
    pub inputs: u64,
    /// All the shuffles that a mapper gave.
    pub shuffle_bytes: u64,
    /// The text of the words that it passed on, as they were too long to map.
    pub long_word_bytes: u64,
}

impl Prediction {
    /// The cycles of a task with these counts. No count of cycles or stalls is read.
    pub fn cycles(&self, traffic: Traffic, trailer: &Counters) -> u64 {
        let (model, sizing) = (&self.model, self.model.sizes.sizing);
        let whole = self.workload(traffic, trailer);
        let slots = f64::from(sizing.banks * sizing.bank_entries);
        // Keys collide long before the tables are full, unless each has a slot.
        let flushed = match model.entries_for_a_key() < model.keys {
            true => slots - slots * slots / (whole.evictions + slots),
            false => whole.evictions.min(slots),
        };
        let streaming = Workload { evictions: whole.evictions - flushed, ..whole };
        let flush = whole.flush_of(flushed);
        let flush = self.fixed_cycles.flush.max(self.through_memory(&flush) as u64);
        let held = if model.sealed { self.held(&streaming, flushed, traffic.inputs) } else { 0.0 };
        // A reducer's next input is asked for only when it has taken the last.
        let waits = traffic.inputs as f64 * f64::from(READ_CYCLES);
        // A mapper's last frames queue behind those of the round before, if there is one.
        let queues = matches!(model.sizes.role, Role::Mapper(_)) && whole.padding > 0.0;
        let waits = waits + if queues { frame_time(model, sizing.seal_units) } else { 0.0 };
        (self.through_memory(&streaming) + held + waits).ceil() as u64
            + FixedCycles { flush, ..self.fixed_cycles }.total()
    }

    /// The cycles of the slowest stage, or of memory if that is slower.
    fn through_memory(&self, work: &Workload) -> f64 {
        let model = &self.model;
        let at_edge = |(stage, _): &(Stage, f64)| matches!(stage, Stage::Input | Stage::Output);
        let beats = || model.stages(work).into_iter().filter(at_edge).map(|(_, beats)| beats);
        let shared = beats().sum::<f64>() * model.bus_bytes() / MEMORY_BYTES;
        beats()
            .map(|beats| beats / MEMORY_SHARE)
            .fold(model.bottleneck(work).1.max(shared), f64::max)
    }

    /// A whole task's, with every pair that left as an eviction.
    fn workload(&self, traffic: Traffic, trailer: &Counters) -> Workload {
        let model = &self.model;
        let [bytes, shuffle_bytes] = [traffic.input_bytes, traffic.shuffle_bytes].map(|bytes| {
            let frames = (bytes as f64 / (FRAME_BYTES + FRAME_EXTRA_BYTES)).ceil();
            (bytes as f64 - if model.sealed { frames * FRAME_EXTRA_BYTES } else { 0.0 }).max(0.0)
        });
        let [records, pairs, results, long_words] = [
            Register::Records,
            Register::PairsMapped,
            Register::PairsOut,
            Register::RecordsBypassed,
        ]
        .map(|register| trailer.get(register) as f64);
        let evictions = (results - long_words).max(0.0);
        let text_bytes = model.text_bytes(long_words, traffic.long_word_bytes as f64);
        let padding = match model.sizes.role {
            // The last frame of each partition is among the fixed cycles.
            Role::Mapper(mapping) => {
                (shuffle_bytes - f64::from(mapping.partitions) * FRAME_BYTES).max(0.0)
                    / (evictions * model.entry_bytes).max(1.0)
            }
            _ => 1.0,
        };
        let usual = Workload::assumed(model, Data::Usual);
        Workload { bytes, records, pairs, evictions, padding, text_bytes, ..usual }
    }

    /// A frame is held back until it has verified, or has its tag. So at each stream's ends one
    /// side of the opener or the sealer is idle for a frame.
    fn held(&self, work: &Workload, flushed: f64, inputs: u64) -> f64 {
        let (model, sizing) = (&self.model, self.model.sizes.sizing);
        let frames = |bytes: f64, most: u64| (bytes / FRAME_BYTES).min(most as f64);
        let others = model.stages(work).into_iter().filter(|&(stage, _)| stage != Stage::Open);
        let core = others.map(|(_, cycles)| cycles).fold(0.0, f64::max) / work.bytes.max(1.0);
        let faster_side = frame_time(model, sizing.open_units).min(core * FRAME_BYTES);
        let [streamed, flushed] =
            [work.evictions, flushed].map(|pairs| frames(pairs * model.entry_bytes, 1));
        let is_mapper = matches!(model.sizes.role, Role::Mapper(_));
        // A frame passes the sealer twice: for its tag, and to be encrypted. A flush hides a pass.
        let passes = if is_mapper { 1.0 } else { (streamed + flushed).min(1.0) };
        let passes = passes + (streamed - flushed).max(0.0);
        frames(work.bytes, inputs.max(1)) * faster_side
            + inputs.saturating_sub(1) as f64 * STREAM_CYCLES
            + passes * frame_cycles(sizing.seal_units)
    }
}

/// The cycles in which a full frame passes the bus, and in a sealed worker these AES units.
fn frame_time(model: &Model, units: u32) -> f64 {
    (FRAME_BYTES / model.bus_bytes()).max(if model.sealed { frame_cycles(units) } else { 0.0 })
}

impl Prediction {
    pub(crate) fn of(draft: &Draft, sizing: Sizing) -> Prediction {
        let model = Model::new(draft, Sizes { sizing, role: draft.shape.features.role });
        let usual = Workload::assumed(&model, Data::Usual);
        let (bottleneck, cycles) = model.bottleneck(&usual);
        let working = model.stages(&usual).into_iter().filter(|&(_, cycles)| cycles > 0.0);
        Prediction {
            records_per_cycle: 1.0 / cycles,
            bytes_per_cycle: usual.bytes / cycles,
            bottleneck: bottleneck.name(),
            limits: working
                .map(|(stage, cycles)| Limit {
                    stage: stage.name(),
                    records_per_cycle: 1.0 / cycles,
                })
                .collect(),
            fixed_cycles: FixedCycles::of(draft, &model),
            assumptions: assumptions(&model),
            model,
        }
    }
}

impl FixedCycles {
    fn of(draft: &Draft, model: &Model) -> FixedCycles {
        let (shape, sizing) = (&draft.shape, model.sizes.sizing);
        let table_bytes = shape.features.table.bytes;
        let setup_bytes = table_bytes + HEADER_BYTES * usize::from(shape.features.header);
        let mut fixed = FixedCycles {
            setup: (setup_bytes / SETUP_BYTES) as u64,
            latency: (READ_CYCLES
                + WRITE_CYCLES
                + PASSAGE_CYCLES
                + shape.map_latency
                + shape.reduce_latency)
                .into(),
            flush: sizing.bank_entries.into(),
            trailer: 2 * Register::ALL.len() as u64,
        };
        if let Role::Mapper(mapping) = model.sizes.role {
            let frame = frame_time(model, sizing.seal_units);
            fixed.trailer += (f64::from(mapping.partitions) * frame) as u64;
        }
        if model.sealed {
            let open = frame_cycles(sizing.open_units);
            let streams = if table_bytes > 0 { 3.0 } else { 2.0 };
            let table = (table_bytes as f64 / FRAME_BYTES * open) as u64;
            fixed.setup = fixed.setup.max(table) + (streams * STREAM_CYCLES) as u64;
            fixed.trailer += STREAM_CYCLES as u64;
        }
        fixed
    }
}
