//! Prints results as TSV, CSV or JSON. In each, text from users' files stays text.

use std::io::{self, Write};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::{Cell, Listing, Real};
use crate::cli::Format;

/// A spreadsheet takes a CSV cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

impl Cell<'_> {
    /// The cell, with `escape` applied if it is text.
    fn show(&self, escape: impl FnOnce(&[u8]) -> String) -> String {
        match self {
            Cell::Empty => String::new(),
            Cell::Bool(truth) => truth.to_string(),
            Cell::Signed(number) => number.to_string(),
            Cell::Unsigned(number) => number.to_string(),
            Cell::Real(Real(number)) if *number == 0.0 => "0".to_owned(),
            Cell::Real(Real(number)) if (1e-5..1e16).contains(&number.abs()) => number.to_string(),
            Cell::Real(Real(number)) => format!("{number:e}"),
            Cell::Decimal(units, 0) => units.to_string(),
            &Cell::Decimal(units, places) => {
                let (size, one) = (units.unsigned_abs(), 10u64.pow(places));
                let sign = if units < 0 { "-" } else { "" };
                format!("{sign}{}.{:02$}", size / one, size % one, places as usize)
            }
            Cell::Time(seconds) => {
                // jiff's own `Timestamp` ends a day before the year 9999 does.
                let time = EPOCH.saturating_add(SignedDuration::from_secs(*seconds));
                escape(format!("{time}Z").as_bytes())
            }
            Cell::Kmer(bits, bases) => escape(gatefold_stock::letters(*bits, *bases).as_bytes()),
            Cell::Text(bytes) => escape(bytes),
        }
    }

    pub fn tsv(&self) -> String {
        self.show(|bytes| decode(bytes, &['\\', '\t', '\n', '\r']))
    }

    fn csv(&self) -> String {
        self.show(|bytes| {
            let text = decode(bytes, &[]);
            // Spreadsheets may trim spaces. Passing over `'` keeps `'=a` apart from `=a`.
            let bare = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\'');
            let is_risky = bare.starts_with(FORMULA_STARTS) || text.starts_with(['\t', '\r']);
            if is_risky { format!("'{text}") } else { text }
        })
    }

    pub fn json(&self) -> String {
        match self {
            Cell::Empty => "null".to_owned(),
            _ => self.show(|bytes| serde_json::Value::from(decode(bytes, &[])).to_string()),
        }
    }
}

/// The text, with escapes for these characters, and for the bytes of one that a job has cut.
fn decode(bytes: &[u8], escaped: &[char]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if escaped.contains(&character) {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

impl Listing<'_> {
    pub fn print(self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let text = |name: &String| Cell::Text(name.clone().into_bytes().into());
        let headings: Vec<Cell> = self.columns.iter().map(text).collect();
        let header = self.has_header.then(|| headings.clone()).into_iter();
        match format {
            Format::Tsv => print_tsv(header.chain(self.rows), out),
            Format::Csv => {
                print_csv(header.chain(self.rows), out).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => io::Error::other(format!("{other:?}")),
                })
            }
            Format::Json => print_json(&headings, self.rows, out),
        }
    }
}

fn print_tsv<'a>(rows: impl Iterator<Item = Vec<Cell<'a>>>, out: &mut dyn Write) -> io::Result<()> {
    for row in rows {
        for (position, cell) in (1..).zip(&row) {
            out.write_all(cell.tsv().as_bytes())?;
            out.write_all(if position == row.len() { b"\n" } else { b"\t" })?;
        }
    }
    Ok(())
}

fn print_csv<'a>(
    rows: impl Iterator<Item = Vec<Cell<'a>>>,
    out: &mut dyn Write,
) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        writer.write_record(row.iter().map(Cell::csv))?;
    }
    Ok(writer.flush()?)
}

/// An array of objects, one a line. It is written by hand so that 128-bit numbers stay whole.
fn print_json<'a>(
    headings: &[Cell],
    rows: impl Iterator<Item = Vec<Cell<'a>>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let names: Vec<String> = headings.iter().map(Cell::json).collect();
    let mut is_empty = true;
    write!(out, "[")?;
    for row in rows {
        let members = names.iter().zip(row).map(|(name, cell)| format!("{name}: {}", cell.json()));
        let separator = if is_empty { "" } else { "," };
        write!(out, "{separator}\n  {{{}}}", members.collect::<Vec<_>>().join(", "))?;
        is_empty = false;
    }
    writeln!(out, "{}]", if is_empty { "" } else { "\n" })
}
