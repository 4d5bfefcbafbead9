//! A Zynq-7000 under Linux: configures its fabric, and is the [`Platform`] of the design in it.
//!
//! A read of a register that nothing answers hangs the CPU. So a [`Board`] comes only from a
//! [`Fabric`] that Gatefold configured, and that nobody has configured since.

mod bitstream;
mod clock;
mod fabric;
mod mapping;
mod memory;
mod reserved;
mod system;
mod uio;
mod zocl;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use crate::{Error, Fill, Platform};
pub use bitstream::{Bitstream, Header, open_flow_file};
pub use fabric::{Fabric, Setup, overlay};
use memory::{Handover, Memory};
use system::System;
use uio::Uio;

/// Where the registers lie: the start of the port GP0.
pub const REGISTERS: u32 = 0x4000_0000;

/// The chips that have a board, by the number that the kernel shows as `soc_id`.
const CHIPS: [(u64, &str); 2] = [(0x07, "xc7z020"), (0x11, "xc7z045")];

/// The machine that this runs on.
pub struct Zynq {
    system: System,
    /// Such as `xc7z020`.
    pub chip: String,
}

impl Zynq {
    /// The Zynq whose /sys and /dev lie below `root`. On any other machine this opens no device.
    pub fn at(root: &Path) -> Result<Zynq, Error> {
        let system = System::at(root);
        let family = system.text("sys/bus/soc/devices/soc0/family");
        if family.is_none_or(|family| family != "Xilinx Zynq") {
            return Err(Error::Board(
                "this machine is not a Zynq-7000: run this on the board, or try `--on sim`".into(),
            ));
        }
        let id = system.number("sys/bus/soc/devices/soc0/soc_id")?;
        let known = CHIPS.iter().find(|&&(known, _)| known == id);
        let chip = known.map_or(format!("Zynq of type {id:#x}"), |&(_, name)| name.to_owned());
        Ok(Zynq { system, chip })
    }

    /// Each thing that a run needs, with where it was found or what to do. This changes nothing.
    pub fn survey(&self) -> [(&'static str, Result<String, Error>); 4] {
        let system = &self.system;
        [
            ("loader", fabric::Loader::find(system).map(|loader| loader.describe().to_owned())),
            ("fabric", fabric::configured(system).map(|kept| format!("as in {}", kept.display()))),
            ("registers", uio::find(system).and_then(|name| system.usable(&name))),
            ("memory", memory::Source::find(system).and_then(|from| system.usable(&from.node()))),
        ]
    }
}

/// A configured fabric, for this process alone.
pub struct Board {
    uio: Uio,
    memory: Memory,
    _held: Fabric,
}

impl Platform for Board {
    fn read(&mut self, offset: u32) -> Result<u32, Error> {
        self.uio.registers.read(offset)
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error> {
        self.uio.registers.write(offset, value)
    }

    fn wait(&mut self, patience: Duration) -> Result<bool, Error> {
        self.uio.wait(patience)
    }

    fn memory(&self) -> Range<u32> {
        self.memory.addresses.clone()
    }

    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        let place = self.memory.place(address, bytes.len())?;
        self.memory.mapping.put(place.start, bytes);
        self.memory.hand_over(place, Handover::ToRead)
    }

    fn fill(&mut self, addresses: Range<u32>, write: Fill<'_>) -> Result<usize, Error> {
        let place = self.memory.place(addresses.start, addresses.len())?;
        let count = write(self.memory.mapping.buffer(place.clone())).map_err(Error::Io)?;
        self.memory.hand_over(place.start..place.start + count, Handover::ToRead).map(|()| count)
    }

    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        let place = self.memory.place(addresses.start, addresses.len())?;
        self.memory.hand_over(place, Handover::ToWrite)
    }

    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let place = self.memory.place(address, bytes.len())?;
        self.memory.hand_over(place.clone(), Handover::Written)?;
        self.memory.mapping.get(place.start, bytes);
        Ok(())
    }
}
