//! The owner's first half: a job and its input become a bundle.

use anyhow::{Result, ensure};
use gatefold_format::{Header, MOST_DESIGN_BYTES};
use gatefold_hls::{Blueprint, Target};
use gatefold_ir::setup;
use gatefold_seal::{Bundle, NewBundle, Reducers, Stages};
use gatefold_stock::TableTooLarge;

use super::notes::{Design, JobNotes, RoundNotes};
use crate::backend::{Profile, Runner, SplitCutter, Stats};
use crate::board::{self, Project};
use crate::events::{self, Meter};
use crate::job::Job;
use crate::options::{Backend, MachineOptions, Resources, Usage};
use crate::prepared::PreparedRun;
use crate::scheme::{Scheme, Workers};
use crate::workload::Workload;

/// Threads seal in turn, which would keep more of them waiting.
const MOST_THREADS: usize = 8;

/// Where a bundle must be able to run.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    On(Backend),
    /// In the bitstream of this project.
    Built(&'a Project),
    /// On hardware too, if the job allows.
    Anywhere,
    /// On hardware too, unless that would take slices or another scheme, which slow the CPU.
    CpuFirst,
}

/// Fills a new bundle. `check` is called before any input is read, and `profile` gets each
/// job's hardware.
pub fn seal(
    workload: &Workload,
    share: &Resources,
    reach: Reach,
    bundle: NewBundle,
    profile: &mut Profile,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<Bundle> {
    let args = &workload.input;
    let target = workload.worker.target(!bundle.is_clear())?;
    let target = if let Reach::Built(project) = reach { project.target(target)? } else { target };
    let chip = (!matches!(reach, Reach::On(Backend::Cpu) | Reach::CpuFirst)).then_some(&target);
    let (mut here, plain) = (MachineOptions::default(), Target::default());
    here.resources = share.clone();
    let mut runner = Runner::new(&here, &plain, args.split_size);
    let prepared =
        PreparedRun::new(workload, chip, &mut runner, None).map_err(|error| match reach {
            Reach::Anywhere if error.is::<TableTooLarge>() => {
                error.context("this needs `--on cpu`")
            }
            _ => error,
        })?;
    check(&prepared)?;
    if let Reach::Built(_) = reach {
        board::require_one(prepared.jobs.len(), &args.job.stock)?;
    }
    let name = args.job.job.display().to_string();
    let designs = |job: &Job| blueprints(job, &target, profile, reach);
    let footprint = workload.footprint();
    let sources = footprint.paths_read().filter_map(|path| path.canonicalize().ok());
    let sources = sources.map(|path| path.display().to_string()).collect();
    fill(
        bundle,
        (name, sources),
        prepared,
        (args.split_size, runner.threads()),
        runner.stats,
        designs,
    )
}

/// Writes a run's designs, splits and first round. `stats` are those of preparing it.
pub fn fill(
    mut bundle: NewBundle,
    (name, sources): (String, Vec<String>),
    PreparedRun { jobs, mut input, mut finishing, round }: PreparedRun,
    (split_size, threads): (u64, usize),
    stats: Stats,
    mut designs: impl FnMut(&Job) -> Result<(Scheme, Vec<Blueprint>)>,
) -> Result<Bundle> {
    let mut notes = JobNotes { name, designs: Vec::new(), sources };
    for job in &jobs {
        let (scheme, blueprints) = designs(job)?;
        let mut numbers = Vec::new();
        for design in blueprints.iter().map(Blueprint::encode) {
            ensure!(
                design.len() <= MOST_DESIGN_BYTES,
                "the job is too large to seal: its IR passes 16 MiB"
            );
            numbers.push(bundle.add_design(&design)?);
        }
        let reducers =
            scheme.reducers().map(|reducers| Reducers { design: numbers[1], ..reducers });
        let stages = Stages { design: numbers[0], reducers };
        notes.designs.push(Design {
            job: job.clone(),
            bus_bytes: blueprints[0].bus_bytes(),
            stages,
            is_for_cpu: blueprints[0].is_for_cpu(),
        });
    }
    // Every job takes the same splits, so they suit the one that asks for most.
    let asks_origin = jobs.iter().find(|job| job.compiled.job.wants_origin);
    let ir = &asks_origin.unwrap_or(&jobs[0]).compiled.job;
    input.read(&mut finishing, &mut |feed| {
        let (meter, mut header) = (Meter::new(feed.progress), Header::default());
        let (cutter, threads) = (SplitCutter::new(ir, split_size), threads.min(MOST_THREADS));
        cutter.for_each_piece(threads, meter.follow(feed.chunks), |piece| {
            if piece.is_first {
                bundle.end_split()?;
                header = setup::header(piece.records.start, piece.records.tail);
            }
            Ok(bundle.add_records(header, piece.bytes())?)
        })
    })?;
    let state = RoundNotes { finishing: finishing.store()?, stats };
    bundle.finish(&notes, &state, notes.designs[round.job].stages, notes.tables(round))
}

/// The job's design, or its mapper's and its reducer's.
fn blueprints(
    job: &Job,
    target: &Target,
    profile: &mut Profile,
    reach: Reach,
) -> Result<(Scheme, Vec<Blueprint>)> {
    let wants_hardware = !matches!(reach, Reach::CpuFirst);
    let choose = || {
        if let Reach::Built(project) = reach {
            return project.workers(job);
        }
        Workers::choose(
            job,
            &Target { is_auto: target.is_auto && wants_hardware, ..target.clone() },
        )
    };
    match (!matches!(reach, Reach::On(Backend::Cpu))).then(choose) {
        Some(Ok(workers)) => {
            if matches!(reach, Reach::On(_) | Reach::Anywhere) {
                workers.warn();
            }
            profile.add(workers.clone());
            return Ok((
                workers.scheme,
                workers.designs().map(|design| design.blueprint()).collect(),
            ));
        }
        Some(Err(error))
            if matches!(reach, Reach::On(_) | Reach::Built(_)) || error.is::<Usage>() =>
        {
            return Err(error);
        }
        Some(Err(error)) if wants_hardware => {
            events::note(format_args!("this runs only `--on cpu`: {error}"));
        }
        _ => {}
    }
    let scheme = Scheme::asked(job, target);
    Ok((scheme, scheme.cpu_blueprints(job)?))
}
