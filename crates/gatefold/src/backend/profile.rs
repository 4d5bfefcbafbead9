//! What each job's worker counted in a run, for `--report`.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use gatefold_hls::{Report, Run, Target};

use super::Stats;
use crate::files;
use crate::job::Job;
use crate::scheme::Workers;

#[derive(Default)]
pub struct Profile(Vec<(Rc<Job>, Run)>);

impl Profile {
    /// Jobs that came through a key file have lost their variables' names, which these still have.
    pub fn restore_names(&mut self, originals: &[Rc<Job>]) -> Result<()> {
        for original in originals {
            let stored = serde_json::to_vec(original)?;
            for (job, _) in &mut self.0 {
                if serde_json::to_vec(job)? == stored {
                    *job = original.clone();
                }
            }
        }
        Ok(())
    }

    /// Books to a job the trailers that came since the last call.
    pub fn book(&mut self, job: &Rc<Job>, stats: &mut Stats) {
        let run = std::mem::take(&mut stats.unbooked);
        match self.0.iter_mut().find(|(known, _)| Rc::ptr_eq(known, job)) {
            Some((_, total)) => *total += run,
            None => self.0.push((job.clone(), run)),
        }
    }

    /// Writes the page of the design on splits that took most cycles, if one is wanted.
    pub fn write(&self, path: Option<&Path>, target: &Target, is_auto: bool) -> Result<()> {
        let Some(path) = path else { return Ok(()) };
        let longest = self.0.iter().max_by_key(|(_, run)| run.cycles());
        let (job, run) = longest.context("no worker ran, so there is nothing to report")?;
        let design = Workers::choose(job, target, is_auto)?.first;
        let page = Report::new(&design, None).html(&design, Some(run));
        files::write_atomically(path, |out| out.write_all(page.as_bytes()))
    }
}
