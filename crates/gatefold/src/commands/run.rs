//! `run`, in the clear and sealed.

use std::iter;
use std::time::Instant;

use anyhow::{Context, Result};
use gatefold_hls::Target;
use gatefold_seal::{Bundle, Identity, KeyFile, NewBundle, Results};
use gatefold_tools::PrivateFolder;

use crate::backend::{Profile, Runner, Stats};
use crate::board::{self, Prebuilt};
use crate::cli::RunArgs;
use crate::options::{
    Backend, DEFAULT_KEY_BITS, InputOptions, MachineOptions, Usage, WorkerOptions,
};
use crate::prepared::{Ending, Finishing, Outcome, PreparedRun};
use crate::sealed::{self, BuildCaching, Host, Owner, Reach};
use crate::verdicts::Verdicts;
use crate::{job, show};

pub fn run(args: &RunArgs) -> Result<()> {
    let started = Instant::now();
    job::stock(&args.input.job)?;
    args.machine.check(args.sealed)?;
    args.check_report()?;
    show::check(&args.output, &args.input.job.job.to_string_lossy())?;
    if args.cluster.address.is_some() {
        return super::spread::run(args, started);
    }
    let prebuilt = Prebuilt::find(&args.machine)?;
    prebuilt.iter().try_for_each(Prebuilt::require_whole_job)?;
    let check = |prepared: &PreparedRun| {
        show::check_sort(&args.output, &prepared.jobs[0], &prepared.finishing)
    };
    let (outcome, stats, profile) = if args.sealed {
        run_sealed(args, prebuilt, check)
    } else {
        run_clear(&args.input, &args.worker, &args.machine, prebuilt, check)
    }?;
    let report = args.report.as_deref().map(|path| profile.page().map(|page| (path, page)));
    show::show(outcome, &stats, report.transpose()?, &args.output, started)
}

/// Runs every round in this process. It calls `check` before it reads any input.
pub fn run_clear(
    args: &InputOptions,
    worker: &WorkerOptions,
    machine: &MachineOptions,
    prebuilt: Option<Prebuilt>,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<(Outcome, Stats, Profile)> {
    let asked = worker.target(false)?;
    let target =
        prebuilt.iter().try_fold(asked, |asked, prebuilt| prebuilt.project.target(asked))?;
    let (here, plain) = (MachineOptions::default(), Target::default());
    let mut runner = Runner::new(machine, &target, args.split_size);
    // A stock job's survey is another design than a bitstream's.
    let mut beside = prebuilt.as_ref().map(|_| Runner::new(&here, &plain, args.split_size));
    let chip = (machine.backend() != Backend::Cpu).then_some(&target);
    let prepared =
        PreparedRun::new(args, chip, beside.as_mut().unwrap_or(&mut runner), Some(&Verdicts))?;
    if let Some(beside) = beside {
        board::require_one(prepared.jobs.len(), &args.job.stock)?;
        (runner.prebuilt, runner.stats) = (prebuilt, beside.stats);
    }
    check(&prepared)?;
    let PreparedRun { jobs, mut input, mut finishing, mut round } = prepared;
    loop {
        let (job, passes) = (&jobs[round.job], round.passes);
        let mut run = |pass, finishing: &mut Finishing| {
            let (table, mut totals) = ((round.table)(pass)?, None);
            input.read(finishing, &mut |feed| {
                totals = Some(runner.run(job, &table, feed)?);
                Ok(())
            })?;
            totals.context("the job was given no input")
        };
        // The first pass completes `finishing`. What the others note is the same, and is dropped.
        let mut spare = finishing.clone();
        let first = run(0, &mut finishing)?;
        let others = (1..passes).map(|pass| run(pass, &mut spare));
        match finishing.finish(job, iter::once(Ok(first)).chain(others))? {
            Ending::Next(next, next_round) => (finishing, round) = (next, next_round),
            Ending::Done(outcome) => return Ok((outcome, runner.stats, runner.profile)),
        }
    }
}

/// Plays the owner and the host in turn, through the same files as they would.
fn run_sealed(
    args: &RunArgs,
    prebuilt: Option<Prebuilt>,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<(Outcome, Stats, Profile)> {
    let identity;
    let (mut host, recipient, reach) = match &prebuilt {
        Some(prebuilt) => {
            board::refuse_identity(args.identity.as_deref())?;
            prebuilt.project.require_sealed(true)?;
            (
                Host::prebuilt(prebuilt.clone())?,
                prebuilt.project.recipient()?,
                Reach::Built(&prebuilt.project),
            )
        }
        None => {
            let given = args.identity.as_deref();
            identity =
                given.map_or_else(|| Identity::generate(DEFAULT_KEY_BITS), Identity::read)?;
            let caching =
                if given.is_some() { BuildCaching::PerIdentity } else { BuildCaching::Off };
            let host = Host::new(&identity, &args.machine, caching);
            (host, identity.recipient().clone(), Reach::On(args.machine.backend()))
        }
    };
    let folder = PrivateFolder::new()?;
    let [bundle, key, results] = ["bundle", "key", "results"].map(|name| folder.path().join(name));
    let new_bundle = NewBundle::new(&bundle, &key, vec![recipient])?;
    let mut profile = Profile::default();
    let mut bundle = sealed::seal(
        &args.input,
        &args.worker,
        &args.machine.resources,
        reach,
        new_bundle,
        &mut profile,
        check,
    )?;
    let (mut key_file, results) = (KeyFile::read(&key)?, Results::create(&results)?);
    let owner = Owner::new(&key_file, &key, args.machine.resources.allowance())?;
    let run = |_: &mut KeyFile, bundle: &Bundle| {
        host.run(bundle, &bundle.manifest.tasks, &results).map(drop)
    };
    let (outcome, mut stats) =
        owner.see_through(&mut key_file, (&mut bundle, &results), &mut profile, run)?;
    host.cycles.into_iter().for_each(|cycles| stats.set_cycles(cycles));
    Ok((outcome, stats, profile))
}
