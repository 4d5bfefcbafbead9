//! `run`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use gatefold_results::{Heading, sort_keys};
use gatefold_runtime::options::{
    Backend, ClusterOptions, InputOptions, MachineOptions, OutputOptions, Usage, WorkerOptions,
};
use gatefold_runtime::{Finished, RunPlan, Sealing, Workload};

use super::flags::Parsed;
use crate::show;

#[derive(Args)]
pub struct RunArgs {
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

pub fn run(args: &RunArgs) -> Result<()> {
    let (started, plan) = (Instant::now(), args.plan());
    plan.check()?;
    args.check_report()?;
    show::check(&args.output, &args.input.job.job.to_string_lossy())?;
    let check_sort = |headings: &[Heading]| {
        args.output.sort.iter().try_for_each(|list| sort_keys(list, headings).map(drop))
    };
    gatefold_runtime::run(&plan, check_sort, |Finished { outcome, stats, profile }| {
        let report = args.report.as_deref().map(|path| profile.page().map(|page| (path, page)));
        show::show(outcome, &stats, report.transpose()?, &args.output, started)
    })
}

impl RunArgs {
    pub fn plan(&self) -> RunPlan {
        let sealing = || Sealing { identity: self.identity.clone(), recipients: self.to.clone() };
        RunPlan {
            workload: Workload::new(self.input.clone(), self.worker.clone()),
            machine: self.machine.clone(),
            sealing: self.sealed.then(sealing),
            cluster: self.cluster.clone(),
            work_dir: self.work_dir.clone(),
        }
    }

    fn check_report(&self) -> Result<(), Usage> {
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
