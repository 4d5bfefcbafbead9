//! Runs a bundle's tasks on a Dask cluster, through the Python package `gatefold-dask`.
//!
//! The package is part of the host: it gets paths and fingerprints, and never a job's key. A `run`
//! keeps its bundle in a [`State`], under its plan's [`Stamp`], so that it can be resumed.

mod bridge;
mod stamp;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use gatefold_seal::{Bundle, Fingerprint, Results, TaskId};
use gatefold_store::interruption::Undo;
use gatefold_tools::PrivateFolder;
use gatefold_tools::flags::{Flags, Given};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::backend::Cycles;
use crate::events;
use crate::options::{Backend, ClusterOptions, MachineOptions, Usage};
use bridge::Bridge;
pub use stamp::Stamp;
pub use state::State;

/// Each worker of a local cluster has a thread of Python, and they all share one lock.
const MAX_LOCAL_WORKERS: usize = 16;

pub struct Cluster {
    bridge: Bridge,
    /// The only back end that may run tasks, if there is one.
    pub backend: Option<Backend>,
    pub report: Report,
    /// The folder for a local cluster's own files.
    _scratch: Option<PrivateFolder>,
}

/// What `--stats` has under `cluster`, summed over all rounds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    pub tasks: usize,
    finished_before: usize,
    failures: usize,
    workers: BTreeMap<String, Worker>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Worker {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hardware: Option<Cycles>,
    #[serde(flatten)]
    rates: Map<String, Value>,
}

impl Report {
    /// The cycles of all hardware workers together.
    pub fn cycles(&self) -> Option<Cycles> {
        self.workers.values().filter_map(|worker| worker.hardware).reduce(Cycles::plus)
    }
}

impl Cluster {
    /// Starts the package, which connects once it is needed. `identity` is for local workers.
    pub fn start(
        args: &ClusterOptions,
        machine: &MachineOptions,
        identity: Option<&Path>,
    ) -> Result<Cluster> {
        let scratch = args.is_local().then(PrivateFolder::new).transpose()?;
        let local = match &scratch {
            Some(scratch) => Some(local_workers(machine, identity, scratch.path())?),
            None => {
                let is_local =
                    |flag: &Given| ["--threads", "--interpret", "--jitter"].contains(&flag.name);
                for Given { name: flag, .. } in machine.given().into_iter().filter(is_local) {
                    events::note(format_args!(
                        "`{flag}` does not reach the workers, which have their own settings"
                    ));
                }
                None
            }
        };
        let bridge = Bridge::start(&json!({
            "version": env!("CARGO_PKG_VERSION"),
            "program": text(&std::env::current_exe()?)?,
            "address": args.address,
            "local": local,
            "task_timeout": args.task_timeout,
        }))?;
        let backend = if args.is_local() { Some(machine.backend()) } else { machine.on };
        Ok(Cluster { bridge, backend, report: Report::default(), _scratch: scratch })
    }

    /// Waits for a worker that could run a job sealed to these recipients, or a clear job if there
    /// are none. Returns whether any such worker is a simulator or a board.
    pub fn has_hardware(&mut self, recipients: Option<&[Fingerprint]>) -> Result<bool> {
        let backend = self.backend.map(Backend::name);
        let request = json!({ "ask": "backends", "recipients": recipients, "backend": backend });
        let backends: Vec<String> = self.bridge.ask(&request)?;
        Ok(backends.into_iter().any(|backend| backend != Backend::Cpu.name()))
    }

    /// Runs a bundle's unfinished tasks, or those among `only`.
    pub fn run(
        &mut self,
        bundle: &Path,
        results: &Path,
        only: Option<&[TaskId]>,
        is_for_cpu: bool,
    ) -> Result<()> {
        let backend = if is_for_cpu { Some(Backend::Cpu) } else { self.backend };
        // Tasks that are killed or interrupted leave temporary files, which this removes.
        let (folders, own) =
            ([bundle, results].map(Path::to_owned), only.map(|ids| ids.iter().copied().collect()));
        let _sweep = Undo::new(move || drop(sweep(&folders[0], &folders[1], own)));
        self.report = self.bridge.ask(&json!({
            "ask": "run",
            "bundle": text(bundle)?,
            "results": text(results)?,
            "only": only,
            "backend": backend.map(Backend::name),
        }))?;
        Ok(())
    }
}

fn sweep(bundle: &Path, results: &Path, only: Option<BTreeSet<TaskId>>) -> Result<()> {
    let tasks = Bundle::open(bundle)?.manifest.tasks;
    let is_own = |id| only.as_ref().is_none_or(|only| only.contains(&id));
    Results::open(results)?.sweep(tasks.iter().filter(|task| is_own(task.id)));
    Ok(())
}

/// A worker for each thread, with the settings that a real one would have.
fn local_workers(
    machine: &MachineOptions,
    identity: Option<&Path>,
    scratch: &Path,
) -> Result<Value> {
    if machine.backend() == Backend::Board || machine.project.is_some() {
        let why = "one board has nothing to spread, so leave out `--cluster local`";
        bail!(Usage(why.to_owned()));
    }
    let (workers, mut options) = (machine.resources.threads().min(MAX_LOCAL_WORKERS), Vec::new());
    options.extend(machine.interpret.then(|| "--interpret".to_owned()));
    options.extend(
        machine
            .resources
            .memory
            .map(|bytes| format!("--memory={}", bytes.div_ceil(workers as u64))),
    );
    options.extend(machine.jitter.map(|seed| format!("--jitter={seed}")));
    Ok(json!({
        "workers": workers,
        "scratch": text(scratch)?,
        "identity": identity.map(text).transpose()?,
        "settings": {
            "backend": machine.backend().name(),
            "threads": machine.resources.threads() / workers,
            "options": options,
        },
    }))
}

fn text(path: &Path) -> Result<String> {
    match std::path::absolute(path)?.into_os_string().into_string() {
        Ok(text) => Ok(text),
        Err(_) => bail!(Usage(format!("`--cluster` needs paths in UTF-8: {}", path.display()))),
    }
}
