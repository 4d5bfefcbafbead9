//! Models DMA memory behind a CPU cache with which the device is not coherent.

use std::ops::Range;

use crate::{Error, Fill, as_simulator};

/// The base address is high, so that a truncated address is caught.
const START: u32 = 0xd7f3_5000;
const LINE_BYTES: usize = 32;
/// What memory holds at first. It is a letter, so a worker that ignored TKEEP would miscount.
const FILLER: u8 = b'x';

/// Memory as a simulated device's AXI ports reach it.
pub trait DeviceMemory {
    /// These bytes as the device sees them, or `None` if they are outside the memory. The ports
    /// never ask for bytes on both sides of a 4 KB boundary.
    fn device_view(&mut self, address: u32, bytes: usize) -> Option<&mut [u8]>;
}

/// The memory of a simulated board. The cache models the worst case: any line that the CPU owns may
/// be dirty, and is written back over whatever the device has put there.
pub struct Dram {
    memory: Vec<u8>,
    cache: Vec<u8>,
    dirty: Vec<bool>,
    /// What is written back before anything next looks at memory. Done then, it is counted as the
    /// simulator's work without a reading of the clock.
    cleaning: Vec<Range<usize>>,
}

impl Dram {
    /// Creates this many bytes of memory, all owned by the CPU.
    pub fn new(bytes: u32) -> Dram {
        let memory = vec![FILLER; bytes as usize];
        let dirty = vec![true; memory.len() / LINE_BYTES];
        Dram { cache: memory.clone(), dirty, memory, cleaning: Vec::new() }
    }

    /// Implements [`Platform::memory`](crate::Platform::memory).
    pub fn addresses(&self) -> Range<u32> {
        START..START + self.memory.len() as u32
    }

    /// Implements [`Platform::put`](crate::Platform::put).
    pub fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        let copy = &mut |buffer: &mut [u8]| {
            buffer.copy_from_slice(bytes);
            Ok(bytes.len())
        };
        self.fill(address..address.wrapping_add(bytes.len() as u32), copy).map(drop)
    }

    /// Implements [`Platform::fill`](crate::Platform::fill).
    pub fn fill(&mut self, addresses: Range<u32>, write: Fill<'_>) -> Result<usize, Error> {
        let span =
            self.span(addresses.start, addresses.end.wrapping_sub(addresses.start) as usize)?;
        let count = write(&mut self.cache[span.clone()]).map_err(Error::Io)?;
        let written = span.start..span.start + count;
        self.dirty[lines(&written)].fill(true);
        self.cleaning.push(written);
        Ok(count)
    }

    /// Implements [`Platform::sync_for_device`](crate::Platform::sync_for_device).
    pub fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        self.span(addresses.start, addresses.len()).map(|span| self.cleaning.push(span))
    }

    /// Implements [`Platform::get`](crate::Platform::get).
    pub fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let span = self.span(address, bytes.len())?;
        as_simulator(|| {
            self.cleaning.push(span.clone());
            self.write_back();
            self.cache[span.clone()].copy_from_slice(&self.memory[span.clone()]);
            self.dirty[lines(&span)].fill(true);
        });
        bytes.copy_from_slice(&self.cache[span]);
        Ok(())
    }

    fn write_back(&mut self) {
        for line in self.cleaning.drain(..).flat_map(|span| lines(&span)) {
            if std::mem::take(&mut self.dirty[line]) {
                let bytes = line * LINE_BYTES..(line + 1) * LINE_BYTES;
                self.memory[bytes.clone()].copy_from_slice(&self.cache[bytes]);
            }
        }
    }

    fn span(&self, address: u32, bytes: usize) -> Result<Range<usize>, Error> {
        let start = address.wrapping_sub(START) as usize;
        let end = start.checked_add(bytes).filter(|&end| end <= self.memory.len());
        end.map(|end| start..end).ok_or(Error::BadMemory { start: address, bytes })
    }
}

impl DeviceMemory for Dram {
    fn device_view(&mut self, address: u32, bytes: usize) -> Option<&mut [u8]> {
        if !self.cleaning.is_empty() {
            self.write_back();
        }
        self.span(address, bytes).ok().map(|span| &mut self.memory[span])
    }
}

fn lines(span: &Range<usize>) -> Range<usize> {
    span.start / LINE_BYTES..span.end.div_ceil(LINE_BYTES)
}
