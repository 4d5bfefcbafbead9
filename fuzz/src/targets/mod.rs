//! The fuzz targets. Nothing here needs a fuzzer, so the end-to-end tests run them too.

mod bundle;
mod device;
mod ir;
mod job;
mod kernels;
mod key_file;
mod mutate;
mod pairs;
mod results;
pub mod stored;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

pub use mutate::mutated;

/// Runs `gatefold` in a folder with these space-separated arguments, and returns whether it
/// succeeded.
pub type Gatefold<'a> = &'a dyn Fn(&Path, &str) -> bool;

pub struct Target {
    pub name: &'static str,
    /// Makes the initial corpus from the repository's files.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Runs one input, and returns whether it was accepted. A panic is a finding.
    pub run: fn(&[u8], Gatefold) -> bool,
}

pub const TARGETS: [Target; 7] = [
    Target { name: "job", seeds: job::seeds, run: job::run },
    Target { name: "ir", seeds: ir::seeds, run: ir::run },
    Target { name: "bundle", seeds: bundle::seeds, run: bundle::run },
    Target { name: "key_file", seeds: key_file::seeds, run: key_file::run },
    Target { name: "results", seeds: results::seeds, run: results::run },
    Target { name: "pairs", seeds: pairs::seeds, run: pairs::run },
    Target { name: "device", seeds: device::seeds, run: device::run },
];

/// The contents of each file, by its path from a folder.
type Files = BTreeMap<String, Vec<u8>>;

/// Reads all the files below a folder of the repository.
fn files(folder: &str) -> Files {
    let mut above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let folder = above.find(|root| root.join("scripts/fuzz").exists()).unwrap().join(folder);
    let entries = walkdir::WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap());
    let file = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(&folder).unwrap().display().to_string();
        (name, fs::read(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(file).collect()
}
