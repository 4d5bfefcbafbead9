//! Seals a job and its input into a bundle.

use anyhow::{Result, ensure};
use gatefold_format::{Header, MAX_DESIGN_BYTES, Stored};
use gatefold_hls::{Blueprint, Target};
use gatefold_ir::setup;
use gatefold_seal::{Bundle, NewBundle, Reducers, Stages};
use gatefold_stock::TableTooLarge;

use super::BundleTarget;
use super::notes::{Design, JobNotes, RoundNotes};
use crate::backend::{Profile, Runner, SplitCutter, Stats};
use crate::board;
use crate::events::Meter;
use crate::job::Job;
use crate::options::{MachineOptions, Resources, Usage};
use crate::prepared::PreparedRun;
use crate::scheme::Scheme;
use crate::workload::Workload;

/// Threads parse in parallel but encrypt in turn, so any more of them would only wait.
const MOST_THREADS: usize = 8;

/// Fills a new bundle. `check` is called before any input is read, and `profile` gets each
/// job's hardware.
pub fn seal(
    workload: &Workload,
    resources: &Resources,
    runs_on: BundleTarget,
    bundle: NewBundle,
    profile: &mut Profile,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<Bundle> {
    let args = &workload.input;
    let target = workload.worker.target(!bundle.is_clear())?;
    let project = if let BundleTarget::Project(project) = runs_on { Some(project) } else { None };
    let target = project.into_iter().try_fold(target, |asked, project| project.target(asked))?;
    let chip = runs_on.must_fit_chip().then_some(&target);
    // What a stock job must know beforehand is computed here, in the clear on the CPU.
    let here = MachineOptions { resources: resources.clone(), ..MachineOptions::default() };
    let plain = Target::default();
    let mut runner = Runner::new(&here, &plain, args.split_size);
    let prepared =
        PreparedRun::new(workload, chip, &mut runner, None).map_err(|error| match runs_on {
            BundleTarget::Anywhere if error.is::<TableTooLarge>() => {
                error.context("this needs `--on cpu`")
            }
            _ => error,
        })?;
    check(&prepared)?;
    if project.is_some() {
        board::require_one_design(prepared.jobs.len(), &args.job.stock)?;
    }
    let name = args.job.job.display().to_string();
    let designs = |job: &Job| {
        let Some(workers) = runs_on.workers(job, &target)? else {
            let scheme = Scheme::asked(job, &target);
            return Ok((scheme, scheme.cpu_blueprints(job)?));
        };
        profile.add(workers.clone());
        Ok((workers.scheme, workers.designs().map(|design| design.blueprint()).collect()))
    };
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

/// Writes a run's designs, splits and first round. `stats` are those of preparing it, and `designs`
/// gives each job's design, or its mapper's and its reducer's.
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
                design.len() <= MAX_DESIGN_BYTES,
                "the job is too large to seal: its IR passes 16 MiB"
            );
            numbers.push(bundle.add_design(&design)?);
        }
        let reducers =
            scheme.partitioning().map(|partitioning| Reducers { design: numbers[1], partitioning });
        let stages = Stages { design: numbers[0], reducers };
        notes.designs.push(Design {
            job: job.clone(),
            bus_bytes: blueprints[0].bus_bytes(),
            stages,
            is_for_cpu: blueprints[0].is_for_cpu(),
        });
    }
    // Every job takes the same splits, so they are cut for a job that reads origins, if any does.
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
    let state = RoundNotes { finishing: finishing.store()?, stats: stats.to_stored() };
    bundle.finish(&notes.to_stored(), &state, notes.designs[round.job].stages, notes.tables(round))
}
