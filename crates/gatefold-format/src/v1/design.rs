//! A design as a bundle stores it: a job's IR and its worker's sizes, with no names.

#![expect(missing_docs, reason = "each type's counterpart in `gatefold-hls` gives its meaning")]

use serde::{Deserialize, Serialize};

use super::ir::Job;
use crate::MAX_DESIGN_BYTES;

const MIN_BYTES: usize = 4 << 10;

#[derive(Serialize, Deserialize)]
pub struct Blueprint {
    pub job: Job,
    pub sizing: Option<Sizing>,
    pub role: Role,
}

#[derive(Serialize, Deserialize)]
pub struct Sizing {
    pub bus_bits: u32,
    pub clock_khz: u32,
    pub lanes: u32,
    pub banks: u32,
    pub private_banks: bool,
    pub bank_entries: u32,
    #[serde(rename = "fold")]
    pub initiation_interval: u32,
    pub open_units: u32,
    pub seal_units: u32,
    /// This field was added later, so `encode` appends it as one byte after the blueprint's last
    /// field.
    #[serde(skip)]
    pub family: Family,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Family {
    #[default]
    Series7 = 0,
    Ecp5 = 1,
    Series7Open = 2,
}

#[derive(Serialize, Deserialize)]
pub enum Role {
    Combined,
    Mapper(Mapping),
    Reducer,
}

#[derive(Serialize, Deserialize)]
pub struct Mapping {
    pub partitions: u32,
    pub prf: Prf,
    /// The number of PRF units, where 0 stores the choice to size them automatically.
    pub prf_units: u32,
    pub combiner: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Prf {
    Cmac,
    Hmac,
}

impl Blueprint {
    /// Encodes the blueprint, padded with zeros to a power of two. `decode` refuses more than 16
    /// MiB.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = postcard::to_stdvec(self).expect("every list knows its length");
        // The default family is stored as a zero, which the padding supplies.
        let family = self.sizing.as_ref().map(|sizing| sizing.family as u8);
        bytes.extend(family.filter(|&number| number != 0));
        bytes.resize(bytes.len().next_power_of_two().max(MIN_BYTES), 0);
        bytes
    }

    /// Decodes what `encode` wrote. The bytes are untrusted, and the error says what is wrong with
    /// them.
    pub fn decode(bytes: &[u8]) -> Result<Blueprint, &'static str> {
        if bytes.len() > MAX_DESIGN_BYTES {
            return Err("it is larger than 16 MiB");
        }
        let (mut blueprint, rest): (Blueprint, _) =
            postcard::take_from_bytes(bytes).map_err(|_| "it is malformed")?;
        if let Some(sizing) = &mut blueprint.sizing {
            let is_stored = |family: &Family| rest.first() == Some(&(*family as u8));
            let families = [Family::Ecp5, Family::Series7Open];
            sizing.family = families.into_iter().find(is_stored).unwrap_or_default();
        }
        (blueprint.encode() == bytes)
            .then_some(blueprint)
            .ok_or("its encoding or its padding is wrong")
    }
}
