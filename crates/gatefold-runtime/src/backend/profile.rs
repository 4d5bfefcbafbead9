//! What each job's hardware counted in a run, for `--report` and for `predicted_cycles`.

use anyhow::{Context, Result};
use gatefold_eda::{Report, Run};
use gatefold_hls::{Design, Prediction};

use crate::scheme::Workers;

/// Each job's hardware, with its timings.
#[derive(Default)]
pub struct Profile(Vec<(Workers, Timings)>);

#[derive(Clone)]
pub struct Timings {
    /// The predicted speed of the design that takes splits, and then of any reducer.
    pub(super) predictions: Vec<Prediction>,
    /// The sums over the tasks on splits.
    pub(super) measured: Run,
}

impl Profile {
    /// Adds the hardware of a job, and returns its number. They count from 0.
    pub(crate) fn add(&mut self, workers: Workers) -> usize {
        let predictions = workers.designs().map(Design::prediction).collect();
        let timings = Timings { predictions, measured: Run::default() };
        self.0.push((workers, timings));
        self.0.len() - 1
    }

    pub(crate) fn hardware(&self) -> impl Iterator<Item = &Workers> {
        self.0.iter().map(|(workers, _)| workers)
    }

    pub(crate) fn timings(&mut self, number: usize) -> Option<&mut Timings> {
        self.0.get_mut(number).map(|(_, timings)| timings)
    }

    /// The page of `--report`, which is about the design on splits that took most cycles.
    pub fn page(&self) -> Result<String> {
        let longest = self.0.iter().max_by_key(|(_, timings)| timings.measured.cycles());
        let (workers, timings) = longest.context("no worker ran, so there is nothing to report")?;
        let design = &workers.designs[0];
        Ok(Report::new(design, None).html(design, Some(&timings.measured)))
    }
}
