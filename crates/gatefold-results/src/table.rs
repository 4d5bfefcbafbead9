//! Rows that are in their final order, ready to be written in any format.

use std::io::{self, Write};

use gatefold_stock::Datum;

use crate::batches::{Batches, RowSource};
use crate::columnar::{write_arrow, write_parquet};
use crate::npy::{write_matrix, write_npy};
use crate::print::{PageWriter, Printer, TextFormat};
use crate::{Cell, Format, Heading, Results};

/// About how many cells of a stock job's own rows are formatted at a time.
const PAGE_CELLS: usize = 1 << 12;

/// A run's rows, with their headings.
pub struct Table {
    /// One for each column.
    pub headings: Vec<Heading>,
    /// Whether it is a bare matrix, whose columns' names are written only where a format needs some.
    pub is_matrix: bool,
    /// The rows, in order.
    pub rows: Rows,
    /// How many of the rows are kept.
    pub top: usize,
}

/// Where a table's rows come from.
pub enum Rows {
    /// A job's totals.
    Totals(Results),
    /// A stock job's own computation.
    Made(MadeRows),
}

/// The rows that a stock job makes itself.
type MadeRows = Box<dyn Iterator<Item = Vec<Datum>>>;

impl Table {
    /// Writes it whole.
    pub fn write(self, format: Format, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match format {
            Format::Tsv => self.print(TextFormat::Tsv, out),
            Format::Csv => self.print(TextFormat::Csv, out),
            Format::Json => self.print(TextFormat::Json, out),
            Format::Jsonl => self.print(TextFormat::Jsonl, out),
            Format::Parquet => write_parquet(self.into_batches(), out),
            Format::Arrow => write_arrow(self.into_batches(), out),
            Format::Npy => match self.rows {
                Rows::Made(rows) if self.is_matrix => {
                    write_matrix(rows.take(self.top), self.headings.len(), out)
                }
                _ => write_npy(self.into_batches(), out),
            },
        }
    }

    fn into_batches(self) -> Batches {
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
    /// The same rows, to be taken one at a time.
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
