//! The options of `kmeans`.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Choices, Flag, Kind, parse};

use crate::numeric::{exact_flag, standardize_flag};
use crate::request::{Usage, positive};

flags! {
    #[derive(Default)]
    pub(in crate::jobs) struct Kmeans {
        /// the number of clusters
        pub(super) k: Option<u32> = Flag::parsed("-k", "N", positive),
        /// start from the centres in this table, not from k-means++
        pub(super) init: Option<PathBuf> = Flag::path("--init", "FILE", Access::Read),
        /// the seed of k-means++ (default 0)
        pub(super) seed: Option<u64> = Flag::new("--seed", "N"),
        /// the most rounds (default 300)
        pub(super) iterations: Option<u32> = Flag::new("--iterations", "N"),
        /// stop when the centres' squared moves add up to this share of the columns' mean variance
        /// (default 0.0001)
        pub(super) tolerance: Option<f64> = Flag::parsed("--tolerance", "X", tolerance),
        pub(super) standardize: bool = standardize_flag(),
        /// round each coordinate to so many bits (default: as many as the data needs)
        pub(super) bits: Option<u32> = Flag::parsed("--bits", "N", bits).kind(Kind::Choice(BITS)),
        pub(super) exact: bool = exact_flag(),
        /// write each row's cluster to this file
        pub(super) labels: Option<PathBuf> = Flag::path(LABELS, "FILE", Access::Replace),
    }
}

/// The flag of the one side output.
pub(super) const LABELS: &str = "--labels";

const BITS: Choices = &[("16", ""), ("24", ""), ("32", "")];

impl Kmeans {
    /// Refuses options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        let conflict = || Usage("`--exact` cannot be used with `--bits`".to_owned());
        ensure!(!self.exact || self.bits.is_none(), conflict());
        Ok(())
    }
}

fn bits(value: &OsStr) -> Result<u32, String> {
    if BITS.iter().any(|&(bits, _)| value == bits) {
        parse(value)
    } else {
        Err("give 16, 24 or 32".into())
    }
}

fn tolerance(value: &OsStr) -> Result<f64, String> {
    let share = parse(value).ok().filter(|share| (0.0..f64::INFINITY).contains(share));
    share.ok_or("give a number from 0 up".into())
}
