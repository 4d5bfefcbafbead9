//! The constants that tell a shell which worker it wraps.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::SourceFile;

/// The longest pause while a job is loaded is the RSA unwrap, which takes fewer cycles than this.
const UNWRAP_CYCLES: u64 = 1 << 24;

/// What a shell's registers reveal of its worker, so that a driver can tell whether the right
/// bitstream is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerId {
    /// A clear worker with this [`design_id`].
    Clear(u64),
    /// A sealed worker. It has no identifier, which would tell the host what it runs.
    Sealed,
}

impl WorkerId {
    /// The value that the registers `design_low` and `design_high` hold together.
    pub fn design_register(self) -> u64 {
        match self {
            WorkerId::Clear(design) => design,
            WorkerId::Sealed => 0,
        }
    }
}

impl fmt::Display for WorkerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            WorkerId::Clear(design) => write!(f, "the clear worker {design:016x}"),
            WorkerId::Sealed => f.write_str("a sealed worker"),
        }
    }
}

/// Hashes a clear worker's RTL into its identifier. Comments are left out, because they name the
/// job's file.
pub fn design_id(sources: &[SourceFile]) -> u64 {
    let mut digest = Sha256::new();
    for line in sources.iter().flat_map(|file| file.text.lines()) {
        let code = line.split("//").next().unwrap_or_default();
        code.split_whitespace().for_each(|word| digest.update([word, " "].concat()));
    }
    digest.finalize()[..8].iter().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// The constants that are tied to a shell's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShellConfig {
    /// The worker that the shell reports.
    pub worker: WorkerId,
    /// How many cycles without any movement the watchdog allows.
    pub watchdog_cycles: u32,
}

impl ShellConfig {
    /// The configuration for a clear worker, which may pause for `quiet_cycles`.
    pub fn clear(design: u64, quiet_cycles: u64) -> ShellConfig {
        ShellConfig::new(WorkerId::Clear(design), quiet_cycles)
    }

    /// The configuration for a sealed worker. The watchdog's limit is rounded up to a power of two,
    /// so that it reveals almost nothing about the design.
    pub fn sealed(quiet_cycles: u64) -> ShellConfig {
        ShellConfig::new(WorkerId::Sealed, quiet_cycles.max(UNWRAP_CYCLES).next_power_of_two())
    }

    fn new(worker: WorkerId, watchdog_cycles: u64) -> ShellConfig {
        ShellConfig { worker, watchdog_cycles: watchdog_cycles.try_into().unwrap_or(u32::MAX) }
    }
}
