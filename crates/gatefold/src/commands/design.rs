//! `check`, `plan` and `build`.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};
use gatefold_device::{SourceFile, map};
use gatefold_eda::{ROUTED_DEVICE, Report, route, synthesise};
use gatefold_hls::{Design, Device, Family, Target};
use gatefold_ir::{Column, ColumnKind, Input, Kernel, Schema};
use gatefold_seal::Identity;
use gatefold_store::Outputs;
use serde_json::Value;

use crate::board::{self, Plans};
use crate::cli::{BuildArgs, DesignArgs, PlanArgs, PlanFormat};
use crate::job::Job;
use crate::options::Usage;
use crate::scheme::Workers;
use crate::verdicts::Verdicts;
use crate::{files, prepared};

/// Arrays have a column for each element, which would fill the screen.
const MOST_COLUMNS: usize = 24;

/// The job, sized as a run with these options would size it.
fn load(args: &DesignArgs, target: &Target) -> Result<Job> {
    let (job, origin) = Job::without_input(&args.job, Some(&Verdicts))?;
    if let Some((stock, file)) = origin
        && file.can_be_sliced
        && let Err(error) = job.design(target)
        && let Some(&gatefold_hls::Error::TableTooLarge { fits: fits @ 1.. }) = error.downcast_ref()
    {
        crate::tell(format_args!("note: the table is loaded in slices of {fits} rows"));
        return Job::from_stock(stock, &file.sliced(fits), &args.job);
    }
    Ok(job)
}

pub fn check(args: &DesignArgs) -> Result<()> {
    let target = args.target()?;
    let job = load(args, &target)?;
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
    let kernels = || [&ir.map, &ir.settle].into_iter().chain(&job.compiled.finish);
    for (number, (line, message)) in (0..).zip(job.compiled.sites()) {
        if kernels().flat_map(Kernel::sites).any(|site| site.0 == number) {
            writeln!(out, "checked   line {line}: {message}")?;
        }
    }
    match Workers::choose(&job, &target) {
        Ok(workers) => {
            let reports = workers.designs().map(|design| Report::new(design, None));
            write!(out, "{}", by_role(&workers, reports))?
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

/// The scheme, and then a text for each of its designs.
fn by_role(workers: &Workers, texts: impl Iterator<Item = impl Display>) -> String {
    let headings =
        if workers.reducer.is_some() { ["\nThe mapper\n", "\nA reducer\n"] } else { [""; 2] };
    let parts = headings.iter().zip(texts).map(|(heading, text)| format!("{heading}{text}"));
    format!("scheme    {}\n{}", workers.why, parts.collect::<String>())
}

/// The first design's report, with the scheme and any reducer's report.
fn json(workers: &Workers, reports: &[Report]) -> Result<Value> {
    let mut whole = serde_json::to_value(&reports[0])?;
    whole["scheme"] = if workers.reducer.is_some() { "separate" } else { "combined" }.into();
    whole["fits"] = reports.iter().all(|report| report.fits).into();
    if let Some(reducer) = reports.get(1) {
        whole["reducer"] = serde_json::to_value(reducer)?;
    }
    Ok(whole)
}

pub fn plan(args: &PlanArgs) -> Result<()> {
    let target = args.design.target()?;
    let workers = Workers::choose(&load(&args.design, &target)?, &target)?;
    workers.check_fit()?;
    let text = match args.format {
        PlanFormat::Text => by_role(&workers, workers.designs().map(Design::summary)),
        PlanFormat::Json => {
            let reports: Vec<_> =
                workers.designs().map(|design| Report::new(design, None)).collect();
            serde_json::to_string_pretty(&json(&workers, &reports)?)? + "\n"
        }
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

pub fn build(args: &BuildArgs) -> Result<()> {
    let target = args.design.target()?;
    let Device { name: device, family, .. } = &target.device;
    if args.route && *family != Family::Ecp5 {
        bail!(Usage(format!(
            "`--route` needs `--device {ROUTED_DEVICE}`: Gatefold cannot route {device}, whose clock must come from its vendor's tools"
        )));
    }
    let (board, identity) = (args.design.worker.board, identity(args, &target)?);
    let (job, folder) = (load_for_input(args, &target)?, &args.output);
    let workers = Workers::choose(&job, &target)?;
    let plans = board.map(|board| Plans { job: &job, workers: &workers, board, identity });
    // Who gives sizes gets that design, and a report that says whether it fits.
    if !target.has_sizes() {
        workers.check_fit()?;
    }
    let names = if workers.reducer.is_some() { ["mapper", "reducer"] } else { [""; 2] };
    // A folder with some of one design's files and some of another's would be of no use.
    let mut outputs = Outputs::generated_in(folder);
    // Synthesis and routing take minutes, so a file that is in the way must show before them.
    outputs.require_room(&folder.join("report.json"))?;
    for (design, name) in workers.designs().zip(names) {
        write_design(&job, design, &folder.join(name), args, &mut outputs)?;
        plans.iter().try_for_each(|plans| plans.write(design, &folder.join(name), &mut outputs))?;
    }
    let write = |(design, name)| write_report(&job, design, &folder.join(name), args, &mut outputs);
    let reports: Vec<Report> = workers.designs().zip(names).map(write).collect::<Result<_>>()?;
    outputs.write(&folder.join("report.json"), files::json(&json(&workers, &reports)?))?;
    outputs.publish()?;
    crate::tell(format_args!(
        "{}wrote     {}",
        by_role(&workers, reports.iter()),
        folder.display()
    ));
    plans.inspect(Plans::announce);
    Ok(())
}

/// What a sealed worker's bitstream is to hold.
fn identity(args: &BuildArgs, target: &Target) -> Result<Option<Identity>> {
    if args.design.worker.board.is_none() || !target.sealed {
        return Ok(None);
    }
    let Some(path) = &args.identity else {
        let why = "a sealed worker's bitstream holds its device's key: give `--identity FILE`";
        bail!(Usage(format!("{why}, which `gatefold provision` makes")));
    };
    Ok(Some(Identity::read(path)?))
}

/// The job as a run on the input would have it, if there is any.
fn load_for_input(args: &BuildArgs, target: &Target) -> Result<Rc<Job>> {
    let jobs = prepared::jobs_for(&args.design.job, &args.inputs, target)?;
    board::require_one(jobs.len(), &args.design.job.stock)?;
    jobs.into_iter().next().map_or_else(|| load(&args.design, target).map(Rc::new), Ok)
}

/// Writes all but the reports.
fn write_design(
    job: &Job,
    design: &Design,
    folder: &Path,
    args: &BuildArgs,
    outputs: &mut Outputs,
) -> io::Result<()> {
    let sources = job.sources(design);
    write_sources(&sources, folder, outputs)?;
    write_shell(design, sources, &folder.join("shell"), outputs)?;
    if args.bill {
        outputs.write(&folder.join("bill.json"), files::json(&design.bills()))?;
    }
    ["report.html", "report.json"].iter().try_for_each(|it| outputs.require_room(&folder.join(it)))
}

fn write_report(
    job: &Job,
    design: &Design,
    folder: &Path,
    args: &BuildArgs,
    outputs: &mut Outputs,
) -> Result<Report> {
    let sources = job.sources(design);
    let synthesis = args.synth.then(|| synthesise(&sources)).transpose()?;
    let routing = args.route.then(|| {
        crate::tell(format_args!("routing, which takes minutes unless it is cached"));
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
