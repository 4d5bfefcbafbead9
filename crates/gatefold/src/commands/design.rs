//! `check`, `plan` and `build`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use gatefold_hls::{Report, synthesise};
use gatefold_ir::{Column, ColumnKind, Input, Kernel, Schema};
use gatefold_stock::Request;

use crate::cli::{BuildArgs, DesignArgs, PlanArgs, PlanFormat};
use crate::files;
use crate::job::{self, Job};

/// Arrays have a column for each element, which would fill the screen.
const MOST_COLUMNS: usize = 24;

/// The job, sized as a run with these options would size it.
fn load(args: &DesignArgs) -> Result<Job> {
    let Some(stock) = job::stock(&args.job)? else {
        return Job::from_path(&args.job);
    };
    let request = Request { inputs: &[], options: args.job.options(), args: &args.job.stock };
    let file = (stock.file)(&request)?;
    let job = Job::from_stock(stock, &file, &args.job)?;
    if file.can_be_sliced()
        && let Err(error) = job.worker(&args.target()?)
        && let Some(&gatefold_hls::Error::TableTooLarge { fits: fits @ 1.. }) = error.downcast_ref()
    {
        crate::tell(format_args!("note: the table is loaded in slices of {fits} rows"));
        return Job::from_stock(stock, &file.sliced(fits), &args.job);
    }
    Ok(job)
}

pub fn check(args: &DesignArgs) -> Result<()> {
    let job = load(args)?;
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
    let ir = &job.compiled.job;
    let kernels = || [&ir.map, &ir.settle].into_iter().chain(&job.compiled.finish);
    for (number, (line, message)) in (0..).zip(job.compiled.sites()) {
        if kernels().flat_map(Kernel::sites).any(|site| site.0 == number) {
            writeln!(out, "checked   line {line}: {message}")?;
        }
    }
    match job.worker(&args.target()?) {
        Ok((design, _)) => write!(out, "{}", Report::new(&design, None))?,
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
    let design = load(&args.design)?.design(&args.design.target()?)?;
    design.check_fit()?;
    let text = match args.format {
        PlanFormat::Text => design.summary(),
        PlanFormat::Json => serde_json::to_string_pretty(&Report::new(&design, None))? + "\n",
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

pub fn build(args: &BuildArgs) -> Result<()> {
    let target = args.design.target()?;
    let (design, sources) = load(&args.design)?.worker(&target)?;
    // Who gives sizes gets that design, and a report that says whether it fits.
    if !target.has_sizes() {
        design.check_fit()?;
    }
    let report = Report::new(&design, args.synth.then(|| synthesise(&sources)).transpose()?);
    let folder = &args.output;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let page = report.html(&design, None);
    let texts = sources.iter().map(|source| (source.name.as_str(), &source.text));
    for (name, text) in texts.chain([("report.html", &page)]) {
        files::write_atomically(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
    }
    files::write_json(&folder.join("report.json"), &report)?;
    crate::tell(format_args!("{report}wrote     {}", folder.display()));
    Ok(())
}
