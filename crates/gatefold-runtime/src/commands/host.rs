//! The host's steps, which need no job key: making an identity, and listing and running tasks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};
use gatefold_seal::{Bundle, Identity, Manifest, Results, Task, TaskId};
use serde::Serialize;

use crate::backend::Cycles;
use crate::board::{self, Prebuilt};
use crate::cluster::{Cluster, Report};
use crate::events;
use crate::footprint::Footprint;
use crate::options::{ClusterOptions, MachineOptions, Usage};
use crate::sealed::{BuildCaching, Host};

/// Makes a device's identity, an RSA key of this many bits, in a folder.
pub fn provision(folder: &Path, bits: u32) -> Result<()> {
    let identity = Identity::generate(bits)?;
    identity.save(folder)?;
    events::status(format_args!(
        "created identity.key and identity.pub in {}; the first must stay on the device\n\
         fingerprint {}",
        folder.display(),
        identity.recipient().fingerprint()
    ));
    Ok(())
}

/// A bundle's tasks, without those that have a whole result in the folder `results`. If that folder
/// `is_owned`, it is known to be this job's and is not checked for another's results.
pub fn unfinished_tasks(bundle: &Path, results: Option<&Path>, is_owned: bool) -> Result<Manifest> {
    let bundle = Bundle::open(bundle)?;
    let mut graph = bundle.manifest.clone();
    if let Some(results) = results.map(Results::open).transpose()? {
        if !is_owned {
            results.require_own(&bundle, &BTreeSet::new())?;
        }
        graph.tasks.retain(|task| !results.is_finished(&bundle, task));
    }
    Ok(graph)
}

/// The tasks of a bundle that a host is to run.
#[derive(Default)]
pub struct ExecPlan {
    /// The bundle's folder.
    pub bundle: PathBuf,
    /// A manifest to read in place of the bundle's.
    pub manifest: Option<PathBuf>,
    /// The folder for the results.
    pub results: PathBuf,
    /// The device's private key, unless its bitstream holds it.
    pub identity: Option<PathBuf>,
    /// The only task to run, unless it is finished.
    pub task: Option<TaskId>,
    /// A task to run again, with those that read its result.
    pub redo: Option<TaskId>,
    /// The back end.
    pub machine: MachineOptions,
    /// The cluster, if the tasks do not run in this process.
    pub cluster: ClusterOptions,
}

impl ExecPlan {
    /// The paths that it reads and writes. A bundle's own files are recognised wherever they are.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        footprint.create("-o", Some(&self.results));
        footprint.results = Some(self.results.clone());
        footprint.read("--identity", &self.identity);
        footprint.read("--manifest", &self.manifest);
        footprint.add_machine(&self.machine);
        footprint
    }
}

/// What a host can time. The counts of records and pairs are sealed, for the owner.
#[derive(Serialize)]
pub struct Timing {
    tasks: usize,
    seconds: f64,
    #[serde(flatten)]
    cycles: Option<Cycles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<Report>,
}

/// Runs the tasks that the plan chooses.
pub fn exec(plan: &ExecPlan) -> Result<Timing> {
    let started = Instant::now();
    let bundle = match &plan.manifest {
        Some(manifest) => Bundle::with_manifest(&plan.bundle, manifest),
        None => Bundle::open(&plan.bundle),
    }?;
    let prebuilt =
        if plan.cluster.address.is_none() { Prebuilt::find(&plan.machine)? } else { None };
    let identity = identity(plan, &bundle, prebuilt.as_ref())?;
    let (all, only) = (&bundle.manifest.tasks, plan.task.or(plan.redo));
    if let Some(id) = only.filter(|&id| all.iter().all(|task| task.id != id)) {
        bail!(Usage(format!("the bundle has no task {id}; `gatefold tasks` lists those it has")));
    }
    let results = Results::create(&plan.results)?;
    let is_dependant = |task: &Task| plan.redo.is_some_and(|id| task.after.contains(&id));
    let is_chosen = |task: &&Task| only.is_none_or(|id| task.id == id) || is_dependant(task);
    let mut chosen: Vec<&Task> = all.iter().filter(is_chosen).collect();
    prebuilt.iter().try_for_each(|prebuilt| prebuilt.retain_runnable(&mut chosen))?;
    // A scheduler has `tasks` check the folder once, as listing it for every task takes quadratic time.
    if plan.manifest.is_none() {
        let redone = chosen.iter().map(|task| task.id).filter(|_| plan.redo.is_some());
        results.require_own(&bundle, &redone.collect())?;
    }
    let (tasks, cycles, cluster) = if plan.cluster.address.is_some() {
        let report = on_cluster(plan, &chosen, &results)?;
        (report.tasks, report.cycles(), Some(report))
    } else {
        // For the same reason, a scheduler sweeps once.
        if plan.manifest.is_none() {
            results.sweep(chosen.iter().copied());
        }
        let is_due = |task: &&Task| plan.redo.is_some() || !results.is_finished(&bundle, task);
        let due: Vec<Task> = chosen.iter().copied().filter(is_due).cloned().collect();
        let mut host = match (prebuilt, &identity) {
            (Some(prebuilt), _) => Host::prebuilt(prebuilt)?,
            (None, Some(identity)) => Host::new(identity, &plan.machine, BuildCaching::PerJob),
            (None, None) => Host::clear(&plan.machine),
        };
        host.run(&bundle, &due, &results)?;
        (due.len(), host.cycles, None)
    };
    match chosen.len().saturating_sub(tasks) {
        0 => events::status(format_args!("tasks run: {tasks}")),
        before => events::status(format_args!("tasks run: {tasks}; finished before: {before}")),
    }
    Ok(Timing { tasks, seconds: started.elapsed().as_secs_f64(), cycles, cluster })
}

/// The identity of this machine's device, if the bundle runs here and needs one.
fn identity(
    plan: &ExecPlan,
    bundle: &Bundle,
    prebuilt: Option<&Prebuilt>,
) -> Result<Option<Identity>> {
    if let Some(prebuilt) = prebuilt {
        board::refuse_identity(plan.identity.as_deref())?;
        return prebuilt.project.require_sealed(!bundle.manifest.clear).map(|()| None);
    }
    let runs_here = plan.cluster.address.is_none() || plan.cluster.is_local();
    match &plan.identity {
        Some(_) if !runs_here => {
            events::note("`--identity` stays here unused, as each worker has its own");
            Ok(None)
        }
        _ if bundle.manifest.clear || !runs_here => Ok(None),
        Some(path) => Ok(Some(Identity::read(path)?)),
        None => bail!(Usage("a sealed bundle needs the device's `--identity FILE`".to_owned())),
    }
}

fn on_cluster(plan: &ExecPlan, chosen: &[&Task], results: &Results) -> Result<Report> {
    let mut cluster = Cluster::start(&plan.cluster, &plan.machine, plan.identity.as_deref())?;
    if plan.redo.is_some() {
        chosen.iter().try_for_each(|task| results.remove(task))?;
    }
    let only = plan.task.or(plan.redo).map(|_| Vec::from_iter(chosen.iter().map(|task| task.id)));
    cluster.run(&plan.bundle, &plan.results, only.as_deref(), false)?;
    Ok(cluster.report)
}
