//! Gatefold's shared utilities: outside tools, a cache for what they build, private folders,
//! threads, SIMD dispatch, option tables and notices. This crate is internal to Gatefold: its
//! interface may change in any release.

mod build_dir;
mod cache;
mod cancel;
mod children;
pub mod flags;
mod in_order;
mod notice;
mod private;
mod simd;
mod tool;
mod turns;
pub mod vectors;

use std::io;
use std::path::PathBuf;

pub use build_dir::{BuildDir, PrivateCache};
pub use cache::{cache_folder, cache_subfolder, cached, is_cached};
pub use cancel::Cancel;
pub use children::{end_tools, spawn};
pub use in_order::in_order;
pub use notice::Notice;
pub use private::PrivateFolder;
pub use simd::{VectorLevel, with_wide_vectors, with_widest_vectors};
pub use tool::{Tool, run};
pub use turns::{Turn, Turns};

/// Why a tool could not be run, or its product kept.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The tool is not installed.
    #[error("`{}` was not found, and is needed for {}\n{}", .0.name, .0.purpose, .0.install)]
    Missing(Tool),
    /// The tool ran and failed.
    #[error("`{program}` failed:\n{output}")]
    Failed {
        /// What was run.
        program: String,
        /// The end of what it printed.
        output: String,
    },
    /// No folder could be used as the cache.
    #[error(
        "builds can be cached neither in the home folder nor in {} ({}); set GATEFOLD_CACHE to a \
         folder that you can write",
        .0.display(),
        .1
    )]
    NoCache(PathBuf, io::Error),
    /// Another user could put code into the cache.
    #[error(
        "{} is not trusted as a cache, since {} and code is loaded from it; set GATEFOLD_CACHE to \
         a folder that only you can write",
        .0.display(),
        .1
    )]
    Untrusted(PathBuf, &'static str),
    /// A file or folder could not be used.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl Error {
    /// Wraps an I/O error with the path that it concerns, for `map_err`.
    pub fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |cause| Error::Io(path.into(), cause)
    }
}
