//! Which results are written, where and in what format.

use std::path::{Path, PathBuf};

use gatefold_results::Format;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, parse_path};

flags! {
    /// The order and the format of the results, and the files that go with them.
    #[derive(Clone, Debug, Default)]
    pub struct OutputOptions {
        /// Write the results to this file, whose ending picks the format and any compression
        output: Option<PathBuf> = Flag::parsed("-o", "FILE", parse_path)
            .long("--output")
            .file(Access::Replace, |path| (path != "-").then_some(path)),
        /// The format of the results [default: as the ending of -o says, or else tsv]
        pub format: Option<Format> = Flag::choice("--format", "FORMAT"),
        /// Keep only the first rows
        pub top: Option<usize> = Flag::new("--top", "N"),
        /// Order the rows by these columns, each largest first unless it ends in :asc
        pub sort: Option<String> = Flag::new("--sort", "A,B:asc"),
        /// Draw a stock job's results
        pub plot: Option<PathBuf> = Flag::path("--plot", "FILE.svg", Access::Replace),
        /// Write counts and times to this file, as JSON
        pub stats: Option<PathBuf> = Flag::path("--stats", "FILE", Access::Replace),
    }
}

impl OutputOptions {
    /// Where the results go, unless it is standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }
}
