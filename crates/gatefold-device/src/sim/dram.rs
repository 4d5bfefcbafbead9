//! DMA memory, behind a cache that the device does not see.

use std::ops::Range;

use crate::Error;

/// High, so that every bit of an address matters.
const START: u32 = 0xd7f3_5000;
const LINE_BYTES: usize = 32;
/// What memory holds at first. It is a letter, so a worker that ignored TKEEP would miscount.
const FILLER: u8 = b'x';

/// The memory of a simulated board. The cache does its worst: any line that the CPU owns may be
/// dirty, and is written back over whatever the device has put there.
pub struct Dram {
    memory: Vec<u8>,
    cache: Vec<u8>,
    dirty: Vec<bool>,
}

impl Dram {
    /// So many bytes, all of them the CPU's.
    pub fn new(bytes: u32) -> Dram {
        let memory = vec![FILLER; bytes as usize];
        Dram { cache: memory.clone(), dirty: vec![true; memory.len() / LINE_BYTES], memory }
    }

    /// As [`Platform::memory`](crate::Platform::memory).
    pub fn addresses(&self) -> Range<u32> {
        START..START + self.memory.len() as u32
    }

    /// These bytes as the device sees them, if there are such.
    pub fn device_view(&mut self, address: u32, bytes: usize) -> Option<&mut [u8]> {
        self.place(address, bytes).ok().map(|place| &mut self.memory[place])
    }

    /// As [`Platform::put`](crate::Platform::put).
    pub fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        let place = self.place(address, bytes.len())?;
        self.cache[place.clone()].copy_from_slice(bytes);
        self.dirty[lines(&place)].fill(true);
        self.write_back(&place);
        Ok(())
    }

    /// As [`Platform::sync_for_device`](crate::Platform::lend).
    pub fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        self.place(addresses.start, addresses.len()).map(|place| self.write_back(&place))
    }

    /// As [`Platform::get`](crate::Platform::get).
    pub fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let place = self.place(address, bytes.len())?;
        self.write_back(&place);
        bytes.copy_from_slice(&self.memory[place.clone()]);
        self.cache[place.clone()].copy_from_slice(bytes);
        self.dirty[lines(&place)].fill(true);
        Ok(())
    }

    fn write_back(&mut self, place: &Range<usize>) {
        for line in lines(place) {
            if std::mem::take(&mut self.dirty[line]) {
                let bytes = line * LINE_BYTES..(line + 1) * LINE_BYTES;
                self.memory[bytes.clone()].copy_from_slice(&self.cache[bytes]);
            }
        }
    }

    fn place(&self, address: u32, bytes: usize) -> Result<Range<usize>, Error> {
        let start = address.wrapping_sub(START) as usize;
        let end = start.checked_add(bytes).filter(|&end| end <= self.memory.len());
        end.map(|end| start..end).ok_or(Error::BadMemory { start: address, bytes })
    }
}

fn lines(place: &Range<usize>) -> Range<usize> {
    place.start / LINE_BYTES..place.end.div_ceil(LINE_BYTES)
}
