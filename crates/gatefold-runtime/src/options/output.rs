//! Which results are written, where and in what format.

use std::path::{Path, PathBuf};

use gatefold_results::Format;

/// The order and the format of the results, and the files that go with them.
#[derive(Clone, Debug, Default)]
pub struct OutputOptions {
    /// The file for the results, or `-` for standard output.
    pub output: Option<PathBuf>,
    /// Their format, if the file's ending is not to pick it.
    pub format: Option<Format>,
    /// How many rows to keep.
    pub top: Option<usize>,
    /// The columns to order the rows by, as in `A,B:asc`.
    pub sort: Option<String>,
    /// The file for a stock job's plot.
    pub plot: Option<PathBuf>,
    /// The file for counts and times.
    pub stats: Option<PathBuf>,
}

impl OutputOptions {
    /// Whether the results go to standard output.
    pub fn prints(&self) -> bool {
        self.file().is_none()
    }

    /// Where the results go, unless it is standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }
}
