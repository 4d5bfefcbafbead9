//! Memory that a device shares. It can change by itself, so only input buffers are ever borrowed.

#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::{io, ptr};

use memmap2::{MmapOptions, MmapRaw};

use crate::Error;

pub(super) const PAGE_BYTES: usize = 4096;

pub(super) struct Mapping(MmapRaw);

/// Orders accesses to uncached memory against those to registers.
///
/// This waits for the CPU's own stores. The L2 cache controller may still buffer them, but drains
/// its buffer at the next strongly-ordered access (UG585, "Store Buffer Operation"), and UIO maps
/// the registers as strongly ordered.
pub(super) fn barrier() {
    // Rust's own fence would order accesses only as other cores see them, and not the fabric.
    #[cfg(target_arch = "arm")]
    // SAFETY: the instruction only waits.
    unsafe {
        std::arch::asm!("dsb sy", options(nostack, preserves_flags));
    }
}

impl Mapping {
    pub fn new(device: &File, offset: u64, bytes: usize) -> io::Result<Mapping> {
        MmapOptions::new().offset(offset).len(bytes).map_raw(device).map(Mapping)
    }

    /// Reads a register in one access of 32 bits.
    pub fn read(&self, offset: u32) -> Result<u32, Error> {
        let register = self.register(offset)?;
        // SAFETY: the register is aligned, and lies in the mapping.
        Ok(unsafe { register.read_volatile() })
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Result<(), Error> {
        let register = self.register(offset)?;
        // SAFETY: the register is aligned, and lies in the mapping.
        unsafe { register.write_volatile(value) };
        Ok(())
    }

    fn register(&self, offset: u32) -> Result<*mut u32, Error> {
        if !offset.is_multiple_of(4) || offset as usize / 4 >= self.0.len() / 4 {
            return Err(Error::Board(format!("there is no register at {offset:#x}")));
        }
        Ok(self.at(offset as usize, 4).cast())
    }

    /// Not for registers, as a copy may use accesses of any size and alignment.
    pub fn put(&mut self, offset: usize, bytes: &[u8]) {
        let place = self.at(offset, bytes.len());
        // SAFETY: the place lies in the mapping, where no slice does.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), place, bytes.len()) }
    }

    /// Borrows an input buffer, which the device only reads.
    pub fn buffer(&mut self, place: Range<usize>) -> &mut [u8] {
        // SAFETY: the place lies in the mapping, which stays borrowed. The device writes only to
        // the buffers that it is given for output.
        unsafe { std::slice::from_raw_parts_mut(self.at(place.start, place.len()), place.len()) }
    }

    pub fn get(&self, offset: usize, bytes: &mut [u8]) {
        let place = self.at(offset, bytes.len());
        // SAFETY: the place lies in the mapping, where no slice does.
        unsafe { ptr::copy_nonoverlapping(place, bytes.as_mut_ptr(), bytes.len()) }
    }

    fn at(&self, offset: usize, bytes: usize) -> *mut u8 {
        assert!(offset <= self.0.len() && bytes <= self.0.len() - offset);
        self.0.as_mut_ptr().wrapping_add(offset)
    }
}
