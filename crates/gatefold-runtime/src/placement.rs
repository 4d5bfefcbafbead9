//! Where a run's jobs must be able to run, which decides the hardware that they get.

use anyhow::Result;
use gatefold_hls::Target;

use crate::board::Project;
use crate::events;
use crate::job::Job;
use crate::options::{Backend, Usage};
use crate::scheme::Workers;

/// The back ends that a job is for. The CPU can run any job.
#[derive(Clone, Default)]
pub enum Reach {
    #[default]
    Cpu,
    /// A worker that is planned for the job.
    Hardware,
    /// The bitstream of this project.
    Project(Project),
    /// Hardware too, if the job allows it.
    Anywhere,
    /// Hardware too, unless that needs a sliced table or another scheme, which would slow the CPU.
    CpuFirst,
}

impl Reach {
    /// What the user has chosen with `--project` or `--on`, if anything.
    pub fn chosen(project: Option<Project>, on: Option<Backend>) -> Option<Reach> {
        let of_backend = |on| if on == Backend::Cpu { Reach::Cpu } else { Reach::Hardware };
        project.map(Reach::Project).or(on.map(of_backend))
    }
}

/// The default is the combined scheme on the CPU.
#[derive(Clone, Default)]
pub struct Placement {
    pub reach: Reach,
    pub target: Target,
}

impl Placement {
    /// A project's own target takes the place of the one that was asked for.
    pub fn new(reach: Reach, asked: Target) -> Result<Placement> {
        let target = if let Reach::Project(it) = &reach { it.target(asked)? } else { asked };
        Ok(Placement { reach, target })
    }

    /// The chip that a stock job must slice its table for, if there is one.
    pub fn chip(&self) -> Option<&Target> {
        (!matches!(self.reach, Reach::Cpu | Reach::CpuFirst)).then_some(&self.target)
    }

    /// The job's hardware, or none if it is for the CPU alone.
    pub fn workers(&self, job: &Job) -> Result<Option<Workers>> {
        let planned = match &self.reach {
            Reach::Cpu => return Ok(None),
            Reach::Project(project) => project.workers(job),
            Reach::CpuFirst => {
                Workers::choose(job, &Target { is_auto: false, ..self.target.clone() })
            }
            _ => Workers::choose(job, &self.target).inspect(Workers::warn),
        };
        match (&self.reach, planned) {
            (_, Err(error)) if error.is::<Usage>() => Err(error),
            (Reach::CpuFirst, Err(_)) => Ok(None),
            (Reach::Anywhere, Err(error)) => {
                events::note(format_args!("this runs only `--on cpu`: {error}"));
                Ok(None)
            }
            (_, planned) => planned.map(Some),
        }
    }
}
