//! How a job is spread over devices.

use gatefold_hls::{Mapping, PrfUnits, Role};
use gatefold_tools::FlagValue::{Choice, Word};
use gatefold_tools::{Flag, FlagValue, choices, parse_flag, parse_in_range};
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

/// Whether map and reduce share a device, and if not, how pairs pass between them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SchemeOptions {
    scheme: Option<Scheme>,
    reducers: Option<u32>,
    no_combiner: bool,
    prf: Option<Prf>,
    prf_units: Option<u32>,
}

impl SchemeOptions {
    /// The flag that sets each field.
    pub const FLAGS: &[Flag<Self>] = &[
        Flag::new(
            "--scheme",
            Choice("SCHEME", Scheme::CHOICES),
            "How map and reduce are spread over devices",
            |it: &mut Self, value| parse_flag(value).map(|value| it.scheme = Some(value)),
        )
        .with_default("auto"),
        Flag::new(
            "--reducers",
            Word("N"),
            "Reducers in the separate scheme, up to 16 [default: 4]",
            |it, value| parse_in_range(value, 1..=16).map(|value| it.reducers = Some(value)),
        ),
        Flag::new(
            "--no-combiner",
            FlagValue::None,
            "Mappers send every pair, without folding equal keys first",
            |it, _| {
                it.no_combiner = true;
                Ok(())
            },
        ),
        Flag::new(
            "--prf",
            Choice("PRF", Prf::CHOICES),
            "What gives a key its reducer [default: cmac]",
            |it, value| parse_flag(value).map(|value| it.prf = Some(value)),
        ),
        Flag::new(
            "--prf-units",
            Word("N"),
            "A mapper's AES units or SHA-256 cores for that [default: as its pairs need]",
            |it, value| parse_in_range(value, 1..=16).map(|value| it.prf_units = Some(value)),
        ),
    ];

    /// Whether the combined scheme may give way to the other.
    pub(super) fn is_auto(&self) -> bool {
        matches!(self.scheme, None | Some(Scheme::Auto))
    }

    /// The role of the device that takes splits. A mapper has a partition for each reducer.
    pub(super) fn role(&self) -> Result<Role, Usage> {
        let given = [
            ("--reducers", self.reducers.is_some()),
            ("--no-combiner", self.no_combiner),
            ("--prf", self.prf.is_some()),
            ("--prf-units", self.prf_units.is_some()),
        ];
        match (
            self.scheme.unwrap_or(Scheme::Auto),
            given.into_iter().find(|&(_, is_given)| is_given),
        ) {
            (Scheme::Combined, Some((flag, _))) => {
                Err(Usage(format!("`{flag}` is for `--scheme separate`")))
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
