//! A run in which this process is the owner and a cluster is the host. A clear run takes the same
//! path as a sealed one, with a bundle that is not encrypted.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use gatefold_seal::{Fingerprint, Identity, NewBundle, Recipient};

use super::RunPlan;
use crate::backend::Profile;
use crate::board::Project;
use crate::cluster::{Cluster, Stamp, State};
use crate::error::{is_rejection, is_transient};
use crate::events;
use crate::footprint::Footprint;
use crate::options::{DEFAULT_KEY_BITS, Usage};
use crate::placement::Reach;
use crate::prepared::PreparedRun;
use crate::rounds::{Finished, RunFiles, run_from_bundle};
use crate::sealed;

pub fn run<T>(
    plan: &RunPlan,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
    deliver: impl FnOnce(Finished) -> Result<T>,
) -> Result<T> {
    if plan.sealed {
        check_recipients(plan)?;
    }
    let mut state =
        State::open(Stamp::new(plan.digest()?, &Footprint::of(plan))?, plan.work_dir.as_deref())?;
    let identity = local_identity(plan, &state)?;
    let mut cluster = Cluster::start(&plan.cluster, &plan.machine, identity.as_deref())?;
    if state.is_resumed {
        events::note("resuming an earlier run of this command");
    } else {
        write_bundle(plan, identity, &state, &mut cluster, check)?;
        state.mark_planned()?;
    }
    let outcome = finish(plan, &mut state, &mut cluster, deliver);
    if outcome.as_ref().is_err_and(is_transient) {
        state.keep();
    }
    // Only sealed data can fail verification.
    outcome.map_err(|error| match is_rejection(&error) && !plan.sealed {
        true => anyhow!("{error:#}"),
        false => error,
    })
}

/// The user must name the recipients. Keys that a cluster reports are never trusted, as their
/// holders could read the job.
fn check_recipients(plan: &RunPlan) -> Result<()> {
    match (plan.cluster.is_local(), plan.recipients.is_empty()) {
        (true, false) => bail!(Usage(
            "the workers of `--cluster local` have `--identity` or a new one, so leave out `--to`"
                .to_owned()
        )),
        (false, true) if plan.identity.is_none() => bail!(Usage(
            "name the devices that may run the job: `--to PUB...` takes each one's identity.pub"
                .to_owned()
        )),
        _ => Ok(()),
    }
}

/// The file of `--identity`, or for a local cluster a new identity that lasts as long as the run.
fn local_identity(plan: &RunPlan, state: &State) -> Result<Option<PathBuf>> {
    if plan.identity.is_some() || !(plan.sealed && plan.cluster.is_local()) {
        return Ok(plan.identity.clone());
    }
    if !state.is_resumed {
        Identity::generate(DEFAULT_KEY_BITS)?.save(state.private())?;
    }
    Ok(Some(state.private().join("identity.key")))
}

/// Writes the bundle. If the cluster could not run it, this fails before the input is read.
fn write_bundle(
    plan: &RunPlan,
    identity: Option<PathBuf>,
    state: &State,
    cluster: &mut Cluster,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<()> {
    let own = identity.map(|path| Identity::read(&path).map(|it| it.recipient().clone()));
    let to = plan.recipients.iter().map(|path| Recipient::read(path)).chain(own);
    let to: Vec<Recipient> = to.collect::<Result<_, _>>()?;
    let fingerprints: Vec<Fingerprint> = to.iter().map(Recipient::fingerprint).collect();
    let has_hardware = !plan.cluster.is_local()
        && cluster.has_hardware(plan.sealed.then_some(&fingerprints[..]))?;
    let unless_chosen = if has_hardware { Reach::Anywhere } else { Reach::CpuFirst };
    let project = plan.machine.project.as_deref().map(Project::open).transpose()?;
    let reach = Reach::chosen(project, cluster.backend).unwrap_or(unless_chosen);
    let RunFiles { bundle, key, .. } = state.files();
    let bundle = if plan.sealed {
        NewBundle::new(&bundle, &key, to)
    } else {
        NewBundle::clear(&bundle, &key)
    };
    sealed::seal(&plan.workload, &plan.machine.resources, reach, bundle?, check).map(drop)
}

/// Runs the rounds that are left. The state is kept after a failure that another try could mend.
fn finish<T>(
    plan: &RunPlan,
    state: &mut State,
    cluster: &mut Cluster,
    deliver: impl FnOnce(Finished) -> Result<T>,
) -> Result<T> {
    let (files, allowance, mut is_first) =
        (state.files(), plan.machine.resources.allowance(), true);
    let mut finished = run_from_bundle(&files, allowance, Profile::default(), |owner, _, _| {
        // A resumed run starts from the last round that was saved.
        if !std::mem::take(&mut is_first) {
            owner.save()?;
        }
        let ran = cluster.run(&files.bundle, &files.results, None, owner.is_for_cpu());
        ran.inspect_err(|error| {
            if !is_rejection(error) {
                state.keep();
            }
        })
    })?;
    // Of a resumed run, only the trailers have every task's cycles.
    if let Some(cycles) = cluster.report.cycles().filter(|_| !state.is_resumed) {
        finished.stats.set_cycles(cycles);
    }
    finished.stats.cluster = Some(serde_json::to_value(&cluster.report)?);
    deliver(finished).inspect_err(|error| {
        let cause = error.downcast_ref().map(io::Error::kind);
        if cause != Some(io::ErrorKind::BrokenPipe) {
            state.keep();
        }
    })
}
