//! What a stock job is asked to do.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gatefold_input::Options;
use gatefold_tools::flags::{Access, FlagSpec, Kind, parse_in_range};
use serde::{Serialize, Serializer};

/// A usage error: flags that contradict each other, or that the job does not take.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// The stock jobs' options that a user gave, in order. The job that is named parses them.
#[derive(Clone, Debug, Default)]
pub struct StockOptions(Vec<(FlagSpec, OsString)>);

impl StockOptions {
    /// Adds an option. The value of a switch is empty.
    pub fn push(&mut self, flag: FlagSpec, value: impl Into<OsString>) {
        self.0.push((flag, value.into()));
    }

    /// Each option, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&FlagSpec, &OsStr)> {
        self.0.iter().map(|(flag, value)| (flag, value.as_os_str()))
    }

    /// The side outputs that these options name, each with its flag.
    pub fn files_written(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let files = self.iter().filter(|(flag, _)| flag.kind == Kind::Path(Access::Replace));
        files.map(|(flag, value)| (flag.name, Path::new(value)))
    }
}

impl Serialize for StockOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(flag, value)| (flag.name, value)))
    }
}

/// A stock job's inputs.
pub struct Request<'a> {
    /// Files, folders and `-`. There may be none when the job is only sized.
    pub inputs: &'a [PathBuf],
    /// How to read them.
    pub options: Options,
}

impl Request<'_> {
    /// Checks that these paths can be read in addition to the inputs, as standard input can be read
    /// only once.
    pub fn check_extra_inputs<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> Result<()> {
        let is_an_input = self.inputs.iter().any(|input| input == "-");
        if paths.into_iter().filter(|&path| path == "-").count() + usize::from(is_an_input) > 1 {
            bail!(Usage("standard input is named twice, and can be read only once".to_owned()));
        }
        Ok(())
    }

    /// How many columns `--columns` names, which sizes a job when there is no input to measure.
    pub(crate) fn named_columns(&self) -> Option<usize> {
        Some(self.options.columns.len()).filter(|&count| count > 0)
    }
}

/// Parses an option's value that must be 1 or more.
pub(crate) fn positive(value: &OsStr) -> Result<u32, String> {
    parse_in_range(value, 1..=u32::MAX)
}
