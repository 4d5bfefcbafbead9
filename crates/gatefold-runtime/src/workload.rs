//! A job with its input, which can be run or sealed.

use std::path::PathBuf;
use std::sync::Arc;

use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group, NoFlag};
use serde::Serialize;

use crate::job::Job;
use crate::options::{JobOptions, TableFile, WorkerOptions, parse_size};

flags! {
    /// What is to be computed, wherever that happens.
    #[derive(Clone, Default, Serialize)]
    pub struct Workload {
        /// The job.
        pub job: JobOptions = Group(None),
        /// Files, folders, or - for standard input; compressed ones too
        #[serde(serialize_with = "crate::options::serialize_paths")]
        pub inputs: Vec<PathBuf> = Flag::path("the input", "INPUT", Access::Read).many().required(),
        /// The files of the job's lookup tables.
        pub tables: Vec<TableFile> = TableFile::flag(),
        /// Input bytes in one task, such as 64K or 16M
        pub(crate) split_size: Option<u64> =
            Flag::parsed("--split-size", "SIZE", parse_size).default("64M"),
        /// The hardware to size it for.
        pub worker: WorkerOptions = Group(Some("Worker")),
        /// What [`Job::without_input`] made of these options, if it is not to be compiled again. A
        /// stock job whose code depends on its input is still compiled for that input.
        #[serde(skip)]
        pub compiled: Option<Arc<Job>> = NoFlag,
    }
}

impl Workload {
    pub(crate) fn split_size(&self) -> u64 {
        self.split_size.unwrap_or(64 << 20)
    }
}
