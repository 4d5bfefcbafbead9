//! The options of `kmeans`.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatefold_tools::{Flag, FlagValue, parse_flag, parse_path};

use crate::numeric::{EXACT_HELP, STANDARDIZE_HELP};
use crate::request::{Usage, positive, switch_on};

#[derive(Default)]
pub(in crate::jobs) struct Kmeans {
    pub(super) k: Option<u32>,
    pub(super) init: Option<PathBuf>,
    pub(super) seed: Option<u64>,
    pub(super) iterations: Option<u32>,
    pub(super) tolerance: Option<f64>,
    pub(super) standardize: bool,
    pub(super) bits: Option<u32>,
    pub(super) exact: bool,
    pub(super) labels: Option<PathBuf>,
}

/// The flag of the one side output.
pub(super) const LABELS: &str = "--labels";

const BITS: [&str; 3] = ["16", "24", "32"];

pub(super) const FLAGS: &[Flag<Kmeans>] = &[
    Flag::new("-k", FlagValue::Word("N"), "the number of clusters", |job, value| {
        positive(value).map(|value| job.k = Some(value))
    }),
    Flag::new(
        "--init",
        FlagValue::InputFile("FILE"),
        "start from the centres in this table, not from k-means++",
        |job, value| parse_path(value).map(|value| job.init = Some(value)),
    ),
    Flag::new("--seed", FlagValue::Word("N"), "the seed of k-means++ (default 0)", |job, value| {
        parse_flag(value).map(|value| job.seed = Some(value))
    }),
    Flag::new(
        "--iterations",
        FlagValue::Word("N"),
        "the most rounds (default 300)",
        |job, value| parse_flag(value).map(|value| job.iterations = Some(value)),
    ),
    Flag::new(
        "--tolerance",
        FlagValue::Word("X"),
        "stop when the centres' squared moves add up to this share of the columns' mean variance \
         (default 0.0001)",
        |job, value| tolerance(value).map(|value| job.tolerance = Some(value)),
    ),
    Flag::new("--standardize", FlagValue::None, STANDARDIZE_HELP, |job, _| {
        switch_on(&mut job.standardize)
    }),
    Flag::new(
        "--bits",
        FlagValue::Choice("N", &[(BITS[0], ""), (BITS[1], ""), (BITS[2], "")]),
        "round each coordinate to so many bits (default: as many as the data needs)",
        |job, value| bits(value).map(|value| job.bits = Some(value)),
    ),
    Flag::new("--exact", FlagValue::None, EXACT_HELP, |job, _| switch_on(&mut job.exact)),
    Flag::new(
        LABELS,
        FlagValue::OutputFile("FILE"),
        "write each row's cluster to this file",
        |job, value| parse_path(value).map(|value| job.labels = Some(value)),
    ),
];

impl Kmeans {
    /// Refuses options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        let conflict = || Usage("`--exact` cannot be used with `--bits`".to_owned());
        ensure!(!self.exact || self.bits.is_none(), conflict());
        Ok(())
    }
}

fn bits(value: &OsStr) -> Result<u32, String> {
    if BITS.iter().any(|&bits| value == bits) {
        parse_flag(value)
    } else {
        Err("give 16, 24 or 32".into())
    }
}

fn tolerance(value: &OsStr) -> Result<f64, String> {
    let share = parse_flag(value).ok().filter(|share| (0.0..f64::INFINITY).contains(share));
    share.ok_or("give a number from 0 up".into())
}
