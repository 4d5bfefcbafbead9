//! `check` and `build`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use gatefold_hls::{Report, synthesise};
use gatefold_ir::{Column, ColumnKind};

use crate::cli::{BuildArgs, DesignArgs};
use crate::files;
use crate::job::Job;

pub fn check(args: &DesignArgs) -> Result<()> {
    let job = Job::load(&args.job)?;
    let (schema, mut out) = (&job.compiled.schema, io::stdout().lock());
    writeln!(out, "job       {}", job.name)?;
    for (role, columns) in [("row", &schema.row), ("key", &schema.key), ("value", &schema.value)] {
        if !columns.is_empty() {
            writeln!(
                out,
                "{role:10}{}",
                columns.iter().map(describe).collect::<Vec<_>>().join(", ")
            )?;
        }
    }
    let ir = &job.compiled.job;
    for (number, (line, message)) in (0..).zip(job.compiled.sites()) {
        if ir.map.sites().chain(ir.settle.sites()).any(|site| site.0 == number) {
            writeln!(out, "checked   line {line}: {message}")?;
        }
    }
    match job.worker(&args.worker.target()) {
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
        ColumnKind::Word => "Word".to_owned(),
    };
    format!(
        "{}: {}",
        column.name,
        if column.present.is_some() { format!("Option<{ty}>") } else { ty }
    )
}

pub fn build(args: &BuildArgs) -> Result<()> {
    let (design, sources) = Job::load(&args.design.job)?.worker(&args.design.worker.target())?;
    let report = Report::new(&design, args.synth.then(|| synthesise(&sources)).transpose()?);
    let folder = &args.output;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let page = report.html();
    let texts = sources.iter().map(|source| (source.name.as_str(), &source.text));
    for (name, text) in texts.chain([("report.html", &page)]) {
        files::write_atomically(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
    }
    files::write_json(&folder.join("report.json"), &report)?;
    crate::tell(format_args!("{report}wrote     {}", folder.display()));
    Ok(())
}
