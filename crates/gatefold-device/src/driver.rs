//! Moves a task's bytes through two rings of fixed buffers, on a board or in a simulation.

use std::io::{self, Read};

use crate::control::{Control, flags};
use crate::decoder::require;
use crate::map::{self, QUEUED_BUFFERS, filled, input_length, status};
use crate::{Error, Platform, WorkerId};

const PAGE_BYTES: u32 = 4096;
const MAX_BUFFER_BYTES: u32 = 256 << 10;
/// How many bytes are read from a reader at a time.
const PIECE_BYTES: usize = 8192;

/// Receives a task's output, one buffer at a time.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// A ring of as many DMA buffers as the shell can queue.
struct Ring {
    start: u32,
    buffer_bytes: u32,
    next: u32,
}

impl Ring {
    /// Returns the next buffer's address, and advances the ring.
    fn advance(&mut self) -> u32 {
        let address = self.start + self.next * self.buffer_bytes;
        self.next = (self.next + 1) % QUEUED_BUFFERS;
        address
    }
}

pub(crate) struct Driver {
    pub control: Control,
    input: Ring,
    output: Ring,
    /// Whether the output buffers have been queued. The shell keeps them from one task to the next.
    output_queued: bool,
    /// Input that is not yet queued. Even a full buffer waits for the next byte, because the last
    /// buffer must be marked.
    unsent: Vec<u8>,
    received: Vec<u8>,
    in_task: bool,
    /// Whether the task's output has ended.
    ended: bool,
}

impl Driver {
    /// Checks the device as [`Control::attach`] does, and resets it, as its last user may have left
    /// it in the middle of a task.
    pub fn attach(platform: Box<dyn Platform>, expected: WorkerId) -> Result<Driver, Error> {
        let (start, bytes) = (platform.memory().start, platform.memory().len());
        let pages = (bytes / (2 * QUEUED_BUFFERS * PAGE_BYTES) as usize) as u32;
        if pages == 0 || start % PAGE_BYTES != 0 {
            return Err(Error::BadMemory { start, bytes });
        }
        let buffer_bytes = MAX_BUFFER_BYTES.min(pages * PAGE_BYTES);
        let ring = |start| Ring { start, buffer_bytes, next: 0 };
        let mut driver = Driver {
            control: Control::attach(platform, expected)?,
            input: ring(start),
            output: ring(start + QUEUED_BUFFERS * buffer_bytes),
            output_queued: false,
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
        (self.output_queued, self.in_task, self.ended) = (false, false, false);
        self.control.reset()?;
        self.control.wait_until(status::IDLE.mask()).map(drop)
    }

    /// Whether a task has begun, and has not been finished.
    pub fn in_task(&self) -> bool {
        self.in_task
    }

    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Sends more of a transfer. The bytes are dropped if the output has ended, as it does after a
    /// rejection.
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
            self.control.wait_until(wanted | flags([status::FILLED]))?;
            if !self.control.has(status::FILLED) {
                break;
            }
            self.collect(sink)?;
        }
        Ok(())
    }

    fn queue(&mut self, last: bool, sink: Sink<'_>) -> Result<(), Error> {
        if !std::mem::replace(&mut self.output_queued, true) {
            for _ in 0..QUEUED_BUFFERS {
                let address = self.output.advance();
                self.queue_output(address)?;
            }
        }
        self.receive_until(status::INPUT_ROOM.mask(), sink)?;
        require(
            !self.ended || self.control.has(status::REJECTED),
            "it ends before the input does",
        )?;
        if !self.ended {
            let (platform, address) = (&mut self.control.platform, self.input.advance());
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

    /// Reads the oldest output buffer. The buffer is queued again before the sink is called, so
    /// that a slow sink does not stall the device.
    fn collect(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        let (platform, address) = (&mut self.control.platform, self.output.advance());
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
    /// Resets the device, so that it stops using memory that is about to be freed.
    fn drop(&mut self) {
        // Nothing more can be done for a device that does not answer.
        let _ = self.control.reset();
    }
}

/// Reads `input` to its end and passes each piece to `take`, stopping early if that returns false.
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
