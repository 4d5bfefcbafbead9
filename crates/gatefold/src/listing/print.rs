//! Prints rows as TSV, CSV or JSON, a page at a time, so that threads can spell pages side by side.

use std::io::{self, Write};

use super::Cell;
use super::delimited::{csv_rows, tsv_row};
use crate::cli::Format;

pub struct Printer {
    format: Format,
    columns: Vec<String>,
    /// Whether TSV and CSV begin with the columns' names.
    has_header: bool,
}

/// Takes a printer's pages in order.
pub struct Output<'a> {
    pub printer: &'a Printer,
    out: &'a mut (dyn Write + Send),
    is_empty: bool,
}

impl Printer {
    pub fn new(format: Format, columns: Vec<String>, has_header: bool) -> Printer {
        Printer { format, columns, has_header }
    }

    /// Prints a whole table, whose pages `fill` writes.
    pub fn print(
        &self,
        out: &mut (dyn Write + Send),
        fill: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut output = Output { printer: self, out, is_empty: true };
        match self.format {
            Format::Json => write!(output.out, "[")?,
            _ if self.has_header => output.write(&self.page([self.headings()].into_iter(), 0))?,
            _ => {}
        }
        fill(&mut output)?;
        match self.format {
            Format::Json => writeln!(output.out, "{}]", if output.is_empty { "" } else { "\n" }),
            _ => Ok(()),
        }
    }

    /// Spells some rows, which are likely to take `room` bytes.
    #[inline]
    pub fn page<'c>(
        &self,
        rows: impl Iterator<Item = impl Iterator<Item = Cell<'c>>>,
        room: usize,
    ) -> Vec<u8> {
        let mut page = Vec::with_capacity(room);
        match self.format {
            Format::Tsv => rows.for_each(|row| tsv_row(row, &mut page)),
            Format::Csv => csv_rows(rows, &mut page),
            Format::Json => {
                let names: Vec<String> = self.headings().map(|name| name.json()).collect();
                rows.for_each(|row| json_row(&names, row, &mut page));
            }
        }
        page
    }

    fn headings(&self) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().map(|name| Cell::Text(name.as_bytes()))
    }
}

impl Output<'_> {
    pub fn write(&mut self, page: &[u8]) -> io::Result<()> {
        let is_first_object = self.printer.format == Format::Json && self.is_empty;
        self.is_empty &= page.is_empty();
        self.out.write_all(page.strip_prefix(b",").filter(|_| is_first_object).unwrap_or(page))
    }
}

/// An object on a line of its own, after a comma.
fn json_row<'c>(names: &[String], row: impl Iterator<Item = Cell<'c>>, page: &mut Vec<u8>) {
    page.extend(b",\n  {");
    for (number, (name, cell)) in names.iter().zip(row).enumerate() {
        let separator = if number == 0 { "" } else { ", " };
        [separator, name, ": "].iter().for_each(|part| page.extend(part.as_bytes()));
        cell.write_json(page);
    }
    page.push(b'}');
}
