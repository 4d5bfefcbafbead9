//! Prints rows as text, a page at a time, so that threads can format pages side by side.

use std::io::{self, Write};

use super::delimited::Delimited;
use super::heading::distinct_names;
use super::{Cell, Heading};

#[derive(Clone, Copy, PartialEq)]
pub enum TextFormat {
    Tsv,
    Csv,
    Json,
    Jsonl,
}

pub struct Printer {
    format: TextFormat,
    columns: Vec<String>,
    delimited: Delimited,
    /// The columns' names as the keys of a JSON object.
    keys: Vec<String>,
    /// Whether TSV and CSV begin with the columns' names.
    has_header: bool,
}

/// Takes a printer's pages in order.
pub struct PageWriter<'a> {
    pub printer: &'a Printer,
    out: &'a mut (dyn Write + Send),
    is_empty: bool,
}

impl Printer {
    pub fn new(format: TextFormat, headings: &[Heading], has_header: bool) -> Printer {
        let columns = headings.iter().map(|heading| heading.name.clone()).collect();
        let key = |name: String| Cell::Text(name.as_bytes()).json();
        let keys = distinct_names(headings).into_iter().map(key).collect();
        let delimiter = if format == TextFormat::Csv { b',' } else { b'\t' };
        let delimited = Delimited::new(delimiter, headings);
        Printer { format, columns, delimited, keys, has_header }
    }

    /// Prints a whole table, whose pages `fill` writes.
    pub fn print(
        &self,
        out: &mut (dyn Write + Send),
        fill: impl FnOnce(&mut PageWriter) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut output = PageWriter { printer: self, out, is_empty: true };
        match self.format {
            TextFormat::Json => write!(output.out, "[")?,
            TextFormat::Tsv | TextFormat::Csv if self.has_header => {
                output.write(&self.page([self.headings()].into_iter(), 0)?)?;
            }
            _ => {}
        }
        fill(&mut output)?;
        match self.format {
            TextFormat::Json => {
                writeln!(output.out, "{}]", if output.is_empty { "" } else { "\n" })
            }
            _ => Ok(()),
        }
    }

    /// Formats some rows, which are likely to take `room` bytes.
    #[inline]
    pub fn page<'c>(
        &self,
        mut rows: impl Iterator<Item = impl Iterator<Item = Cell<'c>>>,
        room: usize,
    ) -> io::Result<Vec<u8>> {
        let mut page = Vec::with_capacity(room);
        match self.format {
            TextFormat::Tsv | TextFormat::Csv => {
                rows.try_for_each(|row| self.delimited.write_row(row, &mut page))?;
            }
            TextFormat::Json => rows.for_each(|row| {
                page.extend(b",\n  ");
                json_object(&self.keys, row, &mut page);
            }),
            TextFormat::Jsonl => rows.for_each(|row| {
                json_object(&self.keys, row, &mut page);
                page.push(b'\n');
            }),
        }
        Ok(page)
    }

    /// What separates cells, if the format is TSV or CSV.
    pub fn delimiter(&self) -> Option<u8> {
        matches!(self.format, TextFormat::Tsv | TextFormat::Csv).then_some(self.delimited.delimiter)
    }

    fn headings(&self) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().map(|name| Cell::Text(name.as_bytes()))
    }
}

impl PageWriter<'_> {
    pub fn write(&mut self, page: &[u8]) -> io::Result<()> {
        let is_first_object = self.printer.format == TextFormat::Json && self.is_empty;
        self.is_empty &= page.is_empty();
        self.out.write_all(page.strip_prefix(b",").filter(|_| is_first_object).unwrap_or(page))
    }
}

fn json_object<'c>(keys: &[String], row: impl Iterator<Item = Cell<'c>>, page: &mut Vec<u8>) {
    page.push(b'{');
    for (number, (key, cell)) in keys.iter().zip(row).enumerate() {
        let separator = if number == 0 { "" } else { ", " };
        [separator, key, ": "].iter().for_each(|part| page.extend(part.as_bytes()));
        cell.write_json(page);
    }
    page.push(b'}');
}
