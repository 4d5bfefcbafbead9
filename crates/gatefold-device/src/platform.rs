//! What the driver needs of the machine around a shell: its registers, its interrupt, and memory.

use std::ops::Range;
use std::time::Duration;

use gatefold_tools::BuildDir;

use crate::{Error, SourceFile, StreamFormat};

/// The module `gatefold_logic` of one sealed design.
#[derive(PartialEq, Eq)]
pub struct Logic {
    /// Its SystemVerilog.
    pub sources: Vec<SourceFile>,
    /// Its streams.
    pub format: StreamFormat,
}

/// Makes that from what left the root's configuration port, or says why it cannot.
pub type BuildLogic<'a> = &'a mut dyn FnMut(&[u8]) -> Result<Logic, String>;

/// A board, or a simulation of one. Addresses are those that the device puts on its bus.
///
/// The device does not see the CPU's caches. What [`put`](Platform::put) and
/// [`sync_for_device`](Platform::lend) did must be in memory before a later [`write`](Platform::write) arrives.
pub trait Platform {
    /// Reads the register at this offset.
    fn read(&mut self, offset: u32) -> Result<u32, Error>;

    /// Writes the register at this offset.
    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error>;

    /// Waits until the interrupt, which is a level, is high. Returns false if patience ran out.
    /// It may return true too early.
    fn wait(&mut self, patience: Duration) -> Result<bool, Error>;

    /// One contiguous region of whole pages, which the device can reach. The driver needs 32 KiB,
    /// and uses up to 2 MiB. Every range that it names starts on a page.
    fn memory(&self) -> Range<u32>;

    /// Copies bytes there, and makes them visible to the device.
    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error>;

    /// Prepares for the device to write there.
    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error>;

    /// Makes what the device wrote visible to the CPU, and copies it.
    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error>;

    /// Follows a load that the root has accepted. A bitstream has the job's logic built in, so only
    /// a simulation has something to do: it builds that logic in `build_dir`.
    fn configure(&mut self, _: BuildLogic<'_>, _: &BuildDir) -> Result<(), Error> {
        Ok(())
    }
}
