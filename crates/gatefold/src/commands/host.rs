//! The commands that need no job key: `provision`, `fingerprint`, `tasks` and `exec`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use gatefold_seal::{Bundle, Identity, Recipient, Results, Task};
use serde::Serialize;

use crate::backend::Cycles;
use crate::board::{self, Prebuilt};
use crate::cli::{ExecArgs, ProvisionArgs, TasksArgs};
use crate::cluster::{Cluster, Report};
use crate::files;
use crate::options::Usage;
use crate::sealed::{BuildCaching, Host};

pub fn provision(args: &ProvisionArgs) -> Result<()> {
    let identity = Identity::generate(args.bits)?;
    identity.save(&args.output)?;
    crate::tell(format_args!(
        "created identity.key and identity.pub in {}; the first must stay on the device\n\
         fingerprint {}",
        args.output.display(),
        identity.recipient().fingerprint()
    ));
    Ok(())
}

pub fn fingerprint(key: &Path) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", Recipient::of_either_half(key)?.fingerprint())?)
}

pub fn tasks(args: &TasksArgs) -> Result<()> {
    let bundle = Bundle::open(&args.bundle)?;
    let mut graph = bundle.manifest.clone();
    if let Some(results) = args.results.as_deref().map(Results::open).transpose()? {
        if !args.owned {
            results.require_own(&bundle, &BTreeSet::new())?;
        }
        graph.tasks.retain(|task| !results.is_finished(&bundle, task));
    }
    let graph = serde_json::to_string_pretty(&graph)?;
    Ok(writeln!(io::stdout(), "{graph}")?)
}

/// What `exec --stats` writes. The counts of records and pairs are sealed, for the owner.
#[derive(Serialize)]
struct Timing {
    tasks: usize,
    seconds: f64,
    #[serde(flatten)]
    cycles: Option<Cycles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<Report>,
}

pub fn exec(args: &ExecArgs) -> Result<()> {
    let started = Instant::now();
    args.machine.check(true)?;
    if args.die_with_parent {
        die_with_parent()?;
    }
    let bundle = match &args.manifest {
        Some(manifest) => Bundle::with_manifest(&args.bundle, manifest),
        None => Bundle::open(&args.bundle),
    }?;
    let prebuilt =
        if args.cluster.address.is_none() { Prebuilt::find(&args.machine)? } else { None };
    let identity = identity(args, &bundle, prebuilt.as_ref())?;
    let (all, only) = (&bundle.manifest.tasks, args.task.or(args.redo));
    if let Some(id) = only.filter(|&id| all.iter().all(|task| task.id != id)) {
        bail!(Usage(format!("the bundle has no task {id}; `gatefold tasks` lists those it has")));
    }
    let results = Results::create(&args.output)?;
    let is_dependant = |task: &Task| args.redo.is_some_and(|id| task.after.contains(&id));
    let is_chosen = |task: &&Task| only.is_none_or(|id| task.id == id) || is_dependant(task);
    let mut chosen: Vec<&Task> = all.iter().filter(is_chosen).collect();
    prebuilt.iter().try_for_each(|prebuilt| prebuilt.keep_own(&mut chosen))?;
    // A scheduler has `tasks` check the folder once, as listing it for every task takes quadratic time.
    if args.manifest.is_none() {
        let redone = chosen.iter().map(|task| task.id).filter(|_| args.redo.is_some());
        results.require_own(&bundle, &redone.collect())?;
    }
    let (tasks, cycles, cluster) = if args.cluster.address.is_some() {
        let report = on_cluster(args, &chosen, &results)?;
        (report.tasks, report.cycles(), Some(report))
    } else {
        // For the same reason, a scheduler sweeps once.
        if args.manifest.is_none() {
            results.sweep(chosen.iter().copied());
        }
        let is_due = |task: &&Task| args.redo.is_some() || !results.is_finished(&bundle, task);
        let due: Vec<Task> = chosen.iter().copied().filter(is_due).cloned().collect();
        let mut host = match (prebuilt, &identity) {
            (Some(prebuilt), _) => Host::prebuilt(prebuilt)?,
            (None, Some(identity)) => Host::new(identity, &args.machine, BuildCaching::PerJob),
            (None, None) => Host::clear(&args.machine),
        };
        host.run(&bundle, &due, &results)?;
        (due.len(), host.cycles, None)
    };
    if let Some(path) = &args.stats {
        let seconds = started.elapsed().as_secs_f64();
        gatefold_store::write_atomically(
            path,
            files::json(&Timing { tasks, seconds, cycles, cluster }),
        )?;
    }
    match chosen.len().saturating_sub(tasks) {
        0 => crate::tell(format_args!("tasks run: {tasks}")),
        before => crate::tell(format_args!("tasks run: {tasks}; finished before: {before}")),
    }
    Ok(())
}

/// That of this machine's device, if the bundle runs here and needs one.
fn identity(
    args: &ExecArgs,
    bundle: &Bundle,
    prebuilt: Option<&Prebuilt>,
) -> Result<Option<Identity>> {
    if let Some(prebuilt) = prebuilt {
        board::refuse_identity(args.identity.as_deref())?;
        return prebuilt.project.require_sealed(!bundle.manifest.clear).map(|()| None);
    }
    let runs_here = args.cluster.address.is_none() || args.cluster.is_local();
    match &args.identity {
        Some(_) if !runs_here => {
            crate::tell("note: `--identity` stays here unused, as each worker has its own");
            Ok(None)
        }
        _ if bundle.manifest.clear || !runs_here => Ok(None),
        Some(path) => Ok(Some(Identity::read(path)?)),
        None => bail!(Usage("a sealed bundle needs the device's `--identity FILE`".to_owned())),
    }
}

fn on_cluster(args: &ExecArgs, chosen: &[&Task], results: &Results) -> Result<Report> {
    let mut cluster = Cluster::start(&args.cluster, &args.machine, args.identity.as_deref())?;
    if args.redo.is_some() {
        chosen.iter().try_for_each(|task| results.remove(task))?;
    }
    let only = args.task.or(args.redo).map(|_| Vec::from_iter(chosen.iter().map(|task| task.id)));
    cluster.run(&args.bundle, &args.output, only.as_deref(), false)?;
    Ok(cluster.report)
}

/// So that a scheduler's worker that is killed leaves no orphan on the device, no compiler and no draft.
fn die_with_parent() -> Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?;
    // The worker waits for this line before it sends the task. If it has died already, the closed
    // pipe ends the command.
    Ok(writeln!(io::stdout())?)
}
