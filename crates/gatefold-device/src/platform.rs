//! What the driver needs of the machine around a shell: its registers, its interrupt, and memory.

use std::io;
use std::ops::Range;
use std::time::Duration;

use gatefold_tools::BuildDir;

use crate::{Error, SourceFile, StreamFormat};

/// The module `gatefold_logic` of one sealed design.
#[derive(PartialEq, Eq)]
pub struct Logic {
    /// Its SystemVerilog.
    pub sources: Vec<SourceFile>,
    /// The format of its streams.
    pub format: StreamFormat,
}

/// Generates the [`Logic`] from the bytes that left the root's configuration port, or says why it
/// cannot.
pub type BuildLogic<'a> = &'a mut dyn FnMut(&[u8]) -> Result<Logic, String>;

/// Writes to the start of a buffer, and returns how many bytes it wrote.
pub type Fill<'a> = &'a mut dyn FnMut(&mut [u8]) -> io::Result<usize>;

/// A board, or a simulation of one. Addresses are those that the device puts on its bus.
///
/// The device is not coherent with the CPU's caches. The effects of [`put`](Platform::put) and
/// [`sync_for_device`](Platform::sync_for_device) must reach memory before any later
/// [`write`](Platform::write) reaches the device.
pub trait Platform {
    /// Reads the register at this offset.
    fn read(&mut self, offset: u32) -> Result<u32, Error>;

    /// Writes the register at this offset.
    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error>;

    /// Waits until the level-triggered interrupt is high. Returns false if the timeout expires
    /// first. It may return true spuriously.
    fn wait(&mut self, timeout: Duration) -> Result<bool, Error>;

    /// The DMA memory: one contiguous region of whole pages, which the device can reach. The driver
    /// needs 32 KiB, and uses up to 2 MiB. Each of its buffers starts on a page.
    fn memory(&self) -> Range<u32>;

    /// Copies bytes into DMA memory, and makes them visible to the device.
    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error>;

    /// Lets `write` fill the start of this range in place, and makes those bytes visible to the device.
    /// Both return how many there are.
    fn fill(&mut self, addresses: Range<u32>, write: Fill<'_>) -> Result<usize, Error>;

    /// Prepares a range of DMA memory for the device to write to.
    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error>;

    /// Makes what the device wrote to DMA memory visible to the CPU, and copies it out.
    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error>;

    /// Called after the root has accepted a load. A bitstream has the job's logic built in, so only
    /// a simulation does anything here: it builds that logic in the given folder.
    fn configure(&mut self, _: BuildLogic<'_>, _: &BuildDir) -> Result<(), Error> {
        Ok(())
    }
}
