//! The constants that describe a worker to its shell.

use sha2::{Digest, Sha256};

use crate::SourceFile;

/// The longest pause while a job is loaded is the RSA unwrap, which takes fewer cycles than this.
const UNWRAP_CYCLES: u64 = 1 << 24;

/// The constants at a shell's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nameplate {
    /// The identifier, which tells a driver whether it has the right bitstream.
    pub design: u64,
    /// Whether the worker is sealed.
    pub sealed: bool,
    /// The watchdog's cycles.
    pub patience: u32,
}

impl Nameplate {
    /// The nameplate of a clear worker. Its identifier leaves out comments, which name the job's file.
    pub fn clear(sources: &[SourceFile], quiet_cycles: u64) -> Nameplate {
        let mut digest = Sha256::new();
        for line in sources.iter().flat_map(|file| file.text.lines()) {
            let code = line.split("//").next().unwrap_or_default();
            code.split_whitespace().for_each(|word| digest.update([word, " "].concat()));
        }
        let design =
            digest.finalize()[..8].iter().fold(0, |high, &byte| high << 8 | u64::from(byte));
        Nameplate { design, sealed: false, patience: quiet_cycles.try_into().unwrap_or(u32::MAX) }
    }

    /// The nameplate of a sealed worker, which reveals almost nothing about its design.
    pub fn sealed(quiet_cycles: u64) -> Nameplate {
        let patience = quiet_cycles.max(UNWRAP_CYCLES).next_power_of_two();
        Nameplate { design: 0, sealed: true, patience: patience.try_into().unwrap_or(u32::MAX) }
    }
}
