//! Runs a job from its input to its results, in the clear or sealed.

use std::iter;

use anyhow::{Context, Result};
use gatefold_hls::Target;
use gatefold_seal::{Bundle, Identity, KeyFile, NewBundle, Results};
use gatefold_tools::PrivateFolder;

use super::run_plan::{Finished, RunPlan};
use crate::backend::{Profile, Runner};
use crate::board::{self, Prebuilt};
use crate::options::{Backend, DEFAULT_KEY_BITS, MachineOptions, Usage};
use crate::prepared::{Ending, Finishing, PreparedRun};
use crate::sealed::{self, BuildCaching, Host, Owner, Reach};
use crate::verdicts::Verdicts;
use crate::workload::Workload;

/// Carries out a plan. It calls `check` before it reads any input, so that a bad `--sort` fails fast.
/// `deliver` gets the results while a run on a cluster can still be resumed, in case it fails.
pub fn run<T>(
    plan: &RunPlan,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
    deliver: impl FnOnce(Finished) -> Result<T>,
) -> Result<T> {
    if plan.cluster.address.is_some() {
        return super::run_on_cluster::run(plan, check, deliver);
    }
    let prebuilt = Prebuilt::find(&plan.machine)?;
    prebuilt.iter().try_for_each(Prebuilt::require_whole_job)?;
    deliver(match plan.sealing {
        Some(_) => run_sealed(plan, prebuilt, check)?,
        None => run_clear(plan, prebuilt, check)?,
    })
}

/// Runs every round in this process.
fn run_clear(
    RunPlan { workload, machine, .. }: &RunPlan,
    prebuilt: Option<Prebuilt>,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<Finished> {
    let Workload { input: args, worker, .. } = workload;
    let asked = worker.target(false)?;
    let target =
        prebuilt.iter().try_fold(asked, |asked, prebuilt| prebuilt.project.target(asked))?;
    let (here, plain) = (MachineOptions::default(), Target::default());
    let mut runner = Runner::new(machine, &target, args.split_size);
    // A stock job's survey is another design than a bitstream's.
    let mut beside = prebuilt.as_ref().map(|_| Runner::new(&here, &plain, args.split_size));
    let chip = (machine.backend() != Backend::Cpu).then_some(&target);
    let prepared =
        PreparedRun::new(workload, chip, beside.as_mut().unwrap_or(&mut runner), Some(&Verdicts))?;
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
            Ending::Done(outcome) => {
                return Ok(Finished { outcome, stats: runner.stats, profile: runner.profile });
            }
        }
    }
}

/// Plays the owner and the host in turn, through the same files as they would.
fn run_sealed(
    plan: &RunPlan,
    prebuilt: Option<Prebuilt>,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<Finished> {
    let identity;
    let (mut host, recipient, reach) = match &prebuilt {
        Some(prebuilt) => {
            board::refuse_identity(plan.identity())?;
            prebuilt.project.require_sealed(true)?;
            (
                Host::prebuilt(prebuilt.clone())?,
                prebuilt.project.recipient()?,
                Reach::Built(&prebuilt.project),
            )
        }
        None => {
            let given = plan.identity();
            identity =
                given.map_or_else(|| Identity::generate(DEFAULT_KEY_BITS), Identity::read)?;
            let caching =
                if given.is_some() { BuildCaching::PerIdentity } else { BuildCaching::Off };
            let host = Host::new(&identity, &plan.machine, caching);
            (host, identity.recipient().clone(), Reach::On(plan.machine.backend()))
        }
    };
    let folder = PrivateFolder::new()?;
    let [bundle, key, results] = ["bundle", "key", "results"].map(|name| folder.path().join(name));
    let new_bundle = NewBundle::new(&bundle, &key, vec![recipient])?;
    let mut profile = Profile::default();
    let mut bundle = sealed::seal(
        &plan.workload,
        &plan.machine.resources,
        reach,
        new_bundle,
        &mut profile,
        check,
    )?;
    let (mut key_file, results) = (KeyFile::read(&key)?, Results::create(&results)?);
    let owner = Owner::new(&key_file, &key, plan.machine.resources.allowance())?;
    let run = |_: &mut KeyFile, bundle: &Bundle| {
        host.run(bundle, &bundle.manifest.tasks, &results).map(drop)
    };
    let (outcome, mut stats) =
        owner.see_through(&mut key_file, (&mut bundle, &results), &mut profile, run)?;
    host.cycles.into_iter().for_each(|cycles| stats.set_cycles(cycles));
    Ok(Finished { outcome, stats, profile })
}
