//! Configures the fabric through the kernel's FPGA manager, and remembers with what.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use gatefold_tools::{PrivateFolder, Tool};

use super::memory::Memory;
use super::system::System;
use super::uio::{self, Uio};
use super::{Bitstream, Board, Zynq, clock};
use crate::Error;

/// In memory, so a restart, which clears the fabric, clears this too.
const STATE: &str = "run/gatefold";
/// Whoever can open a file can lock it for ever, so only its owner may open this one.
const LOCK: &str = "run/gatefold/lock";
const KEPT: &str = "run/gatefold/loaded";
const STAMP: &str = "run/gatefold/loaded/stamp";
const IMAGE: &str = "run/gatefold/gatefold.bin";
/// A link to the image, which so is never written to the card.
const FIRMWARE: &str = "lib/firmware/gatefold.bin";
const MANAGER: &str = "sys/class/fpga_manager/fpga0";
const FLAGS: &str = "sys/class/fpga_manager/fpga0/flags";
const OVERLAYS: &str = "sys/kernel/config/device-tree/overlays";
const OVERLAY: &str = "sys/kernel/config/device-tree/overlays/gatefold";
/// `FPGA_MGR_ENCRYPTED_BITSTREAM`.
const ENCRYPTED_FLAG: &str = "4";

/// The source of the device-tree overlay.
pub fn overlay(encrypted: bool) -> String {
    let flag = if encrypted { "encrypted-fpga-config;\n\t" } else { "" };
    include_str!("overlay.dts").replace("firmware-name", &format!("{flag}firmware-name"))
}

/// How a bitstream reaches the manager.
#[derive(Clone, Copy)]
pub(super) enum Loader {
    /// Xilinx's kernel has files for it.
    Attributes,
    Overlay,
}

impl Loader {
    pub fn find(system: &System) -> Result<Loader, Error> {
        let has_attributes = system.has(&format!("{MANAGER}/firmware"));
        // Our own overlay's device goes when the overlay does.
        let has_uio = uio::find(system).is_ok() && !system.has(OVERLAY);
        let advice = if !system.has(MANAGER) {
            "the kernel has no FPGA manager: it needs CONFIG_FPGA_MGR_ZYNQ_FPGA"
        } else if has_attributes && has_uio {
            return Ok(Loader::Attributes);
        } else if system.has(OVERLAYS) {
            return Ok(Loader::Overlay);
        } else {
            "the kernel takes no device-tree overlay: run `sudo mount -t configfs none \
             /sys/kernel/config`; Xilinx's kernel also needs CONFIG_OF_CONFIGFS, and mainline \
             the module dtbocfg"
        };
        Err(Error::Board(advice.into()))
    }

    pub fn describe(self) -> &'static str {
        match self {
            Loader::Attributes => "the FPGA manager, with no overlay",
            Loader::Overlay => "the FPGA manager, through an overlay that dtc compiles",
        }
    }
}

/// How to configure the fabric.
pub struct Setup<'a> {
    /// What with.
    pub bitstream: &'a Bitstream,
    /// The clock that it was built for.
    pub clock_hz: u64,
    /// Files to keep for as long as it stays: each one's name, contents and mode.
    pub kept: &'a [(&'a str, Vec<u8>, u32)],
}

/// The right to use the fabric. The kernel takes it back when its holder ends, however that is.
pub struct Fabric {
    system: System,
    _lock: File,
}

impl Zynq {
    /// Takes the fabric. If another process has it, this calls `on_waiting`, and waits.
    pub fn hold(&self, on_waiting: impl FnOnce()) -> Result<Fabric, Error> {
        let system = self.system.clone();
        let lock = || {
            fs::create_dir_all(system.path(STATE))?;
            let lock =
                File::options().append(true).create(true).mode(0o600).open(system.path(LOCK))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => on_waiting(),
                locked => return Ok(locked.map(|()| lock)?),
            }
            lock.lock().map(|()| lock)
        };
        Ok(Fabric { _lock: lock().map_err(system.failure("lock", LOCK))?, system })
    }
}

impl Fabric {
    /// Replaces whatever is in the fabric, and returns the rate of its clock.
    pub fn configure(&mut self, setup: &Setup<'_>) -> Result<u64, Error> {
        let (system, encrypted) = (&self.system, setup.bitstream.header.is_none());
        let compiled = match Loader::find(system)? {
            Loader::Attributes => None,
            Loader::Overlay => Some(compile(&overlay(encrypted))?),
        };
        absent(fs::remove_dir_all(system.path(KEPT))).map_err(system.failure("remove", KEPT))?;
        // First, so that the new design never runs faster than it was built for.
        let clock_hz = clock::start(system, setup.clock_hz)?;
        let before = loads(system);
        let written = self.stage(setup.bitstream).and_then(|()| {
            // Xilinx's kernel keeps these from the last load, and puts them in place of an overlay's.
            if system.has(FLAGS) {
                system.set(FLAGS, if encrypted { ENCRYPTED_FLAG } else { "0" })?;
            }
            match compiled {
                Some(overlay) => self.apply(&overlay, encrypted),
                None => self.start(&format!("{MANAGER}/firmware"), "gatefold.bin", encrypted),
            }
        });
        written.and(self.unstage())?;
        // An overlay can fail in silence, and leave the state of an earlier design.
        let after = loads(system);
        if !is_operating(system) || (after.is_some() && after == before) {
            return Err(refused(encrypted));
        }
        fs::create_dir(system.path(KEPT)).map_err(system.failure("create", KEPT))?;
        for (name, contents, mode) in setup.kept {
            self.create(&format!("{KEPT}/{name}"), contents, *mode)?;
        }
        self.create(STAMP, stamp(after).as_bytes(), 0o644).map(|()| clock_hz)
    }

    /// The folder of the files that were kept with the design that is in the fabric now.
    pub fn kept(&self) -> Result<PathBuf, Error> {
        configured(&self.system)
    }

    /// Maps the registers and the memory.
    pub fn open(self) -> Result<Board, Error> {
        self.kept()?;
        let (uio, memory) = (Uio::open(&self.system)?, Memory::open(&self.system)?);
        Ok(Board { uio, memory, _held: self })
    }

    fn stage(&self, bitstream: &Bitstream) -> Result<(), Error> {
        self.unstage()?;
        self.create(IMAGE, &bitstream.image, 0o600)?;
        let (image, link) = (self.system.path(IMAGE), self.system.path(FIRMWARE));
        fs::create_dir_all(link.with_file_name(""))
            .and_then(|()| symlink(std::path::absolute(image)?, link))
            .map_err(self.system.failure("create", FIRMWARE))
    }

    fn unstage(&self) -> Result<(), Error> {
        [IMAGE, FIRMWARE].iter().try_for_each(|name| {
            absent(fs::remove_file(self.system.path(name)))
                .map_err(self.system.failure("remove", name))
        })
    }

    /// Sets the attribute that starts a load. The error of a failed one would only mislead: a
    /// damaged bitstream gives "Connection timed out".
    fn start(&self, attribute: &str, value: &str, encrypted: bool) -> Result<(), Error> {
        let mut attribute = self.system.attribute(attribute)?;
        attribute.write_all(value.as_bytes()).map_err(|_| refused(encrypted))
    }

    fn apply(&self, overlay: &[u8], encrypted: bool) -> Result<(), Error> {
        let (system, folder) = (&self.system, self.system.path(OVERLAY));
        absent(fs::remove_dir(&folder))
            .and_then(|()| fs::create_dir(&folder))
            .and_then(|()| fs::write(folder.join("dtbo"), overlay))
            .map_err(system.failure("apply", OVERLAY))?;
        // Xilinx's kernel has applied it by now, and dtbocfg waits to be told.
        let status = format!("{OVERLAY}/status");
        if system.text(&status).is_some_and(|status| status == "0") {
            self.start(&status, "1", encrypted)?;
        }
        // Modules are loaded in the background.
        for _ in (0..50).take_while(|_| uio::find(system).is_err()) {
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    fn create(&self, name: &str, contents: &[u8], mode: u32) -> Result<(), Error> {
        let mut options = File::options();
        let file = options.write(true).create_new(true).mode(mode).open(self.system.path(name));
        let written = file.and_then(|mut file| file.write_all(contents));
        written.map_err(self.system.failure("write", name))
    }
}

/// As [`Fabric::kept`].
pub(super) fn configured(system: &System) -> Result<PathBuf, Error> {
    let problem = match system.text(STAMP) {
        None => "no Gatefold design has been loaded since the board started",
        Some(then) if then != stamp(loads(system)) || !is_operating(system) => {
            "another program has configured the fabric since Gatefold did"
        }
        Some(_) => return Ok(system.path(KEPT)),
    };
    Err(Error::Board(format!("{problem}: run `sudo gatefold load gatefold.bit`")))
}

fn refused(encrypted: bool) -> Error {
    let secure = ", and an encrypted one needs a board that booted securely with its key";
    let secure = if encrypted { secure } else { "" };
    Error::Board(format!("the FPGA manager did not take the bitstream: `dmesg` says why{secure}"))
}

fn is_operating(system: &System) -> bool {
    system.text(&format!("{MANAGER}/state")).is_some_and(|state| state == "operating")
}

/// The interrupts of the configuration port, over all CPUs. Each load by any program adds some.
fn loads(system: &System) -> Option<u64> {
    let table = system.text("proc/interrupts")?;
    let line = table.lines().find(|line| line.ends_with("devcfg"))?;
    Some(line.split_whitespace().skip(1).map_while(|count| count.parse::<u64>().ok()).sum())
}

fn stamp(loads: Option<u64>) -> String {
    loads.unwrap_or(0).to_string()
}

fn absent(removed: io::Result<()>) -> io::Result<()> {
    removed.or_else(|cause| (cause.kind() == io::ErrorKind::NotFound).then_some(()).ok_or(cause))
}

fn compile(source: &str) -> Result<Vec<u8>, gatefold_tools::Error> {
    let folder = PrivateFolder::new()?;
    let [from, to] = ["gatefold.dts", "gatefold.dtbo"].map(|name| folder.path().join(name));
    fs::write(&from, source).map_err(gatefold_tools::Error::at(&from))?;
    gatefold_tools::run(Tool::DTC.command()?.args(["-O", "dtb", "-o"]).args([&to, &from]))?;
    fs::read(&to).map_err(gatefold_tools::Error::at(&to))
}
