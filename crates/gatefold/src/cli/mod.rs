//! The commands and their flags.

mod board;
mod cluster;
mod flags;
mod groups;
mod run;
mod sealed;
mod stock;

use std::path::PathBuf;

pub use board::LoadArgs;
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
pub use cluster::Given;
pub use flags::Parsed;
use gatefold_hls::Target;
pub use run::RunArgs;
pub use sealed::{ExecArgs, OpenArgs, ProvisionArgs, SealArgs, TasksArgs};

use crate::options::{JobOptions, WorkerOptions};

/// MapReduce jobs in plain Rust, run as native code or as streaming FPGA workers.
#[derive(Parser)]
#[command(name = "gatefold", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a job and print its results
    Run(Box<RunArgs>),
    /// List the stock jobs
    Jobs,
    /// Start a job file
    New {
        /// The file to create
        #[arg(value_name = "FILE.rs")]
        file: PathBuf,
    },
    /// Check a job and show its pipeline
    Check(Box<DesignArgs>),
    /// Show how a job's worker would be sized for a device, and why
    Plan(Box<PlanArgs>),
    /// Write a job's worker as SystemVerilog, with a report
    Build(Box<BuildArgs>),
    /// Put a project's bitstream into this Zynq board, and test it against the interpreter
    Load(LoadArgs),
    /// Make a device's identity
    Provision(ProvisionArgs),
    /// Owner: seal a job and its input into a bundle that only the named devices can run
    Seal(Box<SealArgs>),
    /// Host: run a bundle's unfinished tasks
    Exec(Box<ExecArgs>),
    /// Owner: verify a bundle's results, and print them
    Open(OpenArgs),
    /// Print a bundle's task graph as JSON
    Tasks(TasksArgs),
    /// Print the fingerprint of an identity
    Fingerprint {
        /// Its private or its public key
        key: PathBuf,
    },
    /// Say which outside tools were found, and how to get the others
    Doctor,
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell that is to read it
        shell: Shell,
    },
    /// Print a manual page, or write them all
    Man(ManArgs),
}

impl Command {
    /// Whether it may come to hold a job's key or a device's.
    pub fn may_hold_keys(&self) -> bool {
        use Command::*;
        match self {
            Run(args) => args.sealed,
            Build(args) => args.identity.is_some(),
            Load(_) | Provision(_) | Seal(_) | Exec(_) | Open(_) | Fingerprint { .. } => true,
            Jobs | New { .. } | Check(_) | Plan(_) | Tasks(_) | Doctor => false,
            Completions { .. } | Man(_) => false,
        }
    }
}

#[derive(Args)]
pub struct ManArgs {
    /// The command whose page to print [default: the overview]
    pub command: Option<String>,
    /// Write every page into this folder, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR", conflicts_with = "command")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct DesignArgs {
    #[command(flatten)]
    pub job: Parsed<JobOptions>,
    /// Include the root and the ciphers
    #[arg(long, help_heading = "Worker")]
    sealed: bool,
    #[command(flatten)]
    pub worker: Parsed<WorkerOptions>,
}

impl DesignArgs {
    pub fn target(&self) -> anyhow::Result<Target> {
        self.worker.target(self.sealed)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlanFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct PlanArgs {
    /// A few lines of text, or the object that `build` writes as report.json
    #[arg(long, default_value = "text")]
    pub format: PlanFormat,
    #[command(flatten)]
    pub design: DesignArgs,
}

#[derive(Args)]
pub struct BuildArgs {
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Measure the area with Yosys
    #[arg(long)]
    pub synth: bool,
    /// Measure the clock by placing and routing with nextpnr; needs `--device ecp5-85k`
    #[arg(long)]
    pub route: bool,
    /// Also write bill.json, which scripts/fit-costs reads
    #[arg(long, hide = true)]
    pub bill: bool,
    /// The device's private key, which a sealed worker's bitstream holds
    #[arg(long, value_name = "FILE", requires_all = ["board", "sealed"])]
    pub identity: Option<PathBuf>,
    #[command(flatten)]
    pub design: DesignArgs,
    /// Input like a run's, for a stock job whose hardware depends on it
    #[arg(value_name = "INPUT", help_heading = None)]
    pub inputs: Vec<PathBuf>,
}
