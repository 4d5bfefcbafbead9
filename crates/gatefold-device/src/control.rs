//! The driver's control path: it identifies a shell, waits for its status flags, and resets it. It
//! handles no buffers.

use std::time::{Duration, Instant};

use crate::map::{self, Field, control, status};
use crate::{Counters, Error, Platform, Register, Rejection, WorkerId};

/// The shell's watchdog reports a hang within a second, so this timeout expires only if the shell
/// itself has failed.
const TIMEOUT: Duration = Duration::from_secs(60);
/// How long to wait for an interrupt whose condition is already true.
const INTERRUPT_TIMEOUT: Duration = Duration::from_secs(2);
/// How many of the watchdog's periods a reset waits for memory to answer.
const RESET_PERIODS: u32 = 16;
/// The flags that halt the engine.
const ERRORS: u32 = flags([status::READ_ERROR, status::WRITE_ERROR, status::MISUSE]);

/// The mask of these fields of `status`.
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
    /// The `status` register, as it was last read.
    status: u32,
    sealed: bool,
}

impl Control {
    /// Checks that the device holds the expected worker, and that its interrupt arrives. Nothing is
    /// written to a device that holds anything else.
    pub fn attach(platform: Box<dyn Platform>, expected: WorkerId) -> Result<Control, Error> {
        let mut control = Control { platform, status: 0, sealed: expected == WorkerId::Sealed };
        let version = control.platform.read(map::version::OFFSET)?;
        if map::version::MAGIC.of(version) != map::MAGIC {
            return Err(Error::NoShell(version));
        } else if map::version::NUMBER.of(version) != map::VERSION {
            return Err(Error::OtherVersion(map::version::NUMBER.of(version)));
        }
        let design = control.read_u64(map::design_low::OFFSET, map::design_high::OFFSET)?;
        let found = if map::version::SEALED.is_set(version) {
            WorkerId::Sealed
        } else {
            WorkerId::Clear(design)
        };
        if found != expected {
            return Err(Error::OtherDesign { found, expected });
        }

        // At least one of these flags is always set, so the interrupt must fire at once.
        let always_set = flags([status::READY, status::BUS_BUSY, status::STALLED]);
        control.platform.write(map::wake::OFFSET, always_set)?;
        let arrives = control.platform.wait(INTERRUPT_TIMEOUT)?;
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

    /// Waits until the status has any of the `wanted` flags, and returns it.
    pub fn wait_until(&mut self, wanted: u32) -> Result<u32, Error> {
        while self.poll()? & wanted == 0 {
            if !self.sleep(wanted | ERRORS)? {
                return Err(self.explain_stall()?);
            }
        }
        Ok(self.status)
    }

    /// Sleeps until the interrupt fires. Returns false if the watchdog expired before any of the
    /// `wanted` flags was set.
    fn sleep(&mut self, wanted: u32) -> Result<bool, Error> {
        let (awaited, started) = (wanted | status::STALLED.mask(), Instant::now());
        self.platform.write(map::wake::OFFSET, awaited)?;
        let woken = loop {
            let interrupted = self.platform.wait(TIMEOUT)?;
            self.status = self.platform.read(status::OFFSET)?;
            if self.status & awaited != 0 {
                break Ok(self.status & wanted != 0);
            } else if !interrupted || started.elapsed() > TIMEOUT {
                break Err(Error::TimedOut(TIMEOUT));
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
            counters
                .set(register, self.read_u64(map::counter_low::OFFSET, map::counter_high::OFFSET)?);
        }
        Ok(Error::Hang { counters })
    }

    /// Stops all DMA, and resets the worker. A sealed worker wipes its job even if memory never
    /// answers.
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
        self.read_u64(map::cycles_low::OFFSET, map::cycles_high::OFFSET)
    }

    /// How many inputs a reducer still waits for.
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

    /// Reads a 64-bit value from a pair of registers.
    fn read_u64(&mut self, low: u32, high: u32) -> Result<u64, Error> {
        Ok(u64::from(self.platform.read(low)?) | u64::from(self.platform.read(high)?) << 32)
    }
}
