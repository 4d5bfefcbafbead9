//! `run`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use gatefold_input::{Options, Reader};
use gatefold_stock::{Datum, Feed, Host, Marks, Plot, Request, StockJob};
use serde::Serialize;
use serde_json::Value;

use crate::backend::{self, Runner, Stats};
use crate::cli::{Backend, RunArgs, Usage};
use crate::files;
use crate::job::{self, Job};
use crate::listing::{self, Cell, Listing};
use crate::results::Results;

/// How many words `wordcount` draws, unless `--top` says.
const PLOTTED_WORDS: usize = 25;

/// What a run has to show.
struct Outcome<'a> {
    listing: Listing<'a>,
    /// The column that orders the rows unless `--sort` says otherwise.
    sort_by: Option<&'a str>,
    stats: &'a Stats,
    own_stats: Vec<(&'static str, Datum)>,
    plot: Option<Plot>,
}

pub fn run(args: &RunArgs) -> Result<()> {
    let started = Instant::now();
    let stock = job::stock(&args.job)?;
    check_flags(args, stock)?;
    let mut options = args.job.options();
    options.chunk_bytes = args.split_size.min(options.chunk_bytes as u64) as usize;
    let request = Request { inputs: &args.inputs, options, args: &args.job.stock };
    let mut runner = Runner::new(args);
    let (job, sort_by) = match stock.map(|stock| (stock, &stock.host)) {
        None => (Job::from_path(&args.job)?, None),
        Some((stock, Host::Plain { sort_by, .. })) => {
            (Job::from_stock(stock, &(stock.file)(&request)?, &args.job)?, Some(*sort_by))
        }
        Some((_, Host::Driver(start))) => {
            let sheet = backend::drive(&mut runner, *start, &request)?;
            let rows = Box::new(sheet.rows.map(|row| row.into_iter().map(Cell::from).collect()));
            let listing = Listing { columns: sheet.columns, has_header: sheet.has_header, rows };
            let (stats, own_stats, plot) = (runner.stats(), sheet.stats, sheet.plot);
            return show(Outcome { listing, sort_by: None, stats, own_stats, plot }, args, started);
        }
    };

    if let Some(name) = &args.sort {
        let columns: Vec<String> = job.columns().map(|column| column.name.clone()).collect();
        listing::column_number(&columns, name)?;
    }
    if let Some(path) = &args.table {
        request.beside_inputs(path)?;
    }
    let table = job.read_table(args.table.as_deref(), &request.options)?;
    let options = Options { origins: job.compiled.job.wants_origin, ..request.options };
    let mut reader = Reader::new(&args.inputs, job.input_format(), options)?;
    let (job, progress) = (Rc::new(job), reader.progress());
    let feed = Feed { chunks: &mut reader, progress: Some(progress.clone()) };
    let results = Results::new(&job, runner.run(&job, &table, feed)?)?;
    let stats = runner.stats();
    let own_stats = vec![("input_bytes", Datum::Int(progress.input_bytes().into()))];
    let plot = args.plot.as_ref().map(|_| top_words(results.listing(), args.top)).transpose()?;
    show(Outcome { listing: results.listing(), sort_by, stats, own_stats, plot }, args, started)
}

fn check_flags(args: &RunArgs, stock: Option<&StockJob>) -> Result<(), Usage> {
    let job = args.job.job.display();
    let complaint = if args.on != Backend::Sim && (args.trace.is_some() || args.jitter.is_some()) {
        "`--trace` and `--jitter` need `--on sim`".to_owned()
    } else if args.table.is_some() && stock.is_some() {
        format!("`--table` is not an option of `{job}`")
    } else if args.plot.is_some() && !stock.is_some_and(|stock| stock.has_plot) {
        format!("`--plot` is not an option of `{job}`, which has no picture")
    } else if let Some(ending) = args.plot.as_ref().and_then(|path| path.extension())
        && !ending.eq_ignore_ascii_case("svg")
    {
        format!("`--plot` writes SVG, so its file ends in .svg, not .{}", ending.display())
    } else {
        return Ok(());
    };
    Err(Usage(complaint))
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

fn show(outcome: Outcome, args: &RunArgs, started: Instant) -> Result<()> {
    let listing = outcome.listing.arranged(args.sort.as_deref().or(outcome.sort_by), args.top)?;
    // The rows go last: a run that fails prints no result, and a closed pipe loses nothing.
    if let Some(path) = &args.plot {
        let Some(plot) = outcome.plot else { bail!("these results have nothing to draw") };
        let picture = plot.svg().context("cannot draw the plot")?;
        files::write_atomically(path, |out| out.write_all(picture.as_bytes()))?;
    }
    if let Some(path) = &args.stats {
        let own = outcome.own_stats.into_iter().map(|(name, datum)| (name, json(datum))).collect();
        let seconds = started.elapsed().as_secs_f64();
        files::write_json(path, &AllStats { own, seconds, counts: outcome.stats })?;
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
