//! Prints a run's outcome, and writes its plot and its statistics.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use gatefold_stock::{Datum, JOBS, Marks, Plot};
use serde::Serialize;
use serde_json::Value;

use crate::backend::Stats;
use crate::cli::{OutputArgs, Usage};
use crate::course::{Finishing, Outcome};
use crate::files;
use crate::job::Job;
use crate::listing::{self, Cell, Listing};

/// How many words `wordcount` draws, unless `--top` says.
const PLOTTED_WORDS: usize = 25;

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

pub fn show(outcome: Outcome, stats: &Stats, args: &OutputArgs, started: Instant) -> Result<()> {
    let (held, mut sort_by) = (&mut None, args.sort.clone());
    let (listing, own_stats, plot) = match outcome {
        Outcome::Sheet(sheet) => {
            let rows = Box::new(sheet.rows.map(|row| row.into_iter().map(Cell::from).collect()));
            let listing = Listing { columns: sheet.columns, has_header: sheet.has_header, rows };
            (listing, sheet.stats, sheet.plot)
        }
        Outcome::Rows(results, plain) => {
            let results = held.insert(results);
            let plot = args.plot.as_ref().map(|_| top_words(results.listing(), args.top));
            let input_bytes = ("input_bytes", Datum::Int(plain.input_bytes.into()));
            sort_by = sort_by.or(plain.sort_by);
            (results.listing(), vec![input_bytes], plot.transpose()?)
        }
    };
    let listing = listing.arranged(sort_by.as_deref(), args.top)?;
    // The rows go last: a run that fails prints no result, and a closed pipe loses nothing.
    if let Some(path) = &args.plot {
        let Some(plot) = plot else { bail!("these results have nothing to draw") };
        let picture = plot.svg().context("cannot draw the plot")?;
        files::write_atomically(path, |out| out.write_all(picture.as_bytes()))?;
    }
    if let Some(path) = &args.stats {
        let own = own_stats.into_iter().map(|(name, datum)| (name, json(datum))).collect();
        let seconds = started.elapsed().as_secs_f64();
        files::write_json(path, &AllStats { own, seconds, counts: stats })?;
    }
    match &args.output {
        Some(path) => files::write_atomically(path, |out| listing.print(args.format, out)),
        None => {
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            listing.print(args.format, &mut out)?;
            Ok(out.flush()?)
        }
    }
}

fn top_words(listing: Listing, top: Option<usize>) -> Result<Plot> {
    let rows = listing.arranged(Some("count"), top.or(Some(PLOTTED_WORDS)))?.rows;
    let bars = rows.filter_map(|row| Some((row.first()?.tsv(), row.get(1)?.number()?)));
    Ok(Plot::new("The commonest words", "word", "count", Marks::Bars(bars.collect())))
}

/// What `--stats` writes.
#[derive(Serialize)]
struct AllStats<'a> {
    #[serde(flatten)]
    own: BTreeMap<&'static str, Value>,
    seconds: f64,
    #[serde(flatten)]
    counts: &'a Stats,
}

fn json(datum: Datum) -> Value {
    match datum {
        Datum::Empty => Value::Null,
        Datum::Int(number) => i64::try_from(number).map_or((number as f64).into(), Value::from),
        Datum::Real(number) => number.into(),
        Datum::Text(text) => text.into(),
    }
}
