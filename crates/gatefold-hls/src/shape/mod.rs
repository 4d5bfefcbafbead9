//! Every parameter of the worker's fixed part, which is all of it but the two kernels.

mod partitioner;

use std::fmt;

use gatefold_format::StreamFormat;
use gatefold_ir::text::WORD_BYTES;
use gatefold_ir::word::HEAD_BYTES;
use gatefold_ir::{Field, WordRule};

use crate::table::Table;
use crate::{Family, Probes, Role};
pub use partitioner::Partitioner;

/// An upper bound on the cycles by which the blocks delay a byte. A window holds up to 256 bytes,
/// and the queues in a row about 200.
const PIPELINE_SLACK: u64 = 1024;
/// An upper bound on the bytes that the frame opener buffers.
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
    /// Rows with texts of any length, at a word a cycle. [`Features::probes`] makes their records.
    TextRows {
        /// The words of a row's other fields.
        fixed_words: usize,
        /// How many texts a row has; 1 at least.
        texts: usize,
        /// The width of a record.
        record_bits: u32,
    },
}

impl Records {
    /// Whether the worker has a text port, through which it passes what it cannot map.
    pub fn has_text_port(self) -> bool {
        matches!(self, Records::Words(_) | Records::TextRows { .. })
    }
}

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Records::Words(_) => write!(f, "words"),
            Records::Rows { bytes } => write!(f, "rows of {bytes} bytes"),
            Records::TextRows { .. } => write!(f, "rows with text"),
            Records::Kmers(k) => write!(f, "{k}-mers"),
            Records::Windows(bytes) => write!(f, "windows of {bytes} bytes"),
        }
    }
}

/// The optional features of a worker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features {
    /// Whether there is no shuffle, but a bank for each lane and call of `emit`.
    pub private_banks: bool,
    /// The cycles between two records in one lane. Above 1, `gatefold_map` has `phase_i`.
    pub initiation_interval: u32,
    /// Whether `gatefold_map` has `position_i`.
    pub positions: bool,
    /// Whether tasks open with a header, which `gatefold_map` gets as `header_i`.
    pub header: bool,
    /// The job's table, which may be empty.
    pub table: Table,
    /// What looks at its rows' texts, if they have any.
    pub probes: Option<Probes>,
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
            probes: None,
            sealed: false,
            role: Role::Combined,
            family: Family::default(),
        }
    }
}

/// The layout of one leaf, which is one integer of a key or an accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafLayout {
    /// Its width inside the worker: from 1 bit to the width of its type.
    pub bits: u32,
    /// Whether it is widened to its type with its sign, and not with zeros.
    pub signed: bool,
    /// Its place on the output stream.
    pub field: Field,
}

/// Every parameter of the worker's fixed part, which is all of it but the two kernels.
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
    pub key: Vec<LeafLayout>,
    /// The accumulator's leaves, from the low bits up.
    pub accumulator: Vec<LeafLayout>,
    /// The width of an emitted value; 1 at least.
    pub value_bits: u32,
    /// Its optional features.
    pub features: Features,
}

impl Shape {
    /// The layout of this worker's streams, and how long a driver should wait for it.
    pub fn format(&self) -> StreamFormat {
        // The watchdog must allow for work that moves no beat: sweeping empty banks, and draining
        // queues that hold some hundreds of records whose pairs all wait for one slot.
        let sweep = u64::from(self.bank_depth);
        let record = u64::from(self.emits)
            * u64::from(self.reduce_latency + self.features.initiation_interval);
        let queued = 1024 + u64::from(self.lanes) * u64::from(self.map_latency);
        // A sealed worker also moves no beat during a wipe, or while it maps the frames in its
        // opener.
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

    /// The cycles of a wipe, in which zeros must reach the table, pass through the lanes into every
    /// slot of the banks, and then reach the output.
    pub(crate) fn wipe_cycles(&self) -> u64 {
        let kernels = self.map_latency + self.features.initiation_interval + self.reduce_latency;
        let core = self.features.table.entries() as u64 + u64::from(kernels + self.bank_depth);
        core + PIPELINE_SLACK + Partitioner::of(self).map_or(0, |it| it.wipe_cycles())
    }

    /// The width of a key inside the worker.
    pub fn key_bits(&self) -> u32 {
        total_bits(&self.key)
    }

    /// The width of an accumulator inside the worker.
    pub fn accumulator_bits(&self) -> u32 {
        total_bits(&self.accumulator)
    }

    /// The width of a record as `map` gets it.
    pub fn record_bits(&self) -> u32 {
        match self.records {
            Records::Words(_) => 5 + 8 * HEAD_BYTES as u32,
            Records::Rows { bytes } => 8 * bytes as u32,
            Records::TextRows { record_bits, .. } => record_bits,
            Records::Kmers(k) => 2 * k,
            Records::Windows(bytes) => 8 * bytes as u32 + 16,
        }
    }

    /// How many bytes of input a lane takes in a cycle.
    pub fn lane_bytes(&self) -> usize {
        match self.records {
            Records::Words(_) => 2,
            Records::TextRows { .. } => WORD_BYTES,
            Records::Rows { bytes } => bytes,
            Records::Kmers(_) | Records::Windows(_) => 1,
        }
    }

    /// Whether a record's pairs may have to take turns to enter the shuffle.
    pub fn needs_emitters(&self) -> bool {
        self.emits > 1 && !self.features.private_banks
    }

    /// Whether the lanes' total width differs from the bus's.
    pub fn needs_gearbox(&self) -> bool {
        8 * self.lanes as usize * self.lane_bytes() != self.bus_bits as usize
    }
}

fn total_bits(leaves: &[LeafLayout]) -> u32 {
    leaves.iter().map(|leaf| leaf.bits).sum::<u32>().max(1)
}

fn stream_bytes(leaves: &[LeafLayout]) -> usize {
    leaves.iter().map(|leaf| leaf.field.offset + leaf.field.bytes).max().unwrap_or(0)
}
