//! Moves a task's bytes through two rings of fixed buffers, on a board or in a simulation.

use std::io::{self, Read};
use std::ops::Range;

use crate::control::{Control, flags};
use crate::decoder::require;
use crate::map::{self, QUEUED_BUFFERS, filled, input_length, status};
use crate::{Error, Platform, WorkerId};

const PAGE_BYTES: u32 = 4096;
const MAX_BUFFER_BYTES: u32 = 256 << 10;
/// This is a cache line, so that what is read after it stays aligned.
const FIRST_BYTES: usize = 64;

/// Receives a task's output, one or more whole buffers at a time.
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
    /// The input buffer that is being filled, and the part of it that is still free. Even a full one
    /// waits for the next byte, because the last buffer must be marked.
    filling: Option<(u32, Range<u32>)>,
    /// The output that the sink has not had yet is the first `received_bytes` of this.
    received: Vec<u8>,
    received_bytes: usize,
    /// How much output is gathered for each call of the sink, unless it ends first.
    pub batch_bytes: usize,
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
            filling: None,
            received: Vec::new(),
            received_bytes: 0,
            batch_bytes: 0,
            in_task: false,
            ended: false,
        };
        driver.reset().map(|()| driver)
    }

    /// Forgets any task, resets the device, and waits until it is ready for the next.
    pub fn reset(&mut self) -> Result<(), Error> {
        (self.filling, self.received_bytes) = (None, 0);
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
        while !bytes.is_empty() {
            let Some(free) = self.free_input(sink)? else { break };
            let (now, later) = bytes.split_at(bytes.len().min(free.len()));
            self.control.platform.put(free.start, now)?;
            self.note_filled(now.len());
            bytes = later;
        }
        Ok(())
    }

    /// Sends all of `input`, which is read straight into the DMA buffers. It stops early if the
    /// output ends, as it does after a rejection.
    pub fn feed_from(&mut self, input: &mut dyn Read, sink: Sink<'_>) -> Result<(), Error> {
        // A buffer is begun only when there is a byte for it, so its first few bytes are copied.
        let mut first = [0; FIRST_BYTES];
        while !self.ended {
            let count = read_up_to(input, &mut first).map_err(Error::Io)?;
            self.feed(&first[..count], sink)?;
            let Some((_, free)) = self.filling.clone().filter(|_| count == first.len()) else {
                break;
            };
            let count = self.control.platform.fill(free, &mut |free| read_up_to(input, free))?;
            self.note_filled(count);
        }
        Ok(())
    }

    /// Ends a transfer with TLAST, and waits until the worker has taken it or ended its output.
    pub fn end_transfer(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        self.in_task = true;
        if self.filling.is_none() {
            self.free_input(sink)?;
        }
        self.queue_input(true)?;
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

    /// Where the next input goes. If the current buffer is full, this queues it and waits for another.
    /// There is none once the output has ended.
    fn free_input(&mut self, sink: Sink<'_>) -> Result<Option<Range<u32>>, Error> {
        if let Some((_, free)) = self.filling.as_ref().filter(|(_, free)| !free.is_empty()) {
            return Ok(Some(free.clone()));
        }
        self.queue_input(false)?;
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
            let start = self.input.advance();
            self.filling = Some((start, start..start + self.input.buffer_bytes));
        }
        Ok(self.filling.clone().map(|(_, free)| free))
    }

    fn note_filled(&mut self, bytes: usize) {
        self.filling.iter_mut().for_each(|(_, free)| free.start += bytes as u32);
    }

    /// Hands the device the buffer that is being filled, if there is one.
    fn queue_input(&mut self, last: bool) -> Result<(), Error> {
        let Some((start, free)) = self.filling.take() else { return Ok(()) };
        let length = input_length::BYTES.with(free.start - start);
        let platform = &mut self.control.platform;
        platform.write(map::input_address::OFFSET, start)?;
        platform.write(input_length::OFFSET, length | input_length::LAST.with(last.into()))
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
        let place = self.received_bytes..self.received_bytes + bytes as usize;
        self.received_bytes = place.end;
        if self.received.len() < place.end {
            self.received.reserve_exact(self.batch_bytes + room as usize - self.received.len());
            self.received.resize(place.end, 0);
        }
        platform.get(address, &mut self.received[place])?;
        platform.write(map::control::OFFSET, map::control::COLLECT.mask())?;
        self.queue_output(address)?;
        if self.received_bytes < self.batch_bytes && !self.ended {
            return Ok(());
        }
        sink(&self.received[..std::mem::take(&mut self.received_bytes)])
    }
}

impl Drop for Driver {
    /// Resets the device, so that it stops using memory that is about to be freed.
    fn drop(&mut self) {
        // Nothing more can be done for a device that does not answer.
        let _ = self.control.reset();
    }
}

/// Fills `buffer` unless the input ends first, and returns how many bytes it got.
pub(crate) fn read_up_to(input: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
