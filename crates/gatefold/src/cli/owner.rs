//! The commands that hold the job key: `seal` and `open`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatefold_runtime::options::{Backend, InputOptions, OutputOptions, Resources, WorkerOptions};
use gatefold_runtime::{Footprint, OpenPlan, SealPlan, Workload};

use super::flags::{Parsed, possible_values};
use super::stock::Redirects;
use crate::show;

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

impl SealArgs {
    pub fn plan(&self) -> SealPlan {
        SealPlan {
            workload: Workload::new(self.input.clone(), self.worker.clone()),
            recipients: self.to.clone(),
            key: self.key.clone(),
            bundle: self.output.clone(),
            on: self.on,
            project: self.project.clone(),
            resources: self.resources.clone(),
        }
    }
}

pub fn seal(args: &SealArgs) -> Result<()> {
    args.plan().seal()
}

#[derive(Args)]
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

impl OpenArgs {
    fn plan(&self) -> OpenPlan {
        OpenPlan {
            results: self.results.clone(),
            key: self.key.clone(),
            next_round: self.next_round.clone(),
            redirects: self.redirects.options.clone(),
            resources: self.resources.clone(),
        }
    }

    pub fn footprint(&self) -> Footprint {
        let mut footprint = self.plan().footprint();
        footprint.add_output(&self.output);
        footprint.with_streams(self.output.prints())
    }
}

pub fn open(args: &OpenArgs) -> Result<()> {
    let started = Instant::now();
    let opened = args.plan().open(args.footprint(), |job| show::check(&args.output, job))?;
    let Some((outcome, stats)) = opened else { return Ok(()) };
    show::show(outcome, &stats, None, &args.output, started)
}
