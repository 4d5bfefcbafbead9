//! The owner's first half: a job and its input become a bundle.

use anyhow::{Result, ensure};
use gatefold_hls::{Blueprint, Target};
use gatefold_ir::{Origin, setup};
use gatefold_seal::format::{Header, MOST_DESIGN_BYTES};
use gatefold_seal::{Bundle, NewBundle};
use gatefold_stock::TableTooLarge;

use super::notes::{Design, JobNotes, RoundNotes};
use crate::backend::{Runner, Tasks, cut_into_tasks};
use crate::cli::{Backend, InputArgs, MachineArgs, Usage, WorkerArgs};
use crate::course::Course;
use crate::job::{self, Job};
use crate::progress::Bar;

/// Fills a new bundle. `on` is where it must be able to run, if that is known. `check` sees the
/// course before the input is read.
pub fn seal(
    args: &InputArgs,
    worker: &WorkerArgs,
    on: Option<Backend>,
    bundle: NewBundle,
    check: impl FnOnce(&Course) -> Result<(), Usage>,
) -> Result<Bundle> {
    let (target, here) = (worker.target(true)?, MachineArgs::default());
    let chip = (on != Some(Backend::Cpu)).then_some(&target);
    let mut runner = Runner::new(&here, &target, args.split_size);
    let course = Course::new(args, chip, &mut runner).map_err(|error| match on {
        None if error.is::<TableTooLarge>() => error.context("only `seal --on cpu` can seal this"),
        _ => error,
    })?;
    check(&course)?;
    let Course { jobs, mut input, mut finishing, round } = course;
    let mut splits = Splits { bundle, header: Header::default() };
    let mut notes = JobNotes { name: args.job.job.display().to_string(), designs: Vec::new() };
    for job in &jobs {
        let blueprint = blueprint(job, chip, on.is_some())?;
        let design = blueprint.encode();
        ensure!(
            design.len() <= MOST_DESIGN_BYTES,
            "the job is too large to seal: its IR passes 16 MiB"
        );
        splits.bundle.add_design(&design)?;
        notes.designs.push(Design { job: job.clone(), bus_bytes: blueprint.bus_bytes() });
    }
    // Every job takes the same splits, so they suit the one that asks for most.
    let asks_origin = jobs.iter().find(|job| job.compiled.job.wants_origin);
    let ir = &asks_origin.unwrap_or(&jobs[0]).compiled.job;
    input.read(&mut finishing, &mut |feed| {
        let bar = Bar::new(feed.progress);
        cut_into_tasks(ir, args.split_size, bar.follow(feed.chunks), &mut splits)
    })?;
    let state = RoundNotes { finishing, stats: runner.stats };
    splits.bundle.finish(
        &notes,
        &state,
        gatefold_seal::Stages { design: round.job as u32, reducers: None },
        notes.tables(round),
    )
}

fn blueprint(job: &Job, chip: Option<&Target>, must_have_worker: bool) -> Result<Blueprint> {
    match chip.map(|chip| job.design(chip)) {
        Some(Ok(design)) => {
            job::warn_unless_fits(&design);
            return Ok(design.blueprint());
        }
        Some(Err(error)) if must_have_worker || error.is::<Usage>() => return Err(error),
        Some(Err(error)) => crate::tell(format_args!("note: this runs only `--on cpu`: {error}")),
        None => {}
    }
    Ok(Blueprint { job: job.compiled.job.clone(), sizing: None, role: Default::default() })
}

struct Splits {
    bundle: NewBundle,
    header: Header,
}

impl Tasks for Splits {
    fn begin(&mut self, start: Origin, tail: bool) -> Result<()> {
        self.header = setup::header(start, tail);
        Ok(())
    }

    fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        self.bundle.add_records(self.header, bytes)?;
        Ok(true)
    }

    fn end(&mut self) -> Result<()> {
        Ok(self.bundle.end_split()?)
    }
}
