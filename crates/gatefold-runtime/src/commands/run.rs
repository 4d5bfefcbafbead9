//! Runs a job from its input to its results, in the clear or sealed.

use anyhow::Result;
use gatefold_hls::Target;
use gatefold_results::Heading;
use gatefold_seal::{Identity, NewBundle, Results};
use gatefold_tools::PrivateFolder;

use super::run_plan::{Finished, RunPlan};
use crate::backend::{Profile, Runner, Stats};
use crate::board::{self, Prebuilt};
use crate::options::{Backend, DEFAULT_KEY_BITS, MachineOptions, Usage};
use crate::prepared::PreparedRun;
use crate::rounds::{ClearRounds, run_all_rounds};
use crate::sealed::{self, BuildCaching, BundleRounds, BundleTarget, Host, Owner};
use crate::verdicts::Verdicts;
use crate::workload::Workload;

/// Carries out a plan. If the result's columns are known beforehand, it gives them to `check_columns`
/// before it reads any input, so that a bad `--sort` fails fast.
///
/// `deliver` gets the results while a run on a cluster can still be resumed, in case it fails.
pub fn run<T>(
    plan: &RunPlan,
    check_columns: impl FnOnce(&[Heading]) -> Result<(), Usage>,
    deliver: impl FnOnce(Finished) -> Result<T>,
) -> Result<T> {
    let check = |run: &PreparedRun| run.headings().as_deref().map_or(Ok(()), check_columns);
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
        board::require_one_design(prepared.jobs.len(), &args.job.stock)?;
        (runner.prebuilt, runner.stats) = (prebuilt, beside.stats);
    }
    check(&prepared)?;
    let outcome = run_all_rounds(ClearRounds::new(prepared, &mut runner))?;
    Ok(Finished { outcome, stats: runner.stats, profile: runner.profile })
}

/// Plays the owner and the host in turn, through the same files as they would.
fn run_sealed(
    plan: &RunPlan,
    prebuilt: Option<Prebuilt>,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<Finished> {
    let identity;
    let (mut host, recipient, runs_on) = match &prebuilt {
        Some(prebuilt) => {
            board::refuse_identity(plan.identity())?;
            prebuilt.project.require_sealed(true)?;
            (
                Host::prebuilt(prebuilt.clone())?,
                prebuilt.project.recipient()?,
                BundleTarget::Project(&prebuilt.project),
            )
        }
        None => {
            let given = plan.identity();
            identity =
                given.map_or_else(|| Identity::generate(DEFAULT_KEY_BITS), Identity::read)?;
            let caching =
                if given.is_some() { BuildCaching::PerIdentity } else { BuildCaching::Off };
            let host = Host::new(&identity, &plan.machine, caching);
            (host, identity.recipient().clone(), BundleTarget::Backend(plan.machine.backend()))
        }
    };
    let folder = PrivateFolder::new()?;
    let [bundle, key, results] = ["bundle", "key", "results"].map(|name| folder.path().join(name));
    let new_bundle = NewBundle::new(&bundle, &key, vec![recipient])?;
    let (mut profile, mut stats) = (Profile::default(), Stats::default());
    let bundle = sealed::seal(
        &plan.workload,
        &plan.machine.resources,
        runs_on,
        new_bundle,
        &mut profile,
        check,
    )?;
    let results = &Results::create(&results)?;
    let outcome = run_all_rounds(BundleRounds {
        owner: Owner::read(&key, plan.machine.resources.allowance())?,
        bundle,
        results,
        host: &mut |_, bundle| host.run(bundle, &bundle.manifest.tasks, results),
        profile: &mut profile,
        stats: &mut stats,
    })?;
    host.cycles.into_iter().for_each(|cycles| stats.set_cycles(cycles));
    Ok(Finished { outcome, stats, profile })
}
