//! Prints a run's outcome, and writes its plot and its statistics.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use gatefold_stock::{Datum, JOBS, Marks, Plot, Sheet, Step};
use gatefold_tools::Outputs;
use serde::Serialize;
use serde_json::Value;

use crate::backend::Stats;
use crate::cli::{OutputArgs, Usage};
use crate::course::{Finishing, Outcome};
use crate::files;
use crate::job::Job;
use crate::listing::{self, Cell, Output, Printer};
use crate::results::Results;

/// How many words `wordcount` draws, unless `--top` says.
const PLOTTED_WORDS: usize = 25;
/// Where it has its counts.
const COUNT_COLUMN: usize = 1;
/// About how many cells of a stock job's own rows are spelt at a time.
const PAGE_CELLS: usize = 1 << 12;

/// Checks `--plot` before any work is done. `name` is a stock job's, or a job file's path.
pub fn check_plot(args: &OutputArgs, name: &str) -> Result<(), Usage> {
    let Some(path) = &args.plot else { return Ok(()) };
    if !JOBS.iter().any(|stock| stock.name == name && stock.has_plot) {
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

/// Checks `--sort`, where the columns are known before the run.
pub fn check_sort(args: &OutputArgs, job: &Job, finishing: &Finishing) -> Result<(), Usage> {
    let (Some(name), Finishing::Plain(_)) = (&args.sort, finishing) else { return Ok(()) };
    let columns: Vec<String> = job.columns().map(|column| column.name.clone()).collect();
    listing::column_number(&columns, name).map(drop)
}

/// What is shown of a run.
pub struct Table {
    pub columns: Vec<String>,
    has_header: bool,
    pub rows: Rows,
    /// A stock job's additions to `--stats`.
    pub stats: Vec<(&'static str, Datum)>,
    plot: Option<Plot>,
}

pub enum Rows {
    Totals(Results),
    Made(Box<dyn Iterator<Item = Vec<Datum>>>),
}

/// Puts the rows in order, and makes the plot if one is asked for.
pub fn arrange(outcome: Outcome, args: &OutputArgs) -> Result<Table> {
    let (top, mut sort_by) = (args.top.unwrap_or(usize::MAX), args.sort.clone());
    let (results, mut sheet) = match outcome {
        Outcome::Sheet(sheet) => (None, sheet),
        Outcome::Listed(results, mut tally) => {
            if args.plot.is_some() {
                results.for_each(|key, value| tally.take(0, key, value))?;
            }
            let Step::Done(sheet) = tally.finish(&|message| crate::tell(message))? else {
                unreachable!("a job whose totals are listed has one round")
            };
            (Some(*results), sheet)
        }
        Outcome::Rows(results, plain) => {
            sort_by = sort_by.or(plain.sort_by);
            let sheet = Sheet::without_rows(results.column_names(), plain.input_bytes);
            (Some(*results), sheet)
        }
    };
    let sort_by = sort_by.map(|name| listing::column_number(&sheet.columns, &name)).transpose()?;
    let rows = match (results, sort_by) {
        (Some(mut results), _) => {
            if args.plot.is_some() && sheet.plot.is_none() {
                results = results.sorted_by(COUNT_COLUMN)?;
                sheet.plot = Some(top_words(&results, args.top)?);
            }
            Rows::Totals(sort_by.into_iter().try_fold(results, Results::sorted_by)?)
        }
        (None, Some(column)) => {
            Rows::Made(Box::new(listing::largest(sheet.rows, column, top).into_iter()))
        }
        (None, None) => Rows::Made(sheet.rows),
    };
    let Sheet { columns, has_header, stats, plot, .. } = sheet;
    Ok(Table { columns, has_header, rows, stats, plot })
}

pub fn show(outcome: Outcome, stats: &Stats, args: &OutputArgs, started: Instant) -> Result<()> {
    let (table, top) = (arrange(outcome, args)?, args.top.unwrap_or(usize::MAX));
    let mut outputs = Outputs::default();
    // The rows go last: a run that fails prints no result, and a closed pipe loses nothing.
    if let Some(path) = &args.plot {
        let Some(plot) = table.plot else { bail!("these results have nothing to draw") };
        let picture = plot.svg().context("cannot draw the plot")?;
        outputs.write_bytes(path, picture)?;
    }
    if let Some(path) = &args.stats {
        let seconds = started.elapsed().as_secs_f64();
        outputs.write(path, files::json(&AllStats::new(table.stats, Some(seconds), stats)))?;
    }
    let printer = Printer::new(args.format, table.columns, table.has_header);
    let print =
        |out: &mut (dyn Write + Send)| printer.print(out, |output| table.rows.print(top, output));
    match &args.output {
        Some(path) => match outputs.write(path, print) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            written => Ok(outputs.publish().and(written)?),
        },
        None => {
            outputs.publish()?;
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
            print(&mut out)?;
            Ok(out.flush()?)
        }
    }
}

impl Rows {
    fn print(self, top: usize, output: &mut Output) -> io::Result<()> {
        match self {
            Rows::Totals(results) => results.print(top as u64, output),
            Rows::Made(rows) => {
                let mut rows = rows.take(top).peekable();
                while let Some(first) = rows.peek() {
                    let length = PAGE_CELLS.div_ceil(first.len().max(1));
                    let page: Vec<Vec<Datum>> = rows.by_ref().take(length).collect();
                    let cells = page.iter().map(|row| row.iter().map(Cell::from));
                    output.write(&output.printer.page(cells, 0))?;
                }
                Ok(())
            }
        }
    }
}

fn top_words(by_count: &Results, top: Option<usize>) -> Result<Plot> {
    let bar = |row: Vec<Cell>| (row[0].plain(), row[COUNT_COLUMN].number().unwrap_or_default());
    let bars = by_count.first_rows(top.unwrap_or(PLOTTED_WORDS), bar)?;
    Ok(Plot::new("The commonest words", "word", "count", Marks::Bars(bars)))
}

/// What `--stats` writes.
#[derive(Serialize)]
pub struct AllStats<'a> {
    #[serde(flatten)]
    own: BTreeMap<&'static str, Value>,
    seconds: Option<f64>,
    #[serde(flatten)]
    counts: &'a Stats,
}

impl<'a> AllStats<'a> {
    pub fn new(own: Vec<(&'static str, Datum)>, seconds: Option<f64>, counts: &'a Stats) -> Self {
        let own = own.into_iter().map(|(name, datum)| (name, json(datum))).collect();
        AllStats { own, seconds, counts }
    }
}

fn json(datum: Datum) -> Value {
    match datum {
        Datum::Empty => Value::Null,
        Datum::Int(number) => i64::try_from(number).map_or((number as f64).into(), Value::from),
        Datum::Real(number) => number.into(),
        Datum::Text(text) => text.into(),
    }
}
