//! The commands that need no job key: `provision`, `tasks` and `exec`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use gatefold_seal::{Bundle, Identity, Results, Task};
use serde::Serialize;

use crate::backend::Cycles;
use crate::cli::{ExecArgs, ProvisionArgs, Usage};
use crate::files;
use crate::sealed::{self, Builds, Host};

pub fn provision(args: &ProvisionArgs) -> Result<()> {
    sealed::forbid_core_dumps()?;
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

pub fn tasks(bundle: &Path) -> Result<()> {
    let graph = serde_json::to_string_pretty(&Bundle::open(bundle)?.manifest)?;
    Ok(writeln!(io::stdout(), "{graph}")?)
}

/// What `exec --stats` writes. The counts of records and pairs are sealed, for the owner.
#[derive(Serialize)]
struct Timing {
    tasks: usize,
    seconds: f64,
    #[serde(flatten)]
    cycles: Option<Cycles>,
}

pub fn exec(args: &ExecArgs) -> Result<()> {
    let started = Instant::now();
    args.machine.check(true)?;
    sealed::forbid_core_dumps()?;
    let (bundle, identity) = (Bundle::open(&args.bundle)?, Identity::read(&args.identity)?);
    let (all, only) = (&bundle.manifest.tasks, args.task.or(args.redo));
    if let Some(id) = only.filter(|&id| all.iter().all(|task| task.id != id)) {
        bail!(Usage(format!("the bundle has no task {id}; `gatefold tasks` lists those it has")));
    }
    let results = Results::create(&args.output)?;
    let is_dependant = |task: &Task| args.redo.is_some_and(|id| task.after.contains(&id));
    let chosen =
        all.iter().filter(|task| only.is_none_or(|id| task.id == id) || is_dependant(task));
    let is_due = |task: &&Task| args.redo.is_some() || !results.is_finished(&bundle, task);
    let due: Vec<Task> = chosen.clone().filter(is_due).cloned().collect();
    results.sweep(chosen.clone());
    let mut host = Host::new(&identity, &args.machine, Builds::Kept);
    host.run(&bundle, &due, &results)?;
    let (tasks, seconds) = (due.len(), started.elapsed().as_secs_f64());
    if let Some(path) = &args.stats {
        files::write_json(path, &Timing { tasks, seconds, cycles: host.cycles })?;
    }
    match chosen.count() - tasks {
        0 => crate::tell(format_args!("tasks run: {tasks}")),
        before => crate::tell(format_args!("tasks run: {tasks}; finished before: {before}")),
    }
    Ok(())
}
