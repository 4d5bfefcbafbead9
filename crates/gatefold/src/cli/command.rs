//! The list of commands.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use super::design::{BuildArgs, DesignArgs, PlanArgs};
use super::host::{ExecArgs, ProvisionArgs, TasksArgs};
use super::load::LoadArgs;
use super::owner::{OpenArgs, SealArgs};
use super::run::RunArgs;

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
