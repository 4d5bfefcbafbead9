//! Moves a task's bytes through two rings of fixed buffers, on a board or in a simulation.

use std::io::{self, Read};

use crate::control::{Control, flags};
use crate::decoder::require;
use crate::map::{self, QUEUED_BUFFERS, filled, input_length, status};
use crate::{Error, Platform, WorkerId};

const PAGE_BYTES: u32 = 4096;
const MOST_BUFFER_BYTES: u32 = 256 << 10;
/// How much of a reader is taken at a time.
const PIECE_BYTES: usize = 8192;

/// Takes a task's output, a buffer at a time.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// As many buffers as the shell can queue, used in turn.
struct Ring {
    start: u32,
    buffer_bytes: u32,
    turn: u32,
}

impl Ring {
    /// The address of the buffer whose turn it is. The turn then passes.
    fn take(&mut self) -> u32 {
        let address = self.start + self.turn * self.buffer_bytes;
        self.turn = (self.turn + 1) % QUEUED_BUFFERS;
        address
    }
}

pub(crate) struct Driver {
    pub control: Control,
    input: Ring,
    output: Ring,
    /// Whether the shell has the output's buffers, which it keeps from task to task.
    lent: bool,
    /// Input that is not yet queued. A full buffer waits too, because it may be the last.
    unsent: Vec<u8>,
    received: Vec<u8>,
    in_task: bool,
    /// Whether the task's output has ended.
    ended: bool,
}

impl Driver {
    /// As [`Control::attach`]. It resets the device, whose last user may have left it in a task.
    pub fn attach(platform: Box<dyn Platform>, expected: WorkerId) -> Result<Driver, Error> {
        let (start, bytes) = (platform.memory().start, platform.memory().len());
        let pages = (bytes / (2 * QUEUED_BUFFERS * PAGE_BYTES) as usize) as u32;
        if pages == 0 || start % PAGE_BYTES != 0 {
            return Err(Error::BadMemory { start, bytes });
        }
        let buffer_bytes = MOST_BUFFER_BYTES.min(pages * PAGE_BYTES);
        let ring = |start| Ring { start, buffer_bytes, turn: 0 };
        let mut driver = Driver {
            control: Control::attach(platform, expected)?,
            input: ring(start),
            output: ring(start + QUEUED_BUFFERS * buffer_bytes),
            lent: false,
            unsent: Vec::new(),
            received: Vec::new(),
            in_task: false,
            ended: false,
        };
        driver.reset().map(|()| driver)
    }

    /// Forgets any task, resets the device, and waits until it is ready for the next.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.unsent.clear();
        (self.lent, self.in_task, self.ended) = (false, false, false);
        self.control.reset()?;
        self.control.until(status::IDLE.mask()).map(drop)
    }

    /// Whether a task has begun, and has not been finished.
    pub fn in_task(&self) -> bool {
        self.in_task
    }

    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Sends more of a transfer. It is dropped if the output has ended, as after a rejection.
    pub fn feed(&mut self, mut bytes: &[u8], sink: Sink<'_>) -> Result<(), Error> {
        self.in_task = true;
        let buffer_bytes = self.input.buffer_bytes as usize;
        while !bytes.is_empty() {
            if self.unsent.len() == buffer_bytes {
                self.queue(false, sink)?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(buffer_bytes - self.unsent.len()));
            self.unsent.extend_from_slice(now);
            bytes = later;
        }
        Ok(())
    }

    /// Ends a transfer with TLAST, and waits until the worker has taken it or ended its output.
    pub fn end_transfer(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        self.in_task = true;
        self.queue(true, sink)?;
        self.receive_until(status::INPUT_TAKEN.mask(), sink)
    }

    /// Takes the rest of the output, and returns the task's cycles unless it was rejected.
    pub fn finish(&mut self, sink: Sink<'_>) -> Result<u64, Error> {
        self.receive_until(0, sink)?;
        self.control.check_rejection()?;
        require(self.control.has(status::INPUT_TAKEN), "it ends before the input does")?;
        (self.in_task, self.ended) = (false, false);
        self.control.cycles()
    }

    /// Takes output until the status has any of these flags, or the output has ended.
    pub fn receive_until(&mut self, wanted: u32, sink: Sink<'_>) -> Result<(), Error> {
        while !self.ended {
            self.control.until(wanted | flags([status::FILLED]))?;
            if !self.control.has(status::FILLED) {
                break;
            }
            self.collect(sink)?;
        }
        Ok(())
    }

    fn queue(&mut self, last: bool, sink: Sink<'_>) -> Result<(), Error> {
        if !std::mem::replace(&mut self.lent, true) {
            for _ in 0..QUEUED_BUFFERS {
                let address = self.output.take();
                self.queue_output(address)?;
            }
        }
        self.receive_until(status::INPUT_ROOM.mask(), sink)?;
        require(
            !self.ended || self.control.has(status::REJECTED),
            "it ends before the input does",
        )?;
        if !self.ended {
            let (platform, address) = (&mut self.control.platform, self.input.take());
            let length = input_length::BYTES.with(self.unsent.len() as u32);
            platform.put(address, &self.unsent)?;
            platform.write(map::input_address::OFFSET, address)?;
            platform.write(input_length::OFFSET, length | input_length::LAST.with(last.into()))?;
        }
        self.unsent.clear();
        Ok(())
    }

    fn queue_output(&mut self, address: u32) -> Result<(), Error> {
        let (platform, bytes) = (&mut self.control.platform, self.output.buffer_bytes);
        platform.sync_for_device(address..address + bytes)?;
        platform.write(map::output_address::OFFSET, address)?;
        platform.write(map::output_length::OFFSET, bytes)
    }

    /// Empties the oldest output buffer, and queues it again before the sink takes its time.
    fn collect(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        let (platform, address) = (&mut self.control.platform, self.output.take());
        let report = platform.read(filled::OFFSET)?;
        let (bytes, room) = (filled::BYTES.of(report), self.output.buffer_bytes);
        self.ended = filled::LAST.is_set(report);
        require(bytes == room || self.ended && bytes < room, "a buffer is not full")?;
        self.received.resize(bytes as usize, 0);
        platform.get(address, &mut self.received)?;
        platform.write(map::control::OFFSET, map::control::COLLECT.mask())?;
        self.queue_output(address)?;
        sink(&self.received)
    }
}

impl Drop for Driver {
    /// The memory will be someone else's, so the device must let go of it.
    fn drop(&mut self) {
        // Nothing more can be done for a device that does not answer.
        let _ = self.control.reset();
    }
}

/// Hands over all that `input` holds, piece by piece, for as long as `take` returns true.
pub(crate) fn read_pieces(
    input: &mut dyn Read,
    take: &mut dyn FnMut(&[u8]) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut piece = [0; PIECE_BYTES];
    loop {
        match input.read(&mut piece) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::Io(error)),
            Ok(count) if count > 0 && take(&piece[..count])? => {}
            Ok(_) => return Ok(()),
        }
    }
}
