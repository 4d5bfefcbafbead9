//! The flags of the commands for sealed jobs.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatefold_seal::TaskId;

use super::Parsed;
use super::flags::possible_values;
use super::stock::Redirects;
use crate::options::{
    Backend, ClusterOptions, DEFAULT_KEY_BITS, InputOptions, MachineOptions, OutputOptions,
    Resources, WorkerOptions,
};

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

#[derive(Args)]
pub struct SealArgs {
    #[command(flatten)]
    pub input: Parsed<InputOptions>,
    /// The public keys of the devices that may run it
    #[arg(long, value_name = "PUB", required = true, num_args = 1.., help_heading = None)]
    pub to: Vec<PathBuf>,
    /// The job key file to create. It is secret, and `open` needs it
    #[arg(long, value_name = "FILE", help_heading = None)]
    pub key: PathBuf,
    /// The folder to create
    #[arg(short, long, value_name = "BUNDLE", help_heading = None)]
    pub output: PathBuf,
    /// Where it must be able to run: cpu sizes no worker [default: anywhere, if the job allows]
    #[arg(long, help_heading = None)]
    #[arg(value_parser = PossibleValuesParser::new(possible_values(Backend::CHOICES)).try_map(|on| on.parse::<Backend>()))]
    pub on: Option<Backend>,
    /// Take the design from this project of `build --board`, so that its bitstream accepts the job
    #[arg(long, value_name = "DIR", conflicts_with_all = ["on", "board"], help_heading = None)]
    pub project: Option<PathBuf>,
    #[command(flatten)]
    pub resources: Parsed<Resources>,
    #[command(flatten)]
    pub worker: Parsed<WorkerOptions>,
}

#[derive(Args, Default)]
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

#[derive(Args, Default)]
pub struct OpenArgs {
    /// The folder that `exec` wrote
    pub results: PathBuf,
    /// The job key file that `seal` wrote
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// If the job needs another round, add it to this bundle
    #[arg(long, value_name = "BUNDLE")]
    pub next_round: Option<PathBuf>,
    #[command(flatten)]
    pub redirects: Parsed<Redirects>,
    #[command(flatten)]
    pub resources: Parsed<Resources>,
    #[command(flatten)]
    pub output: Parsed<OutputOptions>,
}
