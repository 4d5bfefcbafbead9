//! Sizes a job's workers, and writes them as SystemVerilog with their reports.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use gatefold_device::{SourceFile, map};
use gatefold_eda::{Board, ROUTED_DEVICE, Report, route, synthesise};
use gatefold_hls::{Design, Device, Family, Target};
use gatefold_seal::Identity;
use gatefold_store::Outputs;
use serde_json::Value;

use crate::board::{self, ProjectWriter};
use crate::events;
use crate::job::Job;
use crate::options::{JobOptions, Usage};
use crate::scheme::Workers;
use crate::verdicts::Verdicts;
use crate::{files, prepared};

/// The job, sized as a run with these options would size it.
pub fn sized_job(options: &JobOptions, target: &Target) -> Result<Job> {
    let (job, origin) = Job::without_input(options, Some(&Verdicts))?;
    if let Some((stock, file)) = origin
        && file.can_be_sliced
        && let Err(error) = job.design(target)
        && let Some(&gatefold_hls::Error::TableTooLarge { fits: fits @ 1.. }) = error.downcast_ref()
    {
        events::note(format_args!("the table is loaded in slices of {fits} rows"));
        return Job::from_stock(stock, &file.sliced(fits), options);
    }
    Ok(job)
}

/// The scheme, and then a text for each of its designs.
pub fn describe_workers(workers: &Workers, texts: impl Iterator<Item = impl Display>) -> String {
    let headings =
        if workers.reducer.is_some() { ["\nThe mapper\n", "\nA reducer\n"] } else { [""; 2] };
    let parts = headings.iter().zip(texts).map(|(heading, text)| format!("{heading}{text}"));
    format!("scheme    {}\n{}", workers.why, parts.collect::<String>())
}

/// The first design's report, with the scheme and any reducer's report.
pub fn report_json(workers: &Workers, reports: &[Report]) -> Result<Value> {
    let mut whole = serde_json::to_value(&reports[0])?;
    whole["scheme"] = if workers.reducer.is_some() { "separate" } else { "combined" }.into();
    whole["fits"] = reports.iter().all(|report| report.fits).into();
    if let Some(reducer) = reports.get(1) {
        whole["reducer"] = serde_json::to_value(reducer)?;
    }
    Ok(whole)
}

/// A worker to write as SystemVerilog.
pub struct BuildPlan {
    /// The job.
    pub job: JobOptions,
    /// Input like a run's, for a stock job whose hardware depends on it.
    pub inputs: Vec<PathBuf>,
    /// The chip and the sizes.
    pub target: Target,
    /// The board to write a project for.
    pub board: Option<Board>,
    /// The private key that a sealed worker's bitstream holds.
    pub identity: Option<PathBuf>,
    /// The folder to write to.
    pub folder: PathBuf,
    /// Whether to measure the area with Yosys.
    pub synth: bool,
    /// Whether to measure the clock with nextpnr.
    pub route: bool,
    /// Whether to write bill.json too.
    pub bill: bool,
}

/// Writes the worker's sources and reports, and any board's project.
pub fn build(plan: &BuildPlan) -> Result<()> {
    let target = plan.target.clone();
    let Device { name: device, family, .. } = &target.device;
    if plan.route && *family != Family::Ecp5 {
        bail!(Usage(format!(
            "`--route` needs `--device {ROUTED_DEVICE}`: Gatefold cannot route {device}, whose clock must come from its vendor's tools"
        )));
    }
    let (board, identity) = (plan.board, identity(plan, &target)?);
    let (job, folder) = (load_for_input(plan, &target)?, &plan.folder);
    let workers = Workers::choose(&job, &target)?;
    let writer = board.map(|board| ProjectWriter { job: &job, workers: &workers, board, identity });
    // If the user gave sizes, the design is written even if it does not fit, and its report says so.
    if !target.has_sizes() {
        workers.check_fit()?;
    }
    let names = if workers.reducer.is_some() { ["mapper", "reducer"] } else { [""; 2] };
    // A folder with some of one design's files and some of another's would be of no use.
    let mut outputs = Outputs::generated_in(folder);
    // Synthesis and routing take minutes, so a file that is in the way must show before them.
    outputs.require_room(&folder.join("report.json"))?;
    for (design, name) in workers.designs().zip(names) {
        write_design(&job, design, &folder.join(name), plan, &mut outputs)?;
        writer
            .iter()
            .try_for_each(|writer| writer.write(design, &folder.join(name), &mut outputs))?;
    }
    let write = |(design, name)| write_report(&job, design, &folder.join(name), plan, &mut outputs);
    let reports: Vec<Report> = workers.designs().zip(names).map(write).collect::<Result<_>>()?;
    outputs.write(&folder.join("report.json"), files::json(&report_json(&workers, &reports)?))?;
    outputs.publish()?;
    events::status(format_args!(
        "{}wrote     {}",
        describe_workers(&workers, reports.iter()),
        folder.display()
    ));
    writer.inspect(ProjectWriter::announce);
    Ok(())
}

/// What a sealed worker's bitstream is to hold.
fn identity(plan: &BuildPlan, target: &Target) -> Result<Option<Identity>> {
    if plan.board.is_none() || !target.sealed {
        return Ok(None);
    }
    let Some(path) = &plan.identity else {
        let why = "a sealed worker's bitstream holds its device's key: give `--identity FILE`";
        bail!(Usage(format!("{why}, which `gatefold provision` makes")));
    };
    Ok(Some(Identity::read(path)?))
}

/// The job as a run on the input would have it, if there is any.
fn load_for_input(plan: &BuildPlan, target: &Target) -> Result<Rc<Job>> {
    let jobs = prepared::jobs_for(&plan.job, &plan.inputs, target)?;
    board::require_one_design(jobs.len(), &plan.job.stock)?;
    jobs.into_iter().next().map_or_else(|| sized_job(&plan.job, target).map(Rc::new), Ok)
}

/// Writes all but the reports.
fn write_design(
    job: &Job,
    design: &Design,
    folder: &Path,
    plan: &BuildPlan,
    outputs: &mut Outputs,
) -> io::Result<()> {
    let sources = job.sources(design);
    write_sources(&sources, folder, outputs)?;
    write_shell(design, sources, &folder.join("shell"), outputs)?;
    if plan.bill {
        outputs.write(&folder.join("bill.json"), files::json(&design.bills()))?;
    }
    ["report.html", "report.json"].iter().try_for_each(|it| outputs.require_room(&folder.join(it)))
}

fn write_report(
    job: &Job,
    design: &Design,
    folder: &Path,
    plan: &BuildPlan,
    outputs: &mut Outputs,
) -> Result<Report> {
    let sources = job.sources(design);
    let synthesis = plan.synth.then(|| synthesise(&sources)).transpose()?;
    let routing = plan.route.then(|| {
        events::status(format_args!("routing, which takes minutes unless it is cached"));
        route(design, &sources)
    });
    let report = Report::routed(design, synthesis, routing.transpose()?);
    outputs.write_bytes(&folder.join("report.html"), report.html(design, None))?;
    outputs.write(&folder.join("report.json"), files::json(&report))?;
    Ok(report)
}

/// Writes what `gatefold_board` needs besides the worker's own files, and its register map.
fn write_shell(
    design: &Design,
    worker: Vec<SourceFile>,
    folder: &Path,
    outputs: &mut Outputs,
) -> io::Result<()> {
    let written = worker.len();
    write_sources(&design.board_sources(worker)[written..], folder, outputs)?;
    outputs.write(&folder.join("registers.json"), files::json(&map::REGISTERS))
}

fn write_sources(sources: &[SourceFile], folder: &Path, outputs: &mut Outputs) -> io::Result<()> {
    outputs.create_folder(folder)?;
    sources.iter().try_for_each(|file| outputs.write_bytes(&folder.join(&file.name), &file.text))
}
