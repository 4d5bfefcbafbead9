//! `check`, `plan` and `build`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use gatefold_eda::Report;
use gatefold_hls::{Design, Target};
use gatefold_ir::{Column, ColumnKind, Input, Kernel, Schema};
use gatefold_runtime::options::{JobOptions, WorkerOptions};
use gatefold_runtime::{BuildPlan, Workers, describe_workers, report_json, sized_job};

use super::flags::Parsed;

/// Arrays have a column for each element, which would fill the screen.
const MOST_COLUMNS: usize = 24;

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
    pub fn target(&self) -> Result<Target> {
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

pub fn check(args: &DesignArgs) -> Result<()> {
    let target = args.target()?;
    let job = sized_job(&args.job, &target)?;
    let (schema, mut out) = (&job.compiled.schema, io::stdout().lock());
    writeln!(out, "job       {}", job.name)?;
    let row = if let Input::Table(columns) = &schema.input { &columns[..] } else { &[] };
    let Schema { table, key, value, .. } = schema;
    for (role, columns) in [("row", row), ("table", table), ("key", key), ("value", value)] {
        if !columns.is_empty() {
            let mut shown: Vec<String> = columns.iter().take(MOST_COLUMNS).map(describe).collect();
            if columns.len() > MOST_COLUMNS {
                shown.push(format!("and {} more", columns.len() - MOST_COLUMNS));
            }
            writeln!(out, "{role:10}{}", shown.join(", "))?;
        }
    }
    if let Some(verdict) = job.compiled.verdict {
        writeln!(out, "laws      {verdict}")?;
    }
    let ir = &job.compiled.job;
    let kernels = || [&ir.map, &ir.finalize].into_iter().chain(&job.compiled.finish);
    for (number, (line, message)) in (0..).zip(job.compiled.sites()) {
        if kernels().flat_map(Kernel::sites).any(|site| site.0 == number) {
            writeln!(out, "checked   line {line}: {message}")?;
        }
    }
    match Workers::choose(&job, &target) {
        Ok(workers) => {
            let reports = workers.designs().map(|design| Report::new(design, None));
            write!(out, "{}", describe_workers(&workers, reports))?
        }
        // Such a job is still good for the CPU.
        Err(error) if error.is::<gatefold_hls::Error>() => {
            writeln!(out, "worker    none: {error}")?
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn describe(column: &Column) -> String {
    let ty = match column.kind {
        ColumnKind::Int(ty) => ty.to_string(),
        ColumnKind::Bool => "bool".to_owned(),
        ColumnKind::Text(bytes) => format!("Text<{bytes}>"),
        ColumnKind::Decimal(places) => format!("Decimal<{places}>"),
        ColumnKind::Timestamp => "Timestamp".to_owned(),
        ColumnKind::Word => "Word".to_owned(),
        ColumnKind::Kmer(bases) => format!("Kmer<{bases}>"),
    };
    format!(
        "{}: {}",
        column.name,
        if column.present.is_some() { format!("Option<{ty}>") } else { ty }
    )
}

pub fn plan(args: &PlanArgs) -> Result<()> {
    let target = args.design.target()?;
    let workers = Workers::choose(&sized_job(&args.design.job, &target)?, &target)?;
    workers.check_fit()?;
    let text = match args.format {
        PlanFormat::Text => describe_workers(&workers, workers.designs().map(Design::summary)),
        PlanFormat::Json => {
            let reports: Vec<_> =
                workers.designs().map(|design| Report::new(design, None)).collect();
            serde_json::to_string_pretty(&report_json(&workers, &reports)?)? + "\n"
        }
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

pub fn build(args: &BuildArgs) -> Result<()> {
    gatefold_runtime::build(&BuildPlan {
        job: args.design.job.clone(),
        inputs: args.inputs.clone(),
        target: args.design.target()?,
        board: args.design.worker.board,
        identity: args.identity.clone(),
        folder: args.output.clone(),
        synth: args.synth,
        route: args.route,
        bill: args.bill,
    })
}
