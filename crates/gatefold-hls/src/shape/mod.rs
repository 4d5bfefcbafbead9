//! All that the worker's fixed part depends on.

mod partitioner;

use std::fmt;

use gatefold_format::StreamFormat;
use gatefold_ir::word::HEAD_BYTES;
use gatefold_ir::{Field, WordRule};

use crate::table::Table;
use crate::{Family, Role};
pub use partitioner::Partitioner;

/// More than any block delays a byte: a window holds 256, and the queues in a row about 200.
const PIPELINE_SLACK: u64 = 1024;
/// More bytes than the opener holds.
const FRAME_SLACK: u64 = 1 << 14;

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

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Records::Words(_) => write!(f, "words"),
            Records::Rows { bytes } => write!(f, "rows of {bytes} bytes"),
            Records::Kmers(k) => write!(f, "{k}-mers"),
            Records::Windows(bytes) => write!(f, "windows of {bytes} bytes"),
        }
    }
}

/// What only some workers have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features {
    /// Whether there is no shuffle, but a bank for each lane and call of `emit`.
    pub private_banks: bool,
    /// The cycles that a lane spends on a record. Above 1, `gatefold_map` has `phase_i`.
    pub initiation_interval: u32,
    /// Whether `gatefold_map` has `position_i`.
    pub positions: bool,
    /// Whether tasks open with a header, which `gatefold_map` gets as `header_i`.
    pub header: bool,
    /// The job's table, which may be empty.
    pub table: Table,
    /// Whether this is the core of a sealed worker, with seeded hashes and a wipe.
    pub sealed: bool,
    /// Which part of the job it runs.
    pub role: Role,
    /// The chips that it is built for.
    pub family: Family,
}

impl Default for Features {
    fn default() -> Features {
        Features {
            private_banks: false,
            initiation_interval: 1,
            positions: false,
            header: false,
            table: Table::default(),
            sealed: false,
            role: Role::Combined,
            family: Family::default(),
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
        let record = u64::from(self.emits)
            * u64::from(self.reduce_latency + self.features.initiation_interval);
        let queued = 1024 + u64::from(self.lanes) * u64::from(self.map_latency);
        // In a sealed worker, nor does a wipe, or mapping the frames that wait in the opener.
        let (queued, wipe) = if self.features.sealed {
            (queued + FRAME_SLACK, self.wipe_cycles())
        } else {
            (queued, 0)
        };
        let gathering = Partitioner::of(self).map_or(0, |it| it.quiet_cycles());
        StreamFormat {
            bus_bytes: self.bus_bits as usize / 8,
            key_bytes: stream_bytes(&self.key),
            accumulator_bytes: stream_bytes(&self.accumulator),
            quiet_cycles: 10_000 + wipe + gathering + 2 * (sweep + queued * record),
        }
    }

    /// How long zeros take to reach the table, then through the lanes every slot of the banks, and
    /// then the output.
    pub(crate) fn wipe_cycles(&self) -> u64 {
        let kernels = self.map_latency + self.features.initiation_interval + self.reduce_latency;
        let core = self.features.table.entries() as u64 + u64::from(kernels + self.bank_depth);
        core + PIPELINE_SLACK + Partitioner::of(self).map_or(0, |it| it.wipe_cycles())
    }

    /// The width of a key inside the worker.
    pub fn key_bits(&self) -> u32 {
        wires(&self.key)
    }

    /// The width of an accumulator inside the worker.
    pub fn accumulator_bits(&self) -> u32 {
        wires(&self.accumulator)
    }

    /// The width of a record as `map` gets it.
    pub fn record_bits(&self) -> u32 {
        match self.records {
            Records::Words(_) => 5 + 8 * HEAD_BYTES as u32,
            Records::Rows { bytes } => 8 * bytes as u32,
            Records::Kmers(k) => 2 * k,
            Records::Windows(bytes) => 8 * bytes as u32 + 16,
        }
    }

    /// How many bytes of input a lane takes in a cycle.
    pub fn lane_bytes(&self) -> usize {
        match self.records {
            Records::Words(_) => 2,
            Records::Rows { bytes } => bytes,
            Records::Kmers(_) | Records::Windows(_) => 1,
        }
    }

    /// Whether a record's pairs may have to take turns to enter the shuffle.
    pub fn needs_emitters(&self) -> bool {
        self.emits > 1 && !self.features.private_banks
    }

    /// Whether the lanes together are not as wide as the bus.
    pub fn needs_gearbox(&self) -> bool {
        8 * self.lanes as usize * self.lane_bytes() != self.bus_bits as usize
    }
}

fn wires(slots: &[Slot]) -> u32 {
    slots.iter().map(|slot| slot.bits).sum::<u32>().max(1)
}

fn stream_bytes(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| slot.field.offset + slot.field.bytes).max().unwrap_or(0)
}
