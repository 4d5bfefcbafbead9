//! The time and the memory that a server allows a job.
//!
//! Memory is watched, and not capped with an rlimit, because rustc can hang when an allocation fails.

use std::fs;
use std::time::{Duration, Instant};

use rustix::process::getpgrp;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For one load or one task.
    pub time: Duration,
    /// For a session, its job's process and that one's compilers, which make up one process group.
    pub memory: u64,
}

impl Limits {
    /// The limit that has been passed, as a message calls it. `began` is the start of the load or the
    /// task that is under way.
    pub(super) fn passed(&self, began: Option<Instant>) -> Option<String> {
        if began.is_some_and(|began| began.elapsed() >= self.time) {
            return Some(format!("`--time-limit` of {:?}", self.time));
        }
        (group_memory() > self.memory).then(|| format!("`--memory-limit` of {} bytes", self.memory))
    }
}

/// The resident memory of this process group, in bytes.
fn group_memory() -> u64 {
    let own = getpgrp().as_raw_nonzero().to_string();
    let resident = |process: fs::DirEntry| {
        let stat = fs::read_to_string(process.path().join("stat")).ok()?;
        // After the name come the state, the parent and the group.
        (stat.rsplit_once(')')?.1.split_whitespace().nth(2)? == own).then_some(())?;
        let status = fs::read_to_string(process.path().join("status")).ok()?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        size.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    };
    let is_process =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().filter(is_process);
    1024 * processes.filter_map(resident).sum::<u64>()
}
