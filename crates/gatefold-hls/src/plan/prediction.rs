//! How fast a worker will be.

use gatefold_device::Register;
use serde::Serialize;

use super::rate::{FRAME_BYTES, Model, frame_cycles};
use super::space::Sizes;
use super::workload::{Data, Workload, assumptions};
use crate::{Design, Role};

/// The queues and registers that a record and its pair pass, besides the kernels'.
const PASSAGE_CYCLES: u32 = 28;
/// The setup is taken this many bytes a cycle, whatever the bus.
const SETUP_BYTES: usize = 8;
const HEADER_BYTES: usize = 32;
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
    /// From the last byte in to the start of the flush.
    pub latency: u64,
    /// Sweeping the banks. It takes longer if the output cannot keep up.
    pub flush: u64,
    /// Sending the registers, and sealing the last frames.
    pub trailer: u64,
}

impl FixedCycles {
    /// All four together.
    pub fn total(self) -> u64 {
        self.setup + self.latency + self.flush + self.trailer
    }
}

impl Prediction {
    /// The cycles of one task with these counts. `input_bytes` leaves out the setup.
    pub fn cycles(&self, input_bytes: u64, records: u64, pairs_mapped: u64, pairs_out: u64) -> u64 {
        let (model, sizing) = (&self.model, self.model.sizes.sizing);
        let slots = u64::from(sizing.banks * sizing.bank_entries);
        // Keys collide long before the tables are full, unless each has a slot.
        let flushed = match model.entries_for_a_key() < model.keys {
            true => slots - slots * slots / (pairs_out + slots),
            false => pairs_out.min(slots),
        };
        let usual = Workload::assumed(model, Data::Usual);
        let cycles = |[bytes, records, pairs, evictions]: [u64; 4]| {
            let [bytes, records, pairs, evictions] =
                [bytes, records, pairs, evictions].map(|count| count as f64);
            model.bottleneck(&Workload { bytes, records, pairs, evictions, ..usual }).1.ceil()
                as u64
        };
        // The first frame is held back until it has verified, and the last until it has its tag.
        let frame = |bytes: f64| bytes.min(FRAME_BYTES) / FRAME_BYTES;
        let held = frame(input_bytes as f64) * frame_cycles(sizing.open_units)
            + frame(pairs_out as f64 * model.entry_bytes) * frame_cycles(sizing.seal_units);
        let flush = self.fixed_cycles.flush.max(cycles([0, 0, 0, flushed]));
        cycles([input_bytes, records, pairs_mapped, pairs_out - flushed])
            + if model.sealed { held as u64 } else { 0 }
            + FixedCycles { flush, ..self.fixed_cycles }.total()
    }
}

impl Design {
    /// Its predicted speed.
    pub fn prediction(&self) -> Prediction {
        let sizes = Sizes { sizing: self.sizing, role: self.draft.shape.features.role };
        let model = Model::new(&self.draft, sizes);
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
            fixed_cycles: self.fixed_cycles(&model),
            assumptions: assumptions(&model),
            model,
        }
    }

    fn fixed_cycles(&self, model: &Model) -> FixedCycles {
        let (shape, sizing) = (&self.draft.shape, self.sizing);
        let table_bytes = shape.features.table.bytes;
        let setup_bytes = table_bytes + HEADER_BYTES * usize::from(shape.features.header);
        let mut fixed = FixedCycles {
            setup: (setup_bytes / SETUP_BYTES) as u64,
            latency: (PASSAGE_CYCLES + shape.map_latency + shape.reduce_latency).into(),
            flush: sizing.bank_entries.into(),
            trailer: Register::ALL.len() as u64,
        };
        if model.sealed {
            let [open, seal] = [sizing.open_units, sizing.seal_units].map(frame_cycles);
            let streams = if table_bytes > 0 { 3.0 } else { 2.0 };
            let table = (table_bytes as f64 / FRAME_BYTES * open) as u64;
            fixed.setup = fixed.setup.max(table) + (streams * STREAM_CYCLES) as u64;
            let shuffles = if let Role::Mapper(it) = model.sizes.role { it.partitions } else { 0 };
            fixed.trailer += (STREAM_CYCLES + f64::from(shuffles) * seal) as u64;
        }
        fixed
    }
}
