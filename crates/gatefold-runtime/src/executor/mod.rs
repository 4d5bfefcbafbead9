//! Runs one task, from a source of bytes to a sink, on the CPU or on a device.
//!
//! An executor does not know where its bytes come from or go to. `backend` gives it the input files
//! and collects its entries in memory. `sealed::host` gives it a source that opens frames and a
//! sink that seals them.

mod chunks;
mod cpu;
mod device;
mod program;

use anyhow::{Result, anyhow};
use gatefold_device::{Counters, Entry};
use gatefold_input::Extent;
use gatefold_ir::{Contents, Origin};
use gatefold_seal::BatchReader;

pub use cpu::{Cpu, stream_format};
pub use device::{Device, warn_of_retry};
pub use program::{compile_first, start_program};

/// Holds one design of a job, and runs that design's tasks one after another.
pub trait Executor {
    /// Runs a task that suits the design's role. It reads the task's sources to their end even if
    /// the job faults, so that sealed input is always verified in full.
    fn run(&mut self, task: Task<'_>, sink: &mut dyn Sink) -> Result<Report>;
}

/// What a task reads.
pub enum Task<'a> {
    /// A task that maps one split of the input, and in the combined scheme reduces it too.
    Map {
        table: &'a Contents,
        /// Where in the input the split starts.
        start: Origin,
        /// Whether the split is the tail of a file.
        tail: bool,
        split: &'a mut dyn Source,
    },
    /// A task that reduces one shuffle from each of its mappers.
    Reduce { shuffles: Shuffles<'a> },
}

/// A reducer's inputs. Each is opened only when the one before it has been read.
pub type Shuffles<'a> = &'a mut (dyn ExactSizeIterator<Item = Result<Box<dyn Source + 'a>>> + Send);

/// The bytes of a split or of a shuffle.
pub trait Source: Send {
    /// Appends more bytes, or returns false at the end. A shuffle gives one frame at a time.
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<bool>;

    /// Takes the next bytes without reading them, if a file holds them as they are.
    fn take_unread(&mut self) -> Option<Extent> {
        None
    }

    /// Gives all its bytes as frames that any thread can open, in place of `read`, if it has frames.
    fn in_batches(&mut self) -> Option<BatchReader<'_>> {
        None
    }

    /// The error to report if the bytes are not what a mapper writes.
    fn malformed(&self) -> anyhow::Error {
        anyhow!("a temporary file is damaged")
    }
}

/// Takes what a task produces.
pub trait Sink: Send {
    /// Takes an entry of the task's result, which is for the job's owner.
    fn entry(&mut self, entry: Entry<'_>) -> Result<()>;

    /// Takes more of a mapper's shuffle for one partition.
    fn shuffle(&mut self, partition: usize, bytes: &[u8]) -> Result<()>;

    /// Whether all that it got will be dropped if the task fails, and the task's input read again.
    /// Otherwise a device must keep that input itself, in order to survive a fault.
    fn can_restart(&self) -> bool;

    /// The key of the function that gives each pair its partition.
    fn partition_key(&self) -> &[u8; 32];
}

/// How a task went.
pub struct Report {
    /// The worker's counts, and the job's fault if there was one.
    pub trailer: Counters,
    /// The cycles as a device's driver counts them, which includes waiting for memory at both ends.
    pub cycles: Option<u64>,
}
