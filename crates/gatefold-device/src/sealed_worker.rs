//! Loads jobs into a sealed worker and runs their tasks. It moves only sealed bytes.

use std::io::{self, BufReader, Read, Write};

use gatefold_tools::BuildDir;

use crate::control::flags;
use crate::driver::{Driver, Sink};
use crate::map::{load_end, load_word, status};
use crate::{BuildLogic, Error, Platform, WorkerId};

const WORD_BYTES: usize = 4;
/// The sizes of a key that is wrapped for an identity of 2048 or 3072 bits.
const WRAPPED_BYTES: [usize; 2] = [256, 384];

/// The state of a reducer's barrier after an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// This many inputs are still to come.
    Waiting(u32),
    /// No input is missing, and the whole result has been written.
    Passed {
        /// The cycles from the first read of the descriptor until the last byte is in memory.
        cycles: u64,
    },
}

/// A device with an identity, which runs one job at a time. Any error wipes the job. If the error
/// is [transient](Error::is_transient), load the job again and rerun the task into a new result.
pub struct SealedWorker {
    driver: Driver,
}

impl SealedWorker {
    /// Checks that the device is a sealed worker, and makes it forget any job.
    pub fn new(platform: Box<dyn Platform>) -> Result<SealedWorker, Error> {
        Driver::attach(platform, WorkerId::Sealed).map(|driver| SealedWorker { driver })
    }

    /// Replaces the job by another, and returns the cycles that took.
    pub fn load(&mut self, wrapped_key: &[u8], design: &mut dyn Read) -> Result<u64, Error> {
        self.driver.reset()?;
        // The root sees the key and the design as one stream, so it would complete a short key with
        // bytes of the design.
        if !WRAPPED_BYTES.contains(&wrapped_key.len()) {
            return Err(Error::LoadRejected);
        }
        self.drive(|driver| send_load(driver, &mut wrapped_key.chain(BufReader::new(design))))
    }

    /// Must be called after a load. See [`Platform::configure`].
    pub fn configure(&mut self, build: BuildLogic<'_>, build_dir: &BuildDir) -> Result<(), Error> {
        self.drive(|driver| {
            crate::as_simulator(|| driver.control.platform.configure(build, build_dir))?;
            driver.control.wait_until(status::IDLE.mask()).map(drop)
        })
    }

    /// Runs the task `descriptor ‖ table ‖ split`, and writes its sealed result. Returns the cycles
    /// from the first read of memory until the last byte is in memory.
    pub fn task(&mut self, input: &mut dyn Read, output: &mut dyn Write) -> Result<u64, Error> {
        let sink = &mut writer(output);
        self.drive(|driver| transfer(driver, input, sink).and_then(|()| driver.finish(sink)))
    }

    /// Begins a reducer's task, which sets its barrier.
    pub fn begin(&mut self, descriptor: &mut dyn Read) -> Result<(), Error> {
        // The worker writes no frame of the result before its first input, so there is no output to
        // keep.
        self.offer(descriptor, &mut io::sink()).map(drop)
    }

    /// Gives a reducer one input, which is `its mapper's descriptor tag ‖ shuffle`. Any call may
    /// write more of the sealed result, which is the output of all calls concatenated.
    pub fn offer(
        &mut self,
        input: &mut dyn Read,
        output: &mut dyn Write,
    ) -> Result<Barrier, Error> {
        let sink = &mut writer(output);
        let offered = self.drive(|driver| {
            transfer(driver, input, sink)?;
            driver.receive_until(status::WAITING.mask(), sink)?;
            Ok(match driver.ended() {
                true => Barrier::Passed { cycles: driver.finish(sink)? },
                false => Barrier::Waiting(driver.control.inputs_left()?),
            })
        });
        offered.map_err(Error::of_reducer)
    }

    /// Takes a step, and wipes the job if it fails.
    fn drive<T>(&mut self, step: impl FnOnce(&mut Driver) -> Result<T, Error>) -> Result<T, Error> {
        step(&mut self.driver).or_else(|error| self.driver.reset().and(Err(error)))
    }
}

fn send_load(driver: &mut Driver, stream: &mut dyn Read) -> Result<u64, Error> {
    let control = &mut driver.control;
    let mut next = read_word(stream)?;
    while let Some(word) = next {
        next = read_word(stream)?;
        control.wait_until(flags([status::LOAD_ROOM, status::LOAD_REJECTED]))?;
        if control.has(status::LOAD_REJECTED) {
            return Err(Error::LoadRejected);
        }
        control
            .platform
            .write(if next.is_some() { load_word::OFFSET } else { load_end::OFFSET }, word)?;
    }
    control.wait_until(flags([status::IDLE, status::LOAD_REJECTED]))?;
    if control.has(status::LOADED) { control.cycles() } else { Err(Error::LoadRejected) }
}

/// Reads the next word, or `None` at the end of the stream. A load that ends inside a word is
/// rejected.
fn read_word(stream: &mut dyn Read) -> Result<Option<u32>, Error> {
    let mut word = [0; WORD_BYTES];
    let read = io::copy(&mut stream.take(WORD_BYTES as u64), &mut &mut word[..]);
    match read.map_err(Error::ReadDesign)? as usize {
        0 => Ok(None),
        WORD_BYTES => Ok(Some(u32::from_le_bytes(word))),
        _ => Err(Error::LoadRejected),
    }
}

/// Sends all of `input`, or stops early if the worker rejects it.
fn transfer(driver: &mut Driver, input: &mut dyn Read, sink: Sink<'_>) -> Result<(), Error> {
    if !driver.in_task() && !status::LOADED.is_set(driver.control.poll()?) {
        return Err(Error::NotLoaded);
    }
    driver.feed_from(input, sink)?;
    driver.end_transfer(sink)
}

fn writer(output: &mut dyn Write) -> impl FnMut(&[u8]) -> Result<(), Error> {
    |bytes| output.write_all(bytes).map_err(Error::Io)
}
