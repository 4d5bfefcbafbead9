//! What each job's hardware counted in a run, for `--report` and for `predicted_cycles`.

use anyhow::{Context, Result};
use gatefold_hls::{Design, Report, Run};

use super::Stats;
use super::stats::Ended;
use crate::scheme::Workers;

/// Each job's hardware, with the sums of the design that takes splits.
#[derive(Default)]
pub struct Profile(Vec<(Workers, Run)>);

impl Profile {
    /// Takes on the hardware of a job, and returns its number. They count from 0.
    pub fn add(&mut self, workers: Workers) -> usize {
        self.0.push((workers, Run::default()));
        self.0.len() - 1
    }

    pub fn hardware(&self) -> impl Iterator<Item = &Workers> {
        self.0.iter().map(|(workers, _)| workers)
    }

    /// Books the tasks that ended since the last call to this hardware, if it is known.
    pub fn book(&mut self, number: usize, stats: &mut Stats) {
        let tasks = std::mem::take(&mut stats.unbooked);
        let Some((workers, run)) = self.0.get_mut(number) else { return };
        let predictions: Vec<_> = workers.designs().map(Design::prediction).collect();
        for Ended { traffic, trailer, is_reducer } in tasks {
            stats.add_predicted(predictions[usize::from(is_reducer)].cycles(traffic, &trailer));
            if !is_reducer {
                *run += Run { tasks: 1, counters: trailer };
            }
        }
    }

    /// The page of `--report`, which is about the design on splits that took most cycles.
    pub fn page(&self) -> Result<String> {
        let longest = self.0.iter().max_by_key(|(_, run)| run.cycles());
        let (workers, run) = longest.context("no worker ran, so there is nothing to report")?;
        Ok(Report::new(&workers.first, None).html(&workers.first, Some(run)))
    }
}
