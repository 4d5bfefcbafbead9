//! Runs tasks on a clear worker, and decodes its output.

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

/// How a task went.
#[derive(Clone, Debug)]
pub struct TaskReport {
    /// Cycles from asking memory for the first byte until memory has the last.
    pub cycles: u64,
    /// The trailer.
    pub counters: Counters,
    /// The earliest mapped record's fault. If there is one, the task's pairs are meaningless.
    pub fault: Option<Fault>,
    /// The faults of the device after which the task was run again.
    pub recovered_faults: Vec<String>,
}

/// A worker that runs one task after another. A task's output may all come at its end. After an
/// error there is no task under way.
pub struct Worker {
    pub(crate) driver: Driver,
    format: StreamFormat,
    journal: Journal,
    receiver: Receiver,
}

struct Receiver {
    bus_bytes: usize,
    decoder: OutputDecoder,
    /// The part of a mapper's frame under way, and how much of the frame is still to come.
    part: u8,
    frame_left: usize,
}

/// Takes beats of the shuffle of a partition.
type Shuffle<'a> = Option<&'a mut dyn FnMut(u32, &[u8])>;

impl Receiver {
    fn new(format: StreamFormat) -> Receiver {
        let decoder = OutputDecoder::new(format);
        Receiver { bus_bytes: format.bus_bytes, decoder, part: 0, frame_left: 0 }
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
        Ok(Worker { driver, format, journal: Journal::default(), receiver: Receiver::new(format) })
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

    /// Sends more of the task. The lengths do not matter.
    pub fn feed(&mut self, bytes: &[u8], out: &mut impl FnMut(Entry<'_>)) -> Result<(), Error> {
        self.step(Step::Feed(bytes), None, out)
    }

    /// As [`Worker::feed`], for a mapper. `shuffle` gets whole beats of a partition's shuffle.
    pub fn feed_mapper(
        &mut self,
        bytes: &[u8],
        shuffle: &mut impl FnMut(u32, &[u8]),
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<(), Error> {
        self.step(Step::Feed(bytes), Some(shuffle), out)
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

    /// As [`Worker::end_task`], for a mapper.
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
        let (Journal { recovered_faults, .. }, receiver) = self.forget();
        let counters = receiver.decoder.finish()?;
        Ok(TaskReport { cycles, fault: Fault::of(&counters)?, counters, recovered_faults })
    }

    fn drive<T>(
        &mut self,
        mut shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Entry<'_>),
        act: impl FnOnce(&mut Journal, &mut Driver, Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut sink = |bytes: &[u8]| self.receiver.take(bytes, &mut shuffle, out);
        act(&mut self.journal, &mut self.driver, &mut sink).map_err(|error| self.give_up(error))
    }

    /// Drops the task that met this error. The error says more than a reset's failure would.
    pub(crate) fn give_up(&mut self, error: Error) -> Error {
        let _ = self.reset();
        error
    }

    /// Resets the worker, and forgets any task under way.
    pub(crate) fn reset(&mut self) -> Result<(), Error> {
        self.forget();
        self.driver.reset()
    }

    fn forget(&mut self) -> (Journal, Receiver) {
        (mem::take(&mut self.journal), mem::replace(&mut self.receiver, Receiver::new(self.format)))
    }
}
