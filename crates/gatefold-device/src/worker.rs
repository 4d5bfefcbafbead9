//! Runs tasks on a clear worker, and decodes its output.

use std::io::Read;
use std::mem;

use gatefold_format::FRAME_BYTES;

use crate::decoder::require;
use crate::driver::{Driver, Sink};
use crate::journal::{Journal, Step};
use crate::map::status;
use crate::{
    Counters, Entry, Error, Fault, OutputDecoder, Platform, ShellConfig, SimOptions, Simulation,
    SourceFile, StreamFormat, WorkerId, design_id,
};

/// The statistics and the outcome of a finished task.
#[derive(Clone, Debug)]
pub struct TaskReport {
    /// The cycles from the first read of memory until the last byte is in memory.
    pub cycles: u64,
    /// The worker's registers, from the trailer of its output.
    pub counters: Counters,
    /// The earliest mapped record's fault. If there is one, the task's pairs are meaningless.
    pub fault: Option<Fault>,
    /// The transient faults of the device after which the task was retried.
    pub recovered_faults: Vec<String>,
}

/// How a worker's output reaches its caller.
#[derive(Clone, Copy, Default)]
pub struct Delivery {
    /// Whether pairs that follow each other come as one [`Entry::Pairs`].
    pub in_runs: bool,
    /// Whether output comes while the task still runs, with no copy kept of its input. After a fault
    /// of the device, the caller must then drop what it got, and run the task again itself.
    pub at_once: bool,
    /// How much output is gathered before any of it comes, unless the task ends first.
    pub batch_bytes: usize,
}

/// A worker that runs one task after another. A task's output may be held back until its end. An
/// error abandons the current task.
pub struct Worker {
    pub(crate) driver: Driver,
    format: StreamFormat,
    delivery: Delivery,
    journal: Journal,
    demultiplexer: Demultiplexer,
}

/// Separates a mapper's shuffles from the rest of the output, and decodes the rest.
struct Demultiplexer {
    bus_bytes: usize,
    decoder: OutputDecoder,
    /// The part that a mapper's current frame belongs to, and how many of the frame's bytes are
    /// still to come.
    part: u8,
    frame_left: usize,
}

/// For a mapper, receives a partition's index and more beats of its shuffle.
pub type Shuffle<'a> = Option<&'a mut dyn FnMut(u32, &[u8])>;

impl Demultiplexer {
    fn new(format: StreamFormat, in_runs: bool) -> Demultiplexer {
        let decoder =
            if in_runs { OutputDecoder::with_runs(format) } else { OutputDecoder::new(format) };
        Demultiplexer { bus_bytes: format.bus_bytes, decoder, part: 0, frame_left: 0 }
    }

    fn take(
        &mut self,
        mut bytes: &[u8],
        shuffle: &mut Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<(), Error> {
        let Some(shuffle) = shuffle else { return self.decoder.take(bytes, out) };
        require(bytes.len().is_multiple_of(self.bus_bytes), "a beat is not full")?;
        while !bytes.is_empty() {
            if self.frame_left == 0 {
                (self.part, self.frame_left) = (bytes[0], FRAME_BYTES);
                bytes = &bytes[self.bus_bytes..];
            }
            let (now, later) = bytes.split_at(self.frame_left.min(bytes.len()));
            match self.part.checked_sub(1) {
                Some(partition) => shuffle(partition.into(), now),
                None => self.decoder.take(now, out)?,
            }
            (self.frame_left, bytes) = (self.frame_left - now.len(), later);
        }
        Ok(())
    }
}

impl Worker {
    /// Checks that the device is the worker with this identifier, and resets it.
    pub fn new(
        platform: Box<dyn Platform>,
        format: StreamFormat,
        design: u64,
    ) -> Result<Worker, Error> {
        let driver = Driver::attach(platform, WorkerId::Clear(design))?;
        Ok(Worker {
            driver,
            format,
            delivery: Delivery::default(),
            journal: Journal::default(),
            demultiplexer: Demultiplexer::new(format, false),
        })
    }

    /// Sets how the output of the next tasks arrives. Call it between tasks.
    pub fn set_delivery(&mut self, delivery: Delivery) {
        self.delivery = delivery;
        self.driver.batch_bytes = delivery.batch_bytes;
        self.take_task_state();
    }

    /// A worker in a [`Simulation`] of `gf_shell` and `gatefold_worker`.
    pub fn simulate(
        shell: &[SourceFile],
        worker: &[SourceFile],
        format: StreamFormat,
        options: &SimOptions,
    ) -> Result<Worker, Error> {
        let design = design_id(worker);
        let config = ShellConfig::clear(design, format.quiet_cycles);
        let simulation = Simulation::clear(shell, worker, config, options)?;
        Worker::new(Box::new(simulation), format, design)
    }

    /// Sends more of the task's input, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8], out: &mut impl FnMut(Entry<'_>)) -> Result<(), Error> {
        self.step(Step::Feed(bytes), None, out)
    }

    /// Like [`Worker::feed`], for a mapper. `shuffle` gets whole beats of a partition's shuffle.
    pub fn feed_mapper(
        &mut self,
        bytes: &[u8],
        shuffle: &mut impl FnMut(u32, &[u8]),
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<(), Error> {
        self.step(Step::Feed(bytes), Some(shuffle), out)
    }

    /// Sends all of `input`, which is read straight into DMA memory unless a copy must be kept.
    /// Only a mapper has a `shuffle`.
    pub fn feed_from(
        &mut self,
        input: &mut dyn Read,
        shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<(), Error> {
        self.drive(shuffle, out, |journal, driver, sink| journal.feed_from(driver, input, sink))
    }

    /// Whether the task is known to have failed, so that there is no point in feeding it more.
    pub fn faulted(&self) -> bool {
        self.driver.in_task() && self.driver.control.has(status::FAULT)
    }

    /// Ends the task and takes the rest of its output. The worker is then ready for the next.
    pub fn end_task(&mut self, out: &mut impl FnMut(Entry<'_>)) -> Result<TaskReport, Error> {
        self.step(Step::EndTransfer, None, out)?;
        self.finish(None, out)
    }

    /// Like [`Worker::end_task`], for a mapper.
    pub fn end_mapper(
        &mut self,
        shuffle: &mut impl FnMut(u32, &[u8]),
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<TaskReport, Error> {
        self.step(Step::EndTransfer, Some(shuffle), out)?;
        self.finish(Some(shuffle), out)
    }

    pub(crate) fn step(
        &mut self,
        step: Step<&[u8]>,
        shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<(), Error> {
        self.drive(shuffle, out, |journal, driver, sink| journal.step(driver, step, sink))
    }

    /// Takes the rest of the output of a task whose input has ended.
    pub(crate) fn finish(
        &mut self,
        shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<TaskReport, Error> {
        let cycles = self.drive(shuffle, out, Journal::finish)?;
        let (Journal { recovered_faults, .. }, demultiplexer) = self.take_task_state();
        let counters = demultiplexer.decoder.finish()?;
        Ok(TaskReport { cycles, fault: Fault::of(&counters)?, counters, recovered_faults })
    }

    fn drive<T>(
        &mut self,
        mut shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
        act: impl FnOnce(&mut Journal, &mut Driver, Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut sink = |bytes: &[u8]| self.demultiplexer.take(bytes, &mut shuffle, out);
        act(&mut self.journal, &mut self.driver, &mut sink)
            .map_err(|error| self.abandon_task(error))
    }

    /// Abandons the task after an error, and returns that error. A failure of the reset is ignored,
    /// because the first error says more.
    pub(crate) fn abandon_task(&mut self, error: Error) -> Error {
        let _ = self.reset();
        error
    }

    /// Resets the worker, and forgets any task under way.
    pub(crate) fn reset(&mut self) -> Result<(), Error> {
        self.take_task_state();
        self.driver.reset()
    }

    fn take_task_state(&mut self) -> (Journal, Demultiplexer) {
        (
            mem::replace(&mut self.journal, Journal::new(!self.delivery.at_once)),
            mem::replace(
                &mut self.demultiplexer,
                Demultiplexer::new(self.format, self.delivery.in_runs),
            ),
        )
    }
}
