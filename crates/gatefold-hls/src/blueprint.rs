//! The `Blueprint`, which is a job's IR together with its worker's sizes, and the limits on those.

use gatefold_format::v1::design;
use gatefold_format::{MAX_PARTITIONS, Stored, stored};
use gatefold_ir::{Job, Layout, Splitter};
use sha2::{Digest, Sha256};

use crate::{Error, Family};

/// The greatest number of lanes. A lane is one copy of `map`.
pub const MAX_LANES: u32 = 16;
/// The greatest number of reduce banks behind a shuffle.
pub const MAX_BANKS: u32 = 16;
pub(crate) const MAX_PRIVATE_BANKS: u32 = 32;
const MAX_BANK_ENTRIES: u32 = 1 << 16;
pub(crate) const MAX_INITIATION_INTERVAL: u32 = 64;
/// The greatest number of units in a mapper's PRF, the keyed function that partitions its pairs.
pub const MAX_PRF_UNITS: u32 = 16;
/// The greatest number of AES units in a cipher. A unit does one of AES-256's 14 rounds a cycle, so
/// this many finish a block in every cycle.
pub const MAX_AES_UNITS: u32 = 14;

/// The sizes that turn a job into one particular worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The cycles between two records in one lane: 1 to 64. Users set it with `--fold`.
    pub initiation_interval: u32,
    /// AES units that open the input: 1 to 14.
    pub open_units: u32,
    /// AES units that seal the output: 1 to 14.
    pub seal_units: u32,
    /// The chips to schedule for.
    pub family: Family,
}

/// Which part of a job a design runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It maps and reduces a split.
    #[default]
    Combined,
    /// It maps a split, and partitions the pairs among reducers.
    Mapper(Mapping),
    /// It reduces one partition of several mappers' pairs. Its job comes from [`Job::reducer`].
    Reducer,
}

/// How a mapper partitions its pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// Reducers that it feeds: 1 to 16.
    pub partitions: u32,
    /// The function that chooses each key's partition.
    pub prf: Prf,
    /// How many AES units or SHA-256 cores compute it. A design for the CPU alone ignores this.
    pub prf_units: PrfUnits,
    /// Whether the mapper combines pairs that have the same key before it sends them.
    pub combiner: bool,
}

/// How many units compute a mapper's PRF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrfUnits {
    /// The planner chooses. A worker that has been planned always has a count.
    Auto,
    /// This many: 1 to 16.
    Count(u32),
}

impl PrfUnits {
    /// The number of units. `Auto` gives 1, which is where the planner's search starts.
    pub fn count(self) -> u32 {
        match self {
            PrfUnits::Auto => 1,
            PrfUnits::Count(count) => count,
        }
    }
}

impl Stored for PrfUnits {
    type Format = u32;

    fn to_stored(&self) -> u32 {
        if *self == PrfUnits::Auto { 0 } else { self.count() }
    }

    fn from_stored(count: u32) -> PrfUnits {
        if count == 0 { PrfUnits::Auto } else { PrfUnits::Count(count) }
    }
}

/// A pseudorandom function (PRF), which hashes a pair's key under a secret key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prf {
    /// AES-256-CMAC.
    Cmac,
    /// HMAC-SHA256.
    Hmac,
}

/// All that a device needs to run a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blueprint {
    /// What it computes.
    pub job: Job,
    /// How its worker is built. Without one, the job is for the CPU alone.
    pub sizing: Option<Sizing>,
    /// Which part of the job it runs.
    pub role: Role,
}

stored!(struct Blueprint as design::Blueprint { job, sizing, role });
stored!(struct Sizing as design::Sizing {
    bus_bits, clock_khz, lanes, banks, private_banks, bank_entries, initiation_interval, open_units,
    seal_units, family,
});
stored!(enum Family as design::Family { Series7, Ecp5, Series7Open });
stored!(enum Role as design::Role { Combined, Mapper(mapping), Reducer });
stored!(struct Mapping as design::Mapping { partitions, prf, prf_units, combiner });
stored!(enum Prf as design::Prf { Cmac, Hmac });

impl Blueprint {
    /// The size to which a result's entries are padded when there is no worker, and so no bus.
    pub const CPU_BUS_BYTES: usize = 8;

    /// A design that has no worker, so that only the CPU can run it.
    pub fn for_cpu(job: Job, role: Role) -> Blueprint {
        Blueprint { job, sizing: None, role }
    }

    /// Whether only the CPU can run this design.
    pub fn is_for_cpu(&self) -> bool {
        self.sizing.is_none()
    }

    /// Serialises it, padded with zeros to a power of two. `decode` refuses more than 16 MiB.
    pub fn encode(&self) -> Vec<u8> {
        self.to_stored().encode()
    }

    /// Parses and validates what `encode` wrote. The bytes need not be trusted.
    pub fn decode(bytes: &[u8]) -> Result<Blueprint, Error> {
        let stored = design::Blueprint::decode(bytes).map_err(Error::BadBlueprint)?;
        let blueprint = Blueprint::from_stored(stored);
        blueprint.validate()?;
        Ok(blueprint)
    }

    /// The SHA-256 of its encoding. A bitstream's root of trust accepts only the design with this
    /// digest.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.encode()).into()
    }

    /// The size of a beat, to which the entries of a result are padded.
    pub fn bus_bytes(&self) -> usize {
        self.sizing.map_or(Blueprint::CPU_BUS_BYTES, |sizing| sizing.bus_bits as usize / 8)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.job.validate()?;
        require(self.job.can_send_tables(), "its tables are too large")?;
        self.sizing.map_or(Ok(()), |sizing| sizing.validate(&self.job))?;
        self.role.validate(&self.job, self.sizing.map(|sizing| sizing.bus_bits))
    }
}

impl Role {
    /// Checks that the job can have this role. `bus_bits` is `None` for a design without a worker.
    pub(crate) fn validate(self, job: &Job, bus_bits: Option<u32>) -> Result<(), Error> {
        match self {
            Role::Combined => Ok(()),
            Role::Mapper(Mapping { partitions, prf_units, .. }) => {
                require(
                    (1..=MAX_PARTITIONS.into()).contains(&partitions),
                    "a mapper has 1 to 16 partitions",
                )?;
                let has_units = match prf_units {
                    PrfUnits::Auto => bus_bits.is_none(),
                    PrfUnits::Count(count) => (1..=MAX_PRF_UNITS).contains(&count),
                };
                require(has_units, "a mapper has 1 to 16 PRF units")
            }
            Role::Reducer => {
                let beat = bus_bits.unwrap_or(64) as usize / 8;
                let entries = matches!(&job.splitter, Splitter::Rows(row)
                    if Layout::packed(row).bytes.is_multiple_of(beat));
                require(entries, "a reducer's rows are whole beats")?;
                require(job.tables.is_empty() && !job.wants_origin, "a reducer has no setup")
            }
        }
    }
}

impl Sizing {
    /// The clock to schedule for, in MHz.
    pub fn clock_mhz(&self) -> f64 {
        f64::from(self.clock_khz) / 1000.0
    }

    fn validate(&self, job: &Job) -> Result<(), Error> {
        let up_to = |most: u32, count: u32| (1..=most).contains(&count);
        let words = matches!(job.splitter, Splitter::Words(_));
        require([64, 128, 256].contains(&self.bus_bits), "no bus has its width")?;
        require((1000..=1_000_000).contains(&self.clock_khz), "its clock is out of range")?;
        require(
            up_to(MAX_LANES, self.lanes)
                && (self.lanes.is_power_of_two() || !words)
                && (self.lanes == 1 || !matches!(job.splitter, Splitter::TextRows(_))),
            "no worker has its number of lanes",
        )?;
        require(
            if self.private_banks {
                up_to(MAX_PRIVATE_BANKS, self.banks)
            } else {
                up_to(MAX_BANKS, self.banks) && self.banks.is_power_of_two()
            },
            "no worker has its number of banks",
        )?;
        require(
            (2..=MAX_BANK_ENTRIES).contains(&self.bank_entries)
                && self.bank_entries.is_power_of_two(),
            "no bank has its number of entries",
        )?;
        require(
            up_to(MAX_INITIATION_INTERVAL, self.initiation_interval),
            "its initiation interval is out of range",
        )?;
        require(
            up_to(MAX_AES_UNITS, self.open_units) && up_to(MAX_AES_UNITS, self.seal_units),
            "no worker has its number of AES units",
        )
    }
}

pub(crate) fn require(holds: bool, reason: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadBlueprint(reason)) }
}
