//! A design as it travels in a bundle: a job's IR and its worker's sizes, with no names.
//!
//! The order and types of the fields here are part of the sealed format, which docs/format.md
//! describes.

use gatefold_ir::{Job, Splitter};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::sealed::MOST_UNITS;
use crate::sizing::{MOST_BANKS, MOST_LANES, MOST_PRIVATE_BANKS};

const LEAST_BYTES: usize = 4 << 10;
const MOST_BYTES: usize = 16 << 20;
const MOST_BANK_ENTRIES: u32 = 1 << 16;
pub(crate) const MOST_FOLD: u32 = 64;

/// The choices that make one worker of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizing {
    /// The width of the streams: 64, 128 or 256.
    pub bus_bits: u32,
    /// The clock to schedule for, from 1 MHz to 1 GHz.
    pub clock_khz: u32,
    /// Records mapped at once: 1 to 16, and for words a power of two.
    pub lanes: u32,
    /// Reduce banks: a power of two to 16, or up to 32 private ones.
    pub banks: u32,
    /// Whether there is no shuffle, but a bank for each lane and call of `emit`.
    pub private_banks: bool,
    /// Entries in each bank: a power of two from 2 to 65,536.
    pub bank_entries: u32,
    /// Cycles that a lane spends on a record: 1 to 64.
    pub fold: u32,
    /// AES units that open the input: 1 to 14.
    pub open_units: u32,
    /// AES units that seal the output: 1 to 14.
    pub seal_units: u32,
}

/// All that a device needs to run a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blueprint {
    /// What it computes.
    pub job: Job,
    /// How its worker is built. Without one, the job is for the CPU alone.
    pub sizing: Option<Sizing>,
}

impl Blueprint {
    /// Its bytes, padded with zeros to a power of two. Past 16 MiB, `decode` refuses them.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = postcard::to_stdvec(self).expect("every list knows its length");
        bytes.resize(bytes.len().next_power_of_two().max(LEAST_BYTES), 0);
        bytes
    }

    /// Reads what `encode` wrote, and nothing else. The bytes may be anyone's.
    pub fn decode(bytes: &[u8]) -> Result<Blueprint, Error> {
        require(bytes.len() <= MOST_BYTES, "it is larger than 16 MiB")?;
        let blueprint: Blueprint =
            postcard::from_bytes(bytes).map_err(|_| Error::BadBlueprint("it is malformed"))?;
        require(blueprint.encode() == bytes, "its encoding or its padding is wrong")?;
        blueprint.validate()?;
        Ok(blueprint)
    }

    /// The size of a beat, to which the entries of a result are padded.
    pub fn bus_bytes(&self) -> usize {
        self.sizing.map_or(8, |sizing| sizing.bus_bits as usize / 8)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.job.validate()?;
        self.sizing.map_or(Ok(()), |sizing| sizing.validate(&self.job))
    }
}

impl Sizing {
    pub(crate) fn clock_mhz(&self) -> f64 {
        f64::from(self.clock_khz) / 1000.0
    }

    fn validate(&self, job: &Job) -> Result<(), Error> {
        let up_to = |most: u32, count: u32| (1..=most).contains(&count);
        let words = matches!(job.splitter, Splitter::Words(_));
        require([64, 128, 256].contains(&self.bus_bits), "no bus has its width")?;
        require((1000..=1_000_000).contains(&self.clock_khz), "its clock is out of range")?;
        require(
            up_to(MOST_LANES, self.lanes) && (self.lanes.is_power_of_two() || !words),
            "no worker has its number of lanes",
        )?;
        require(
            if self.private_banks {
                up_to(MOST_PRIVATE_BANKS, self.banks)
            } else {
                up_to(MOST_BANKS, self.banks) && self.banks.is_power_of_two()
            },
            "no worker has its number of banks",
        )?;
        require(
            (2..=MOST_BANK_ENTRIES).contains(&self.bank_entries)
                && self.bank_entries.is_power_of_two(),
            "no bank has its number of entries",
        )?;
        require(up_to(MOST_FOLD, self.fold), "its fold is out of range")?;
        require(
            up_to(MOST_UNITS, self.open_units) && up_to(MOST_UNITS, self.seal_units),
            "no worker has its number of AES units",
        )
    }
}

pub(crate) fn require(holds: bool, complaint: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadBlueprint(complaint)) }
}
