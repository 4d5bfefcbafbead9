//! Prints a run's results, and writes the files that go with them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use gatefold_results::{FileType, write_side_output};
use gatefold_runtime::options::Usage;
use gatefold_runtime::{Outcome, Stats, host_time};
use gatefold_stock::{Datum, catalogue};
use gatefold_store::Outputs;
use serde::Serialize;

use crate::arrange::{Extras, arrange};
use crate::output_options::OutputOptions;

/// Checks the output options before any work is done. `name` is a stock job's, or a job file's path.
pub fn check(args: &OutputOptions, name: &str) -> Result<(), Usage> {
    if FileType::of(args.format, args.file()).is_binary() && is_terminal(args.file()) {
        let advice = "give `-o FILE`, or redirect standard output";
        return Err(Usage(format!(
            "this format is binary, and is not written to a terminal: {advice}"
        )));
    }
    let Some(path) = &args.plot else { return Ok(()) };
    if !catalogue::find(name).is_some_and(|stock| stock.has_plot) {
        return Err(Usage(format!("`--plot` is not an option of `{name}`, which has no picture")));
    }
    match path.extension().filter(|ending| !ending.eq_ignore_ascii_case("svg")) {
        Some(ending) => Err(Usage(format!(
            "`--plot` writes SVG, so its file ends in .svg, not .{}",
            ending.display()
        ))),
        None => Ok(()),
    }
}

/// Whether that file, or else standard output, is a terminal.
fn is_terminal(path: Option<&Path>) -> bool {
    let Some(path) = path else { return io::stdout().is_terminal() };
    // Opening a pipe would wait for its reader.
    path.metadata().is_ok_and(|it| it.file_type().is_char_device())
        && File::options().write(true).open(path).is_ok_and(|it| it.is_terminal())
}

/// `report` is the path and the page of `--report`.
pub fn show(
    outcome: Outcome,
    stats: &Stats,
    report: Option<(&Path, String)>,
    args: &OutputOptions,
    started: Instant,
) -> Result<()> {
    let (table, extras) = arrange(outcome, args)?;
    // The rows go last: a run that fails prints no result, and a closed pipe loses nothing.
    let mut outputs =
        draft_extras(extras, stats, report, args, started).map_err(report_broken_pipe)?;
    let file_type = FileType::of(args.format, args.file());
    let print = |out: &mut (dyn Write + Send)| {
        file_type.compressed(out, |out| table.write(file_type.format, out))
    };
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout());
    let written = match args.file() {
        Some(path) => outputs.write(path, print),
        None => {
            std::mem::take(&mut outputs).publish()?;
            print(&mut stdout).and_then(|()| stdout.flush())
        }
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
        written => Ok(outputs.publish().and(written)?),
    }
}

fn draft_extras(
    extras: Extras,
    stats: &Stats,
    report: Option<(&Path, String)>,
    args: &OutputOptions,
    started: Instant,
) -> Result<Outputs> {
    let mut outputs = Outputs::default();
    for output in extras.side_outputs {
        write_side_output(output, &mut outputs)?;
    }
    if let Some((path, page)) = report {
        outputs.write_bytes(path, page)?;
    }
    if let Some(path) = &args.plot {
        let plot = extras.plot.context("these results have nothing to draw")?;
        outputs.write_bytes(path, plot.svg().context("cannot draw the plot")?)?;
    }
    if let Some(path) = &args.stats {
        let seconds = started.elapsed().as_secs_f64();
        outputs.write(
            path,
            gatefold_runtime::json(&AllStats::new(extras.stats, Some(seconds), stats)),
        )?;
    }
    Ok(outputs)
}

/// Turns a broken pipe into an ordinary error. Only the pipe of the results may end a command quietly.
fn report_broken_pipe(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => anyhow!("{error:#}"),
        _ => error,
    }
}

/// What `--stats` writes.
#[derive(Serialize)]
pub struct AllStats<'a> {
    #[serde(flatten)]
    own: BTreeMap<&'static str, Datum>,
    seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host_seconds: Option<f64>,
    #[serde(flatten)]
    counts: &'a Stats,
}

impl<'a> AllStats<'a> {
    pub fn new(own: Vec<(&'static str, Datum)>, seconds: Option<f64>, counts: &'a Stats) -> Self {
        let own = BTreeMap::from_iter(own);
        // The library measures no time, as its process may be doing other work.
        let is_timed = seconds.is_some() && counts.drove_hardware();
        AllStats { own, seconds, host_seconds: is_timed.then(|| host_time().as_secs_f64()), counts }
    }
}
