//! How a job is spread over devices.

use gatefold_hls::{Mapping, PrfUnits, Role};
use gatefold_tools::flags::{Flag, Flags, parse_in_range};
use gatefold_tools::{choices, flags};
use serde::Serialize;

use super::Usage;

/// How a mapper partitions its pairs by default.
pub const DEFAULT_MAPPING: Mapping = Mapping {
    partitions: 4,
    prf: gatefold_hls::Prf::Cmac,
    prf_units: PrfUnits::Auto,
    combiner: true,
};

choices! {
    enum Scheme {
        /// Combined, unless a flag below is given or only a mapper alone fits the chip
        Auto = "auto",
        /// One device maps and reduces a split
        Combined = "combined",
        /// Mappers deal their pairs out to reducers on other devices
        Separate = "separate",
    }
}

choices! {
    enum Prf {
        /// AES-256-CMAC
        Cmac = "cmac",
        /// HMAC-SHA256
        Hmac = "hmac",
    }
}

flags! {
    /// Whether map and reduce share a device, and if not, how pairs pass between them.
    #[derive(Clone, Debug, Default, Serialize)]
    pub struct SchemeOptions {
        /// How map and reduce are spread over devices
        scheme: Option<Scheme> = Flag::choice("--scheme", "SCHEME").default("auto"),
        /// Reducers in the separate scheme, up to 16 [default: 4]
        reducers: Option<u32> = Flag::parsed("--reducers", "N", |it| parse_in_range(it, 1..=16)),
        /// Mappers send every pair, without combining equal keys first
        no_combiner: bool = Flag::switch("--no-combiner"),
        /// What gives a key its reducer [default: cmac]
        prf: Option<Prf> = Flag::choice("--prf", "PRF"),
        /// A mapper's AES units or SHA-256 cores for that [default: as its pairs need]
        prf_units: Option<u32> = Flag::parsed("--prf-units", "N", |it| parse_in_range(it, 1..=16)),
    }
}

impl SchemeOptions {
    /// Whether the combined scheme may give way to the other.
    pub(super) fn is_auto(&self) -> bool {
        matches!(self.scheme, None | Some(Scheme::Auto))
    }

    /// The role of the device that takes splits. A mapper has a partition for each reducer.
    pub(super) fn role(&self) -> Result<Role, Usage> {
        let separate_flag = self.given().into_iter().find(|flag| flag.name != "--scheme");
        match (self.scheme.unwrap_or(Scheme::Auto), separate_flag) {
            (Scheme::Combined, Some(flag)) => {
                Err(Usage(format!("`{}` is for `--scheme separate`", flag.name)))
            }
            (Scheme::Combined | Scheme::Auto, None) => Ok(Role::Combined),
            _ => Ok(Role::Mapper(Mapping {
                partitions: self.reducers.unwrap_or(DEFAULT_MAPPING.partitions),
                prf: match self.prf {
                    Some(Prf::Hmac) => gatefold_hls::Prf::Hmac,
                    Some(Prf::Cmac) | None => gatefold_hls::Prf::Cmac,
                },
                prf_units: self.prf_units.map_or(PrfUnits::Auto, PrfUnits::Count),
                combiner: !self.no_combiner,
            })),
        }
    }
}
