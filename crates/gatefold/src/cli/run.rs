//! The flags of `run`.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::Args;

use super::{Given, Parsed};
use crate::options::{
    Backend, ClusterOptions, InputOptions, MachineOptions, OutputOptions, Usage, WorkerOptions,
};

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub given: Given,
    #[command(flatten)]
    pub input: Parsed<InputOptions>,
    #[command(flatten)]
    pub machine: Parsed<MachineOptions>,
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
    pub cluster: Parsed<ClusterOptions>,
    /// With --sealed: the public keys of the cluster's devices that may run the job
    #[arg(long, value_name = "PUB", num_args = 1.., requires_all = ["sealed", "cluster"], help_heading = "Cluster")]
    pub to: Vec<PathBuf>,
    /// Keep the tasks and their results in this folder, which the workers share
    #[arg(long, value_name = "DIR", requires = "cluster", help_heading = "Cluster")]
    pub work_dir: Option<PathBuf>,
    #[command(flatten)]
    pub output: Parsed<OutputOptions>,
    #[command(flatten)]
    pub worker: Parsed<WorkerOptions>,
}

impl RunArgs {
    pub fn check_report(&self) -> Result<(), Usage> {
        let Some(path) = &self.report else { return Ok(()) };
        let is_html =
            |ending: &OsStr| ["html", "htm"].iter().any(|e| ending.eq_ignore_ascii_case(e));
        let complaint = if self.machine.backend() != Backend::Sim {
            "`--report` needs `--on sim`"
        } else if !path.extension().is_none_or(is_html) {
            "`--report` writes a web page, so its file ends in .html"
        } else {
            return Ok(());
        };
        Err(Usage(complaint.to_owned()))
    }
}
