//! A job with its input, which can be run or sealed.

use std::sync::Arc;

use serde::Serialize;

use crate::footprint::Footprint;
use crate::job::Job;
use crate::options::{InputOptions, WorkerOptions};

/// What is to be computed, wherever that happens.
#[derive(Clone, Default, Serialize)]
pub struct Workload {
    /// The job and its input.
    pub input: InputOptions,
    /// The hardware to size it for.
    pub worker: WorkerOptions,
    /// What [`Job::without_input`] made of these options, if it is not to be compiled again. A stock
    /// job whose code depends on its input is still compiled for that input.
    #[serde(skip)]
    pub compiled: Option<Arc<Job>>,
}

impl Workload {
    /// One whose job is yet to be compiled.
    pub fn new(input: InputOptions, worker: WorkerOptions) -> Workload {
        Workload { input, worker, compiled: None }
    }

    /// The files that it reads, and those that a stock job writes besides its results.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        footprint.add_job(&self.input.job, &self.worker);
        footprint.read("the input", &self.input.inputs);
        footprint.read("--table", &self.input.table);
        footprint.add_side_outputs(&self.input.job.stock);
        footprint
    }
}
