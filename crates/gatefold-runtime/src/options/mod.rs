//! What a user can ask for, as plain typed values. The command line and the library both fill these
//! in, and everything else reads them.

mod cluster;
mod device;
mod job;
mod machine;
mod scheme;
mod table;
mod worker;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub use cluster::ClusterOptions;
pub use gatefold_stock::Usage;
use gatefold_tools::flags::parse;
pub use job::{JobOptions, ReadingOptions};
pub use machine::{Backend, MachineOptions, Resources};
pub(crate) use scheme::DEFAULT_MAPPING;
use scheme::SchemeOptions;
use serde::{Serialize, Serializer};
pub use table::TableFile;
pub use worker::WorkerOptions;

/// The size of a device's RSA key, unless `--bits` says otherwise.
pub const DEFAULT_KEY_BITS: u32 = 3072;

/// Parses a number of bytes, such as `64K`.
pub(crate) fn parse_size(value: &OsStr) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(value.as_encoded_bytes());
    let bytes = bytes.ok().filter(|&bytes| bytes > 0);
    Ok(bytes.ok_or("give a size above 0, such as 4096, 64K or 16M")?)
}

pub(crate) fn parse_seconds(value: &OsStr) -> Result<f64, String> {
    let seconds = parse(value).ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    Ok(seconds.ok_or("give a number of seconds above 0")?)
}

/// serde's own form of a path fails unless it is UTF-8, so these write its bytes.
fn serialize_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str().serialize(serializer)
}

pub(crate) fn serialize_paths<'a, S: Serializer>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.into_iter().map(|path| path.as_os_str()))
}
