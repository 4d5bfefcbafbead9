//! Retries a clear task after a transient fault, even though its input is a stream.
//!
//! The journal keeps a copy of the task's input. It also holds back the output until the task has
//! ended, so that nothing is counted twice. A task that outgrows the journal continues without it,
//! and can then no longer be retried.

use std::io::Read;

use crate::driver::{Driver, Sink, read_up_to};
use crate::{Error, MAX_ATTEMPTS, map};

/// The journal's capacity. It holds a task of the default 64 MiB and its output, and still fits on
/// a board with 512 MiB.
const MAX_BYTES: usize = 128 << 20;

/// How much of a stream is read and recorded at a time.
const PIECE_BYTES: usize = 8192;

/// One operation on a task, which the journal can replay.
pub(crate) enum Step<Bytes> {
    /// Sets the number of the next transfer, for a reducer.
    SetInputNumber(u32),
    Feed(Bytes),
    EndTransfer,
}

impl<Bytes: AsRef<[u8]>> Step<Bytes> {
    fn apply(&self, driver: &mut Driver, sink: Sink<'_>) -> Result<(), Error> {
        match self {
            Step::SetInputNumber(number) => {
                driver.control.platform.write(map::input_number::OFFSET, *number)
            }
            Step::Feed(bytes) => driver.feed(bytes.as_ref(), sink),
            Step::EndTransfer => {
                driver.end_transfer(sink).and_then(|()| driver.control.check_rejection())
            }
        }
    }
}

/// The steps of the current task so far, and the output that they produced.
#[derive(Default)]
pub(crate) struct Journal {
    /// Whether it keeps nothing, because the caller can read the input again.
    is_off: bool,
    steps: Vec<Step<Vec<u8>>>,
    output: HeldOutput,
    /// The faults after which the task was run again.
    pub recovered_faults: Vec<String>,
}

#[derive(Default)]
struct HeldOutput {
    buffers: Vec<Vec<u8>>,
    bytes: usize,
    input_bytes: usize,
    /// Whether output has been passed on, which cannot be undone.
    released: bool,
}

impl HeldOutput {
    fn add(&mut self, buffer: &[u8], sink: Sink<'_>) -> Result<(), Error> {
        self.bytes += buffer.len();
        if self.is_full() {
            self.release(sink)?;
            return sink(buffer);
        }
        self.buffers.push(buffer.to_vec());
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.released || self.input_bytes + self.bytes > MAX_BYTES
    }

    fn release(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        (self.released, self.bytes) = (true, 0);
        self.buffers.drain(..).try_for_each(|buffer| sink(&buffer))
    }
}

impl Journal {
    pub fn new(is_on: bool) -> Journal {
        Journal { is_off: !is_on, ..Journal::default() }
    }

    /// Performs a step, and records it.
    pub fn step(
        &mut self,
        driver: &mut Driver,
        step: Step<&[u8]>,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        if self.is_off {
            return step.apply(driver, sink);
        }
        self.attempt(driver, sink, |driver, sink| step.apply(driver, sink))?;
        let bytes = if let Step::Feed(bytes) = step { bytes.len() } else { 0 };
        self.output.input_bytes += bytes + size_of_val(&step);
        if self.output.is_full() {
            (self.steps, self.output.input_bytes) = (Vec::new(), 0);
            return self.output.release(sink);
        }
        self.steps.push(match step {
            Step::SetInputNumber(number) => Step::SetInputNumber(number),
            Step::Feed(bytes) => Step::Feed(bytes.to_vec()),
            Step::EndTransfer => Step::EndTransfer,
        });
        Ok(())
    }

    /// Sends all of `input`, and records it.
    pub fn feed_from(
        &mut self,
        driver: &mut Driver,
        input: &mut dyn Read,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        if self.is_off {
            return driver.feed_from(input, sink);
        }
        let mut piece = [0; PIECE_BYTES];
        loop {
            match read_up_to(input, &mut piece).map_err(Error::Io)? {
                0 => return Ok(()),
                count => self.step(driver, Step::Feed(&piece[..count]), sink)?,
            }
        }
    }

    /// Takes the rest of the output, passes on all that was held, and returns the task's cycles.
    pub fn finish(&mut self, driver: &mut Driver, sink: Sink<'_>) -> Result<u64, Error> {
        if self.is_off {
            return driver.finish(sink);
        }
        let cycles = self.attempt(driver, sink, Driver::finish)?;
        self.output.release(sink).map(|()| cycles)
    }

    /// Runs `act`. After a transient fault it resets the device, replays the steps so far, and
    /// tries again.
    fn attempt<T>(
        &mut self,
        driver: &mut Driver,
        sink: Sink<'_>,
        mut act: impl FnMut(&mut Driver, Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut replayed = &self.steps[..0];
        loop {
            let mut hold = |buffer: &[u8]| self.output.add(buffer, sink);
            let caught_up = replayed.iter().try_for_each(|step| step.apply(driver, &mut hold));
            match caught_up.and_then(|()| act(driver, &mut hold)) {
                Err(fault) if fault.is_transient() && self.output.released => {
                    return Err(Error::TooLongToRetry(Box::new(fault)));
                }
                Err(fault)
                    if fault.is_transient() && self.recovered_faults.len() + 1 < MAX_ATTEMPTS =>
                {
                    self.recovered_faults.push(fault.to_string());
                }
                done => return done,
            }
            driver.reset()?;
            self.output =
                HeldOutput { input_bytes: self.output.input_bytes, ..HeldOutput::default() };
            replayed = &self.steps;
        }
    }
}
