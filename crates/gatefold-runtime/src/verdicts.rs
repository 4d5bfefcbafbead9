//! Keeps what the solver found of a job's `reduce` in the user's cache.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gatefold_lang::VerdictCache;
use gatefold_tools::{Error, cached};

const CACHE_FOLDER: &str = "verdicts";
const FILE: &str = "unproved";

/// It only saves time, so a cache that cannot be used is no error. Sealed jobs do without it, as
/// whoever watches the cache could tell which job it was.
pub struct Verdicts;

impl VerdictCache for Verdicts {
    fn get(&self, key: &[&str]) -> Option<String> {
        let missing = |folder: &Path| Err(Error::Io(folder.into(), ErrorKind::NotFound.into()));
        let folder = cached(CACHE_FOLDER, key, missing).ok()?;
        fs::read_to_string(folder.join(FILE)).ok()
    }

    fn put(&self, key: &[&str], text: &str) {
        let write = |folder: &Path| fs::write(folder.join(FILE), text).map_err(Error::at(folder));
        drop(cached(CACHE_FOLDER, key, write));
    }
}
