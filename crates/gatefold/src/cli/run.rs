//! The flags of `run`, in the groups that `seal`, `exec` and `open` share with it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gatefold_device::{Answer, Mishap, SimOptions};

use super::share::size;
use super::{ClusterArgs, Given, JobArgs, ShareArgs, WorkerArgs};

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Backend {
    /// Native code
    #[default]
    Cpu,
    /// The worker's RTL, under Verilator
    Sim,
    /// The design that `load` put into this Zynq
    Board,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Tsv,
    Csv,
    Json,
    Jsonl,
    Parquet,
    Arrow,
    Npy,
}

#[derive(Args)]
pub struct InputArgs {
    #[command(flatten)]
    pub job: JobArgs,
    /// Files, folders, or - for standard input; gzip and zstd too
    #[arg(value_name = "INPUT", required = true, help_heading = None)]
    pub inputs: Vec<PathBuf>,
    /// The contents of the job's `Table` or `Map`
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub table: Option<PathBuf>,
    /// Input bytes in one task, such as 64K or 16M
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = size, help_heading = None)]
    pub split_size: u64,
}

#[derive(Args, Default)]
#[command(next_help_heading = None)]
pub struct MachineArgs {
    /// Where to run
    #[arg(long, default_value = "cpu")]
    pub on: Backend,
    #[command(flatten)]
    pub share: ShareArgs,
    /// Use the reference interpreter in place of native code
    #[arg(long)]
    pub interpret: bool,
    /// Write the simulation's waveform to this file, as VCD; never of a sealed job
    #[arg(long, value_name = "FILE", help_heading = "Simulation")]
    pub trace: Option<PathBuf>,
    /// Simulate this project of `build --board`, as its board would run it
    #[arg(long, value_name = "DIR", help_heading = "Simulation")]
    pub project: Option<PathBuf>,
    /// Add random idle cycles and back-pressure to the simulation
    #[arg(long, value_name = "SEED", help_heading = "Simulation")]
    pub jitter: Option<u64>,
    /// Make the simulated memory fail the read burst of this number, to try the driver's recovery
    #[arg(long, value_name = "BURST", help_heading = "Simulation")]
    bus_error: Vec<u64>,
}

impl MachineArgs {
    pub fn interpreter() -> MachineArgs {
        MachineArgs { interpret: true, ..MachineArgs::default() }
    }

    /// This board, or else the simulation of that project.
    pub fn built(on: Backend, project: &Path) -> MachineArgs {
        let project = (on == Backend::Sim).then(|| project.to_owned());
        MachineArgs { on, project, ..MachineArgs::default() }
    }

    pub fn sim_options(&self) -> SimOptions {
        let mishap = |&burst: &u64| Mishap::Read(burst, Answer::SlaveError);
        let mishaps = self.bus_error.iter().map(mishap).collect();
        SimOptions { trace: self.trace.clone(), jitter_seed: self.jitter, mishaps }
    }

    pub fn check(&self, sealed: bool) -> Result<(), super::Usage> {
        Err(super::Usage(
            if sealed && self.trace.is_some() {
                "`--trace` is refused for a sealed job, as a waveform would hold its keys and data"
            } else if self.on != Backend::Sim && (self.trace.is_some() || self.jitter.is_some()) {
                "`--trace` and `--jitter` need `--on sim`"
            } else if self.on != Backend::Sim && !self.bus_error.is_empty() {
                "`--bus-error` needs `--on sim`"
            } else {
                return Ok(());
            }
            .to_owned(),
        ))
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the results to this file, whose ending picks the format and any compression
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format of the results [default: as the ending of -o says, or else tsv]
    #[arg(long)]
    pub format: Option<Format>,
    /// Keep only the first rows
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Order the rows by these columns, each largest first unless it ends in :asc
    #[arg(long, value_name = "A,B:asc")]
    pub sort: Option<String>,
    /// Draw a stock job's results
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// Write counts and times to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
}

impl OutputArgs {
    pub fn prints(&self) -> bool {
        self.file().is_none()
    }

    /// Where the results go, unless it is standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub given: Given,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
    /// Seal, exec and open in one go
    #[arg(long, help_heading = None)]
    pub sealed: bool,
    /// The device's private key for --sealed [default: a new one]
    #[arg(long, value_name = "FILE", requires = "sealed", help_heading = None)]
    pub identity: Option<PathBuf>,
    /// Write a page about the worker, with this run's stalls and its bottleneck
    #[arg(long, value_name = "FILE.html", conflicts_with = "cluster", help_heading = "Simulation")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// With --sealed: the public keys of the cluster's devices that may run the job
    #[arg(long, value_name = "PUB", num_args = 1.., requires_all = ["sealed", "cluster"], help_heading = "Cluster")]
    pub to: Vec<PathBuf>,
    /// Keep the tasks and their results in this folder, which the workers share
    #[arg(long, value_name = "DIR", requires = "cluster", help_heading = "Cluster")]
    pub work_dir: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub worker: WorkerArgs,
}

impl RunArgs {
    pub fn check_report(&self) -> Result<(), super::Usage> {
        let Some(path) = &self.report else { return Ok(()) };
        let is_html =
            |ending: &OsStr| ["html", "htm"].iter().any(|e| ending.eq_ignore_ascii_case(e));
        let complaint = if self.machine.on != Backend::Sim {
            "`--report` needs `--on sim`"
        } else if !path.extension().is_none_or(is_html) {
            "`--report` writes a web page, so its file ends in .html"
        } else {
            return Ok(());
        };
        Err(super::Usage(complaint.to_owned()))
    }
}
