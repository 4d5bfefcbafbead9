//! The commands that need no job key: `provision`, `fingerprint`, `exec` and `tasks`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatefold_runtime::ExecPlan;
use gatefold_runtime::options::{ClusterOptions, DEFAULT_KEY_BITS, MachineOptions};
use gatefold_seal::{Recipient, TaskId};

use super::flags::Parsed;

#[derive(Args)]
pub struct ProvisionArgs {
    /// The folder for identity.key and identity.pub
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The size of the RSA key
    #[arg(
        long,
        default_value_t = DEFAULT_KEY_BITS,
        value_parser = PossibleValuesParser::new(["2048", "3072"]).try_map(|bits| bits.parse::<u32>()),
    )]
    pub bits: u32,
}

pub fn provision(args: &ProvisionArgs) -> Result<()> {
    gatefold_runtime::provision(&args.output, args.bits)
}

pub fn fingerprint(key: &Path) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", Recipient::read_public_or_private(key)?.fingerprint())?)
}

#[derive(Args)]
pub struct ExecArgs {
    /// The folder that `seal` wrote
    pub bundle: PathBuf,
    /// The folder for the results
    #[arg(short, long, value_name = "RESULTS")]
    pub output: PathBuf,
    /// The device's private key, unless its bitstream holds it
    #[arg(long, value_name = "FILE")]
    pub identity: Option<PathBuf>,
    /// Run only this task, unless it is finished
    #[arg(long, value_name = "ID")]
    pub task: Option<TaskId>,
    /// Run this task again, and those that read its result
    #[arg(long, value_name = "ID", conflicts_with = "task")]
    pub redo: Option<TaskId>,
    /// Write what a host can time to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub machine: Parsed<MachineOptions>,
    #[command(flatten)]
    pub cluster: Parsed<ClusterOptions>,
    /// Read this manifest, which may list only the task, in place of the bundle's
    #[arg(
        long,
        value_name = "FILE",
        requires = "task",
        conflicts_with = "cluster",
        help_heading = "For schedulers"
    )]
    pub manifest: Option<PathBuf>,
    /// End at once when the thread that started this ends
    #[arg(long, help_heading = "For schedulers")]
    pub die_with_parent: bool,
}

impl ExecArgs {
    pub fn plan(&self) -> ExecPlan {
        ExecPlan {
            bundle: self.bundle.clone(),
            manifest: self.manifest.clone(),
            results: self.output.clone(),
            identity: self.identity.clone(),
            task: self.task,
            redo: self.redo,
            machine: self.machine.clone(),
            cluster: self.cluster.clone(),
        }
    }
}

pub fn exec(args: &ExecArgs) -> Result<()> {
    args.machine.check(true)?;
    if args.die_with_parent {
        die_with_parent()?;
    }
    let timing = gatefold_runtime::exec(&args.plan())?;
    if let Some(path) = &args.stats {
        gatefold_store::write_atomically(path, gatefold_runtime::json(&timing))?;
    }
    Ok(())
}

/// Ends this process when a scheduler's worker is killed, so that it frees the device, stops any
/// compiler and removes its temporary files.
fn die_with_parent() -> Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?;
    // The worker waits for this line before it sends the task. If it has died already, the closed
    // pipe ends the command.
    Ok(writeln!(io::stdout())?)
}

#[derive(Args)]
pub struct TasksArgs {
    /// The folder that `seal` wrote
    pub bundle: PathBuf,
    /// Leave out the tasks that have a whole result in this folder
    #[arg(long, value_name = "RESULTS")]
    pub results: Option<PathBuf>,
    /// That folder is known to be this job's, so a result that fails its checksum is damaged
    #[arg(long, requires = "results")]
    pub owned: bool,
}

pub fn tasks(args: &TasksArgs) -> Result<()> {
    let graph =
        gatefold_runtime::unfinished_tasks(&args.bundle, args.results.as_deref(), args.owned)?;
    let graph = serde_json::to_string_pretty(&graph)?;
    Ok(writeln!(io::stdout(), "{graph}")?)
}
