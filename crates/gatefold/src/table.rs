//! A run's outcome as a table: its rows in the order asked for, ready to be written in any format.

use std::io::{self, Write};

use anyhow::Result;
use gatefold_cpu::SortKey;
use gatefold_stock::{Datum, Plot, Ranking, Sheet, SideOutput, Step};

use crate::events;
use crate::listing::{self, Batches, Cell, Heading, PageWriter, Printer, RowSource, TextFormat};
use crate::options::{Format, OutputOptions};
use crate::prepared::Outcome;
use crate::results::Results;

/// Where a [`Ranking`] has its counts.
const COUNT_COLUMN: usize = 1;
/// About how many cells of a stock job's own rows are spelt at a time.
const PAGE_CELLS: usize = 1 << 12;

pub struct Table {
    pub headings: Vec<Heading>,
    /// Whether it is a bare matrix, whose columns' names are written only where a format needs some.
    pub is_matrix: bool,
    pub rows: Rows,
    /// How many of the rows are kept.
    pub top: usize,
}

pub enum Rows {
    Totals(Results),
    Made(MadeRows),
}

/// The rows that a stock job makes itself.
type MadeRows = Box<dyn Iterator<Item = Vec<Datum>>>;

/// What a run gives besides its table.
pub struct Extras {
    /// A stock job's additions to `--stats`.
    pub stats: Vec<(&'static str, Datum)>,
    pub plot: Option<Plot>,
    pub side_outputs: Vec<SideOutput>,
}

/// Puts the rows in order, and makes the plot if one is asked for.
pub fn arrange(outcome: Outcome, args: &OutputOptions) -> Result<(Table, Extras)> {
    let (top, mut sort_by) = (args.top.unwrap_or(usize::MAX), args.sort.clone());
    let mut ranking = None;
    let (results, sheet) = match outcome {
        Outcome::Sheet(sheet) => (None, sheet),
        Outcome::Listed(results, mut tally) => {
            if args.plot.is_some() {
                results.for_each(|key, value| tally.take(0, key, value))?;
            }
            let Step::Done(sheet) = tally.finish(&events::notify)? else {
                unreachable!("a job whose totals are listed has one round")
            };
            (Some(*results), sheet)
        }
        Outcome::Rows(results, plain) => {
            ranking = plain.ranking;
            sort_by = sort_by.or(ranking.map(|ranking| ranking.count.to_owned()));
            let sheet = Sheet::without_rows(results.column_names(), plain.input_bytes);
            (Some(*results), sheet)
        }
    };
    let heading = |(number, name): (usize, &String)| match &results {
        Some(results) => Heading { name: name.clone(), ..results.heading(number) },
        None => Heading::of_data(name.clone(), sheet.kind(number)),
    };
    let headings = Vec::from_iter(sheet.columns.iter().enumerate().map(heading));
    let keys = sort_by.map(|list| listing::sort_keys(&list, &headings)).transpose()?;
    let Sheet { has_header, rows, stats, mut plot, side_outputs, .. } = sheet;
    let rows = match (results, keys) {
        (Some(mut results), keys) => {
            if let Some(ranking) = ranking.filter(|_| args.plot.is_some()) {
                results =
                    results.sorted_by(&[SortKey { column: COUNT_COLUMN, descending: true }])?;
                plot = Some(plot_ranking(ranking, &results, args.top)?);
            }
            Rows::Totals(keys.as_deref().into_iter().try_fold(results, Results::sorted_by)?)
        }
        (None, Some(keys)) => {
            Rows::Made(Box::new(listing::first_in_order(rows, &keys, top).into_iter()))
        }
        (None, None) => Rows::Made(rows),
    };
    Ok((
        Table { headings, is_matrix: !has_header, rows, top },
        Extras { stats, plot, side_outputs },
    ))
}

fn plot_ranking(ranking: Ranking, by_count: &Results, top: Option<usize>) -> Result<Plot> {
    let bar = |row: Vec<Cell>| (row[0].plain(), row[COUNT_COLUMN].number().unwrap_or_default());
    let bars = by_count.first_rows(top.unwrap_or(ranking.plotted_rows), bar)?;
    Ok((ranking.plot)(bars))
}

impl Table {
    pub fn write(self, format: Format, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let is_matrix = self.is_matrix;
        match format {
            Format::Tsv => self.print(TextFormat::Tsv, out),
            Format::Csv => self.print(TextFormat::Csv, out),
            Format::Json => self.print(TextFormat::Json, out),
            Format::Jsonl => self.print(TextFormat::Jsonl, out),
            Format::Parquet => listing::write_parquet(self.into_batches(), out),
            Format::Arrow => listing::write_arrow(self.into_batches(), out),
            Format::Npy => listing::write_npy(self.into_batches(), is_matrix, out),
        }
    }

    pub fn into_batches(self) -> Batches {
        Batches::new(&self.headings, self.rows.into_source(), self.top)
    }

    fn print(self, format: TextFormat, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let printer = Printer::new(format, &self.headings, !self.is_matrix);
        printer.print(out, |output| match self.rows {
            Rows::Totals(results) => results.print(self.top as u64, output),
            Rows::Made(rows) => print_made(rows.take(self.top), output),
        })
    }
}

impl Rows {
    pub fn into_source(self) -> Box<dyn RowSource> {
        match self {
            Rows::Totals(results) => Box::new(results.into_row_source()),
            Rows::Made(rows) => Box::new(rows),
        }
    }
}

fn print_made(rows: impl Iterator<Item = Vec<Datum>>, output: &mut PageWriter) -> io::Result<()> {
    let mut rows = rows.peekable();
    while let Some(first) = rows.peek() {
        let length = PAGE_CELLS.div_ceil(first.len().max(1));
        let page: Vec<Vec<Datum>> = rows.by_ref().take(length).collect();
        let cells = page.iter().map(|row| row.iter().map(Cell::from));
        output.write(&output.printer.page(cells, 0)?)?;
    }
    Ok(())
}

impl RowSource for MadeRows {
    fn next_row(&mut self, each: &mut dyn FnMut(Cell)) -> io::Result<bool> {
        Ok(self.next().map(|row| row.iter().map(Cell::from).for_each(each)).is_some())
    }
}
