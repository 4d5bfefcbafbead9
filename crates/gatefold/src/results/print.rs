//! Prints results as TSV, CSV or JSON. In each, text from users' files stays text.

use std::io::{self, Write};

use super::{Cell, Results};
use crate::cli::Format;

/// A spreadsheet takes a CSV cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

impl Cell<'_> {
    /// The cell, with `escape` applied if it is text.
    fn show(&self, escape: impl FnOnce(&str) -> String) -> String {
        match self {
            Cell::Empty => String::new(),
            Cell::Bool(truth) => truth.to_string(),
            Cell::Signed(number) => number.to_string(),
            Cell::Unsigned(number) => number.to_string(),
            // A job can cut text inside a character.
            Cell::Text(bytes) => escape(&String::from_utf8_lossy(bytes)),
        }
    }

    fn tsv(&self) -> String {
        self.show(|text| {
            let mut escaped = String::with_capacity(text.len());
            for character in text.chars() {
                match character {
                    '\\' | '\t' | '\n' | '\r' => escaped.extend(character.escape_default()),
                    _ => escaped.push(character),
                }
            }
            escaped
        })
    }

    fn csv(&self) -> String {
        self.show(|text| {
            if text.starts_with(FORMULA_STARTS) { format!("'{text}") } else { text.to_owned() }
        })
    }

    pub(super) fn json(&self) -> String {
        match self {
            Cell::Empty => "null".to_owned(),
            _ => self.show(|text| serde_json::Value::from(text).to_string()),
        }
    }
}

impl Results<'_> {
    pub fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let headings: Vec<&str> = self.job.columns().map(|column| column.name.as_str()).collect();
        match format {
            Format::Tsv => self.print_tsv(&headings, out),
            Format::Csv => {
                self.print_csv(&headings, out).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => io::Error::other(format!("{other:?}")),
                })
            }
            Format::Json => self.print_json(&headings, out),
        }
    }

    fn print_tsv(&self, headings: &[&str], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", headings.join("\t"))?;
        for &row in &self.rows {
            for (position, cell) in (1..).zip(self.cells(row)) {
                out.write_all(cell.tsv().as_bytes())?;
                out.write_all(if position == headings.len() { b"\n" } else { b"\t" })?;
            }
        }
        Ok(())
    }

    fn print_csv(&self, headings: &[&str], out: &mut dyn Write) -> csv::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(headings)?;
        for &row in &self.rows {
            writer.write_record(self.cells(row).map(|cell| cell.csv()))?;
        }
        Ok(writer.flush()?)
    }

    /// An array of objects, one a line. It is written by hand so that 128-bit numbers stay whole.
    fn print_json(&self, headings: &[&str], out: &mut dyn Write) -> io::Result<()> {
        let names: Vec<String> =
            headings.iter().map(|name| Cell::Text(name.as_bytes()).json()).collect();
        write!(out, "[")?;
        for (position, &row) in self.rows.iter().enumerate() {
            let members = names
                .iter()
                .zip(self.cells(row))
                .map(|(name, cell)| format!("{name}: {}", cell.json()));
            let separator = if position == 0 { "" } else { "," };
            write!(out, "{separator}\n  {{{}}}", members.collect::<Vec<_>>().join(", "))?;
        }
        writeln!(out, "{}]", if self.rows.is_empty() { "" } else { "\n" })
    }
}
