//! Chooses the designs that a bundle carries.

use anyhow::Result;
use gatefold_hls::Target;

use crate::board::Project;
use crate::events;
use crate::job::Job;
use crate::options::{Backend, Usage};
use crate::scheme::Workers;

/// Where a bundle must be able to run. The CPU can run any bundle.
#[derive(Clone, Copy)]
pub enum BundleTarget<'a> {
    Backend(Backend),
    /// The bitstream of this project.
    Project(&'a Project),
    /// Hardware too, if the job allows it.
    Anywhere,
    /// Hardware too, unless that needs a sliced table or another scheme, which would slow the CPU.
    CpuFirst,
}

impl BundleTarget<'_> {
    /// Whether a stock job must slice its table to fit the chip.
    pub(super) fn must_fit_chip(self) -> bool {
        !matches!(self, BundleTarget::Backend(Backend::Cpu) | BundleTarget::CpuFirst)
    }

    /// The job's hardware, or none if its bundle is for the CPU alone.
    pub(super) fn workers(self, job: &Job, target: &Target) -> Result<Option<Workers>> {
        let planned = match self {
            BundleTarget::Backend(Backend::Cpu) => return Ok(None),
            BundleTarget::Project(project) => project.workers(job),
            BundleTarget::CpuFirst => {
                Workers::choose(job, &Target { is_auto: false, ..target.clone() })
            }
            _ => Workers::choose(job, target).inspect(Workers::warn),
        };
        match (self, planned) {
            (_, Err(error)) if error.is::<Usage>() => Err(error),
            (BundleTarget::CpuFirst, Err(_)) => Ok(None),
            (BundleTarget::Anywhere, Err(error)) => {
                events::note(format_args!("this runs only `--on cpu`: {error}"));
                Ok(None)
            }
            (_, planned) => planned.map(Some),
        }
    }
}
