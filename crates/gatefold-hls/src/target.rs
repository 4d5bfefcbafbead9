//! What the user asks of a worker.

use std::str::FromStr;

use serde::Serialize;

use crate::{Device, Role};

/// How sizes are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Planner {
    /// A search for the highest predicted rate that fits.
    #[default]
    Best,
    /// The two algorithms of the paper on privacy-preserving MapReduce.
    Published,
}

impl FromStr for Planner {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Planner, &'static str> {
        match name {
            "best" => Ok(Planner::Best),
            "published" => Ok(Planner::Published),
            _ => Err("the planners are best and published"),
        }
    }
}

/// What a worker is built for. Sizes that are not given are chosen.
#[derive(Clone, Debug)]
pub struct Target {
    /// The chip.
    pub device: Device,
    /// How sizes are chosen.
    pub planner: Planner,
    /// The width of the streams: 64, 128 or 256.
    pub bus_bits: u32,
    /// The clock to schedule for.
    pub clock_mhz: f64,
    /// Records mapped at once, from 1 to 16.
    pub lanes: Option<u32>,
    /// Reduce banks: a power of two up to 16.
    pub banks: Option<u32>,
    /// Entries in each bank: a power of two from 2.
    pub bank_entries: Option<u32>,
    /// The cycles between two records in one lane. Above 1, a lane's products share multipliers.
    pub initiation_interval: Option<u32>,
    /// Whether the worker opens its input and seals its output, and has a root.
    pub sealed: bool,
    /// AES units that open the input, from 1 to 14.
    pub open_units: Option<u32>,
    /// AES units that seal the output, from 1 to 14.
    pub seal_units: Option<u32>,
    /// Which part of the job it runs.
    pub role: Role,
    /// Whether the user chose no scheme, so that separate designs may replace a combined one.
    pub is_auto: bool,
}

impl Target {
    /// Whether any size is given.
    pub fn has_sizes(&self) -> bool {
        let Target {
            lanes, banks, bank_entries, initiation_interval, open_units, seal_units, ..
        } = *self;
        [lanes, banks, bank_entries, initiation_interval, open_units, seal_units]
            .iter()
            .any(Option::is_some)
    }
}

impl Default for Target {
    /// A clear worker for the default chip, with a 64-bit bus at 100 MHz.
    fn default() -> Target {
        Target {
            device: Device::default(),
            planner: Planner::default(),
            bus_bits: 64,
            clock_mhz: 100.0,
            lanes: None,
            banks: None,
            bank_entries: None,
            initiation_interval: None,
            sealed: false,
            open_units: None,
            seal_units: None,
            role: Role::Combined,
            is_auto: false,
        }
    }
}
