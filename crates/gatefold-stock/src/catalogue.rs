//! Finds stock jobs by what users and key files say of them, so that the runtime needs no list.

use std::path::Path;

use anyhow::Result;

use crate::entry::{JobEntry, load_state};
use crate::jobs::JOBS;
use crate::state::State;
use crate::stored::StoredState;

/// The stock job with this name. A job file's path finds none.
pub fn find(name: impl AsRef<Path>) -> Option<&'static JobEntry> {
    JobEntry::find(JOBS, name.as_ref().to_str()?)
}

/// Every job's name.
pub fn names() -> Vec<&'static str> {
    JOBS.iter().map(|job| job.name).collect()
}

/// The names of the jobs that take this flag.
pub fn names_taking(flag: &str) -> Vec<&'static str> {
    let takes_it = |job: &&JobEntry| (job.flags)().iter().any(|own| own.name == flag);
    JOBS.iter().filter(takes_it).map(|job| job.name).collect()
}

/// Restores a state that any stock job stored.
pub fn restore(stored: &StoredState) -> Result<State> {
    load_state(JOBS, stored)
}
