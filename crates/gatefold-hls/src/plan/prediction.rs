//! Predicts a worker's rate before it has run, and the cycles of a task from its counts afterwards.

use gatefold_format::{Counters, Register};
use gatefold_ir::setup::HEADER_BYTES;
use serde::Serialize;

use super::model::{FRAME_BYTES, Model, Sizes};
use super::rate::{FRAME_EXTRA_BYTES, Stage, frame_cycles};
use super::workload::{DataProfile, Workload, assumptions};
use crate::draft::Draft;
use crate::{Role, Sizing};

/// The latency of the queues and registers that a record and its pair pass, without the kernels.
const QUEUE_LATENCY: u32 = 30;
/// The latency of the shell and the simulated memory, up to a transfer's first byte. `WRITE_CYCLES`
/// is their latency after a task's last byte.
const READ_CYCLES: u32 = 80;
const WRITE_CYCLES: u32 = 65;
/// The share of cycles in which the simulated memory does not stall, and the bytes that it moves in
/// a cycle.
const MEMORY_SHARE: f64 = 0.95;
const MEMORY_BYTES: f64 = 32.0;
/// The setup is taken this many bytes a cycle, whatever the bus.
pub const SETUP_BYTES: usize = 8;
/// The cycles to derive a stream's keys, and to hash and tag one short frame.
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
    /// What the prediction assumes about the data, in words.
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
    /// Draining the pipeline before the flush, and the latency of reading and writing memory.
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

/// The amounts that a task's streams carried, which its trailer does not report. Sizes are as on
/// the bus.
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
    /// Predicts the cycles of a task from its counts of records, pairs and bytes. It reads no count
    /// of cycles or stalls, so the result can be checked against those.
    pub fn cycles(&self, traffic: Traffic, trailer: &Counters) -> u64 {
        let (model, sizing) = (&self.model, self.model.sizes.sizing);
        let whole = self.workload(traffic, trailer);
        let slots = f64::from(sizing.banks * sizing.bank_entries);
        // Estimate how many pairs were still in the tables at the flush. Keys collide long before
        // the tables are full, unless each key has its own slot.
        let flushed = match model.entries_for_all_keys() < model.keys {
            true => slots - slots * slots / (whole.evictions + slots),
            false => whole.evictions.min(slots),
        };
        let streaming = Workload { evictions: whole.evictions - flushed, ..whole };
        let flush = whole.flush_of(flushed);
        let flush = self.fixed_cycles.flush.max(self.through_memory(&flush) as u64);
        let buffering = if model.sealed {
            self.frame_buffering(&streaming, flushed, traffic.inputs)
        } else {
            0.0
        };
        // A reducer's next input is asked for only when it has taken the last.
        let waits = traffic.inputs as f64 * f64::from(READ_CYCLES);
        // A mapper's last frames queue behind those of the round before, if there is one.
        let queues = matches!(model.sizes.role, Role::Mapper(_)) && whole.padding > 0.0;
        let waits = waits + if queues { frame_time(model, sizing.seal_units) } else { 0.0 };
        (self.through_memory(&streaming) + buffering + waits).ceil() as u64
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

    /// The workload of a whole task, counting every pair that left the worker as an eviction.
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
        let usual = Workload::assumed(model, DataProfile::Usual);
        Workload { bytes, records, pairs, evictions, padding, text_bytes, ..usual }
    }

    /// The cycles lost to buffering whole frames. The opener holds a frame until it is verified,
    /// and the sealer until it has its tag, so one side of each is idle for a frame at a stream's
    /// ends.
    fn frame_buffering(&self, work: &Workload, flushed: f64, inputs: u64) -> f64 {
        let (model, sizing) = (&self.model, self.model.sizes.sizing);
        let frames = |bytes: f64, most: u64| (bytes / FRAME_BYTES).min(most as f64);
        let others = model.stages(work).into_iter().filter(|&(stage, _)| stage != Stage::Open);
        let core = others.map(|(_, cycles)| cycles).fold(0.0, f64::max) / work.bytes.max(1.0);
        let faster_side = frame_time(model, sizing.open_units).min(core * FRAME_BYTES);
        let [streamed, flushed] =
            [work.evictions, flushed].map(|pairs| frames(pairs * model.entry_bytes, 1));
        let is_mapper = matches!(model.sizes.role, Role::Mapper(_));
        // A frame passes the sealer twice: once for its tag, and once to be encrypted. A flush
        // overlaps with one of the passes.
        let passes = if is_mapper { 1.0 } else { (streamed + flushed).min(1.0) };
        let passes = passes + (streamed - flushed).max(0.0);
        frames(work.bytes, inputs.max(1)) * faster_side
            + inputs.saturating_sub(1) as f64 * STREAM_CYCLES
            + passes * frame_cycles(sizing.seal_units)
    }
}

/// The cycles that a full frame takes on the bus, or in this many AES units if those are slower.
fn frame_time(model: &Model, units: u32) -> f64 {
    (FRAME_BYTES / model.bus_bytes()).max(if model.sealed { frame_cycles(units) } else { 0.0 })
}

impl Prediction {
    pub(crate) fn of(draft: &Draft, sizing: Sizing) -> Prediction {
        let model = Model::new(draft, Sizes { sizing, role: draft.shape.features.role });
        let usual = Workload::assumed(&model, DataProfile::Usual);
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
                + QUEUE_LATENCY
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
