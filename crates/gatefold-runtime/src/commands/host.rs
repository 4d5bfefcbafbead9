//! The host's steps, which need no job key: making an identity, and listing and running tasks.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use gatefold_format::Stored;
use gatefold_seal::{Bundle, Identity, Manifest, Results, Task, TaskId};
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group, Kind, parse};
use serde::Serialize;

use crate::backend::Cycles;
use crate::board::{Part, Project};
use crate::build_cache::BuildCaching;
use crate::cluster::{Cluster, Report};
use crate::events;
use crate::machine::Machine;
use crate::options::{ClusterOptions, DEFAULT_KEY_BITS, MachineOptions, Usage};
use crate::sealed::{Host, connect};

flags! {
    /// An identity to make for a device.
    #[derive(Default)]
    pub struct ProvisionPlan {
        /// The folder for identity.key and identity.pub
        pub folder: PathBuf = Flag::path("-o", "DIR", Access::Create).long("--output"),
        /// The size of the RSA key
        pub bits: Option<u32> = Flag::parsed("--bits", "BITS", |it| match parse(it) {
            Ok(bits @ (2048 | 3072)) => Ok(bits),
            _ => Err("give 2048 or 3072".to_owned()),
        })
        .kind(Kind::Choice(&[("2048", ""), ("3072", "")]))
        .default("3072"),
    }
}

impl ProvisionPlan {
    /// Creates the two key files.
    pub fn provision(&self) -> Result<()> {
        let identity = Identity::generate(self.bits.unwrap_or(DEFAULT_KEY_BITS))?;
        identity.save(&self.folder)?;
        events::status(format_args!(
            "created identity.key and identity.pub in {}; the first must stay on the device\n\
             fingerprint {}",
            self.folder.display(),
            identity.recipient().fingerprint()
        ));
        Ok(())
    }
}

/// A bundle is no part of a footprint, because its files are recognised wherever they are.
fn bundle_flag() -> Flag<PathBuf> {
    let flag = Flag::path("the bundle", "BUNDLE", Access::Read).file(Access::Read, |_| None);
    flag.help("The folder that `seal` wrote")
}

flags! {
    /// A bundle whose tasks are to be listed.
    #[derive(Default)]
    pub struct TasksPlan {
        bundle: PathBuf = bundle_flag(),
        /// Leave out the tasks that have a whole result in this folder
        results: Option<PathBuf> = Flag::path("--results", "RESULTS", Access::ReadResults),
        /// That folder is known to be this job's, so a result that fails its checksum is damaged
        is_owned: bool = Flag::switch("--owned").requires(&["--results"]),
    }
}

impl TasksPlan {
    /// The bundle's manifest, without the tasks that are finished.
    pub fn unfinished_tasks(&self) -> Result<Manifest> {
        let bundle = Bundle::open(&self.bundle)?;
        let mut graph = bundle.manifest.clone();
        if let Some(results) = self.results.as_deref().map(Results::open).transpose()? {
            if !self.is_owned {
                results.require_own(&bundle, &BTreeSet::new())?;
            }
            graph.tasks.retain(|task| !results.is_finished(&bundle, task));
        }
        Ok(graph)
    }
}

flags! {
    /// The tasks of a bundle that a host is to run.
    #[derive(Default)]
    pub struct ExecPlan {
        /// The bundle's folder.
        pub bundle: PathBuf = bundle_flag(),
        /// The folder for the results
        pub results: PathBuf = Flag::path("-o", "RESULTS", Access::AddResults).long("--output"),
        /// The device's private key, unless its bitstream holds it
        pub identity: Option<PathBuf> = Flag::path("--identity", "FILE", Access::Read),
        /// Send the tasks to `gatefold serve` on this socket, which needs no key and no privilege here
        pub via: Option<PathBuf> = Flag::path("--via", "PATH", Access::Read).conflicts(&[
            "--identity", "--cluster", "--on", "--project", "--threads", "--memory", "--interpret",
        ]),
        /// Run only this task, unless it is finished
        pub task: Option<TaskId> = Flag::new("--task", "ID"),
        /// Run this task again, and those that read its result
        pub redo: Option<TaskId> = Flag::new("--redo", "ID").conflicts(&["--task"]),
        /// The back end.
        pub machine: MachineOptions = Group(None),
        /// The cluster, if the tasks do not run in this process.
        pub cluster: ClusterOptions = Group(Some("Cluster")),
        /// Read this manifest, which may list only the task, in place of the bundle's
        pub manifest: Option<PathBuf> = Flag::path("--manifest", "FILE", Access::Read)
            .requires(&["--task"])
            .conflicts(&["--cluster"])
            .under("For schedulers"),
    }
}

/// What a host can time. The counts of records and pairs are sealed, for the owner.
#[derive(Serialize)]
pub struct Timing {
    tasks: usize,
    seconds: f64,
    /// This process's CPU time outside the simulator, if it drove hardware itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    host_seconds: Option<f64>,
    #[serde(flatten)]
    cycles: Option<Cycles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<Report>,
}

impl ExecPlan {
    /// Runs the tasks that the plan chooses.
    pub fn exec(&self) -> Result<Timing> {
        let started = Instant::now();
        self.machine.check(true)?;
        let bundle = match &self.manifest {
            Some(manifest) => Bundle::with_manifest(&self.bundle, manifest),
            None => Bundle::open(&self.bundle),
        }?;
        let machine = match self.cluster.address {
            None => Machine::open(&self.machine)?,
            Some(_) => Machine::default(),
        };
        let identity = self.identity(&bundle, machine.project.as_ref())?;
        let (mut host, part) = if let Some(socket) = &self.via {
            ensure!(!bundle.manifest.clear, "a server takes only sealed bundles");
            let (_, hello) = connect(socket)?;
            (Host::via(socket, hello.fingerprint), hello.part.map(Part::from_stored))
        } else {
            let part = machine.project.as_ref().map(|project| project.manifest.part);
            (Host::new(machine, identity.as_ref(), BuildCaching::PerJob)?, part)
        };
        let mut chosen = self.chosen_tasks(&bundle)?;
        let results = Results::create(&self.results)?;
        part.into_iter().try_for_each(|part| part.retain_runnable(&mut chosen))?;
        // A scheduler checks and sweeps the folder once itself, as listing it for every task would
        // take quadratic time.
        if self.manifest.is_none() {
            let redone = chosen.iter().map(|task| task.id).filter(|_| self.redo.is_some());
            results.require_own(&bundle, &redone.collect())?;
        }
        let (tasks, cycles, cluster) = if self.cluster.address.is_none() {
            if self.manifest.is_none() {
                results.sweep(chosen.iter().copied());
            }
            let is_due = |task: &&Task| self.redo.is_some() || !results.is_finished(&bundle, task);
            let due: Vec<Task> = chosen.iter().copied().filter(is_due).cloned().collect();
            host.run(&bundle, &due, &results)?;
            (due.len(), host.cycles, None)
        } else {
            let report = self.on_cluster(&chosen, &results)?;
            (report.tasks, report.cycles(), Some(report))
        };
        match chosen.len().saturating_sub(tasks) {
            0 => events::status(format_args!("tasks run: {tasks}")),
            before => events::status(format_args!("tasks run: {tasks}; finished before: {before}")),
        }
        let drove_hardware = cycles.is_some() && cluster.is_none() && self.via.is_none();
        let host_seconds = drove_hardware.then(|| gatefold_device::host_time().as_secs_f64());
        Ok(Timing {
            tasks,
            seconds: started.elapsed().as_secs_f64(),
            host_seconds,
            cycles,
            cluster,
        })
    }

    fn chosen_tasks<'a>(&self, bundle: &'a Bundle) -> Result<Vec<&'a Task>> {
        let all = bundle.manifest.tasks.iter();
        let Some(id) = self.task.or(self.redo) else { return Ok(all.collect()) };
        if all.clone().all(|task| task.id != id) {
            bail!(Usage(format!(
                "the bundle has no task {id}; `gatefold tasks` lists those it has"
            )));
        }
        let is_dependant = |task: &Task| self.redo.is_some() && task.after.contains(&id);
        Ok(all.filter(|task| task.id == id || is_dependant(task)).collect())
    }

    /// The identity of this machine's device, if the bundle runs here and needs one.
    fn identity(&self, bundle: &Bundle, project: Option<&Project>) -> Result<Option<Identity>> {
        if let Some(project) = project {
            return project
                .check_keys(!bundle.manifest.clear, self.identity.as_deref())
                .map(|()| None);
        }
        let runs_here = self.cluster.address.is_none() || self.cluster.is_local();
        match &self.identity {
            Some(_) if !runs_here => {
                events::note("`--identity` stays here unused, as each worker has its own");
                Ok(None)
            }
            _ if bundle.manifest.clear || !runs_here || self.via.is_some() => Ok(None),
            Some(path) => Ok(Some(Identity::read(path)?)),
            None => bail!(Usage(
                "a sealed bundle needs the device's `--identity FILE`, or `--via SOCKET`"
                    .to_owned()
            )),
        }
    }

    fn on_cluster(&self, chosen: &[&Task], results: &Results) -> Result<Report> {
        let mut cluster = Cluster::start(&self.cluster, &self.machine, self.identity.as_deref())?;
        if self.redo.is_some() {
            chosen.iter().try_for_each(|task| results.remove(task))?;
        }
        let ids = Vec::from_iter(chosen.iter().map(|task| task.id));
        cluster.run(&self.bundle, &self.results, self.task.or(self.redo).map(|_| &*ids), false)?;
        Ok(cluster.report)
    }
}
