//! The part of the driver that knows no buffers: it recognises a shell, waits for it and resets it.

use std::time::{Duration, Instant};

use crate::map::{self, Field, control, status};
use crate::{Counters, Error, Platform, Register, Rejection, WorkerId};

/// The watchdog notices a hang within a second. This is for when the shell itself has failed.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long an interrupt that is already due may take.
const INTERRUPT_PATIENCE: Duration = Duration::from_secs(2);
/// For how many of the watchdog's periods a reset waits for memory.
const RESET_PERIODS: u32 = 16;
/// The flags that halt the engine.
const ERRORS: u32 = flags([status::READ_ERROR, status::WRITE_ERROR, status::MISUSE]);

/// These bits of `status` together.
pub(crate) const fn flags<const N: usize>(fields: [Field; N]) -> u32 {
    let (mut mask, mut index) = (0, 0);
    while index < N {
        mask |= fields[index].mask();
        index += 1;
    }
    mask
}

pub(crate) struct Control {
    pub platform: Box<dyn Platform>,
    /// As it was last read.
    status: u32,
    sealed: bool,
}

impl Control {
    /// Checks that the device is the clear worker with this identifier, or with none a sealed one,
    /// and that its interrupt arrives. Nothing is written to a device that is not.
    pub fn attach(platform: Box<dyn Platform>, expected: WorkerId) -> Result<Control, Error> {
        let mut control = Control { platform, status: 0, sealed: expected == WorkerId::Sealed };
        let version = control.platform.read(map::version::OFFSET)?;
        if map::version::MAGIC.of(version) != map::MAGIC {
            return Err(Error::NoShell(version));
        } else if map::version::NUMBER.of(version) != map::VERSION {
            return Err(Error::OtherVersion(map::version::NUMBER.of(version)));
        }
        let design = control.wide(map::design_low::OFFSET, map::design_high::OFFSET)?;
        let found = if map::version::SEALED.is_set(version) {
            WorkerId::Sealed
        } else {
            WorkerId::Clear(design)
        };
        if found != expected {
            return Err(Error::OtherDesign { found, expected });
        }

        // One of these is set at any time.
        let certain = flags([status::READY, status::BUS_BUSY, status::STALLED]);
        control.platform.write(map::wake::OFFSET, certain)?;
        let arrives = control.platform.wait(INTERRUPT_PATIENCE)?;
        control.platform.write(map::wake::OFFSET, 0)?;
        if arrives { Ok(control) } else { Err(Error::NoInterrupt) }
    }

    /// Whether a flag was set when the status was last read.
    pub fn has(&self, flag: Field) -> bool {
        flag.is_set(self.status)
    }

    /// Reads the status, and fails if the engine has halted.
    pub fn poll(&mut self) -> Result<u32, Error> {
        self.status = self.platform.read(status::OFFSET)?;
        let response = if self.has(status::NO_SLAVE) { "DECERR" } else { "SLVERR" };
        if self.has(status::READ_ERROR) {
            Err(Error::Bus { access: "read", response })
        } else if self.has(status::WRITE_ERROR) {
            Err(Error::Bus { access: "write", response })
        } else if self.has(status::MISUSE) {
            Err(Error::Misuse)
        } else {
            Ok(self.status)
        }
    }

    /// Returns the status once it has any of these flags.
    pub fn until(&mut self, wanted: u32) -> Result<u32, Error> {
        while self.poll()? & wanted == 0 {
            if !self.sleep(wanted | ERRORS)? {
                return Err(self.explain_stall()?);
            }
        }
        Ok(self.status)
    }

    /// Waits for the interrupt. Returns false if the watchdog came before any of these flags.
    fn sleep(&mut self, wanted: u32) -> Result<bool, Error> {
        let (awaited, started) = (wanted | status::STALLED.mask(), Instant::now());
        self.platform.write(map::wake::OFFSET, awaited)?;
        let woken = loop {
            let interrupted = self.platform.wait(PATIENCE)?;
            self.status = self.platform.read(status::OFFSET)?;
            if self.status & awaited != 0 {
                break Ok(self.status & wanted != 0);
            } else if !interrupted || started.elapsed() > PATIENCE {
                break Err(Error::TimedOut(PATIENCE));
            }
        };
        self.platform.write(map::wake::OFFSET, 0)?;
        woken
    }

    fn explain_stall(&mut self) -> Result<Error, Error> {
        if self.has(status::BUS_BUSY) {
            return Ok(Error::BusStalled);
        } else if self.sealed {
            return Ok(Error::SealedHang);
        }
        let mut counters = Box::<Counters>::default();
        for register in Register::ALL {
            self.platform.write(map::counter::OFFSET, register as u32)?;
            counters.set(register, self.wide(map::counter_low::OFFSET, map::counter_high::OFFSET)?);
        }
        Ok(Error::Hang { counters })
    }

    /// Ends all use of memory, and resets the worker. A sealed one forgets its job even if memory
    /// never answers.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.platform.write(control::OFFSET, control::RESET.mask() | control::WIPE.mask())?;
        for _ in 0..RESET_PERIODS {
            if self.sleep(status::READY.mask())? {
                return Ok(());
            }
        }
        Err(Error::ResetFailed)
    }

    /// The cycles of the latest task or load.
    pub fn cycles(&mut self) -> Result<u64, Error> {
        self.wide(map::cycles_low::OFFSET, map::cycles_high::OFFSET)
    }

    /// How many inputs a reducer waits for.
    pub fn inputs_left(&mut self) -> Result<u32, Error> {
        Ok(map::task::LEFT.of(self.platform.read(map::task::OFFSET)?))
    }

    /// Fails with the cause, if the worker has rejected its task.
    pub fn check_rejection(&mut self) -> Result<(), Error> {
        if !status::REJECTED.is_set(self.poll()?) {
            return Ok(());
        }
        let code = map::task::CAUSE.of(self.platform.read(map::task::OFFSET)?);
        let cause = Rejection::from_code(code.into());
        Err(cause.map_or(Error::Malformed("a rejection has no known cause"), Error::TaskRejected))
    }

    fn wide(&mut self, low: u32, high: u32) -> Result<u64, Error> {
        Ok(u64::from(self.platform.read(low)?) | u64::from(self.platform.read(high)?) << 32)
    }
}
