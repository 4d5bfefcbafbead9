//! Writes rows as TSV and CSV, with quotes where a reader needs them to get the same text back.

use std::borrow::Cow;
use std::io;

use gatefold_input::quoting::{is_formula, is_missing_text, needs_quotes};

use super::{Cell, Heading, decode};

pub struct Delimited {
    pub delimiter: u8,
    /// For each column, whether it has missing values, from which the text `NA` must differ.
    are_nullable: Vec<bool>,
}

impl Delimited {
    pub fn new(delimiter: u8, headings: &[Heading]) -> Delimited {
        Delimited { delimiter, are_nullable: headings.iter().map(|it| it.is_nullable).collect() }
    }

    #[inline]
    pub fn write_row<'c>(
        &self,
        row: impl Iterator<Item = Cell<'c>>,
        page: &mut Vec<u8>,
    ) -> io::Result<()> {
        let (start, mut column, mut has_quotes) = (page.len(), 0, false);
        row.for_each(
            #[inline(always)]
            |cell| {
                cell.write(page, |text, page| has_quotes |= self.write_text(text, column, page));
                page.push(self.delimiter);
                column += 1;
            },
        );
        page.pop();
        // Other programs pass over an empty line.
        if page.len() == start {
            page.extend(b"\"\"");
        }
        if has_quotes && self.delimiter == b'\t' {
            check_lines(&page[start..], column)?;
        }
        page.push(b'\n');
        Ok(())
    }

    /// Appends a text, and returns whether it took quotes.
    #[inline]
    fn write_text(&self, bytes: &[u8], column: usize, page: &mut Vec<u8>) -> bool {
        let is_nullable = self.are_nullable.get(column) == Some(&true);
        let is_like_missing = bytes.is_empty() || (is_nullable && is_missing_text(bytes));
        if !is_like_missing && bytes.iter().all(u8::is_ascii_alphanumeric) {
            page.extend_from_slice(bytes);
            return false;
        }
        let is_guarded = self.delimiter == b',' && is_formula(bytes);
        let text: Cow<str> = match str::from_utf8(bytes) {
            _ if is_guarded => format!("'{}", decode(bytes)).into(),
            Ok(whole) => whole.into(),
            Err(_) => decode(bytes).into(),
        };
        // In TSV, spaces alone are read as they are, unless they could be a missing value.
        let is_blank = self.delimiter == b'\t' && !is_nullable && text.bytes().all(|it| it == b' ');
        // Without quotes, `'-'` would be a dash between single ones.
        let is_quoted = is_like_missing
            || (!is_blank && needs_quotes(text.as_bytes(), self.delimiter))
            || (is_guarded && text.ends_with('\''));
        if is_quoted {
            page.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
        } else {
            page.extend_from_slice(text.as_bytes());
        }
        is_quoted
    }
}

/// Refuses a row of TSV in which two lines each look like a whole row, and would be read as such.
fn check_lines(row: &[u8], columns: usize) -> io::Result<()> {
    let is_whole = |line: &&[u8]| line.split(|&byte| byte == b'\t').count() >= columns;
    let mut whole_lines = row.split(|byte| b"\r\n".contains(byte)).filter(is_whole);
    if columns > 1 && whole_lines.nth(1).is_some() {
        return Err(io::Error::other(
            "a text has both tabs and line ends, so TSV would read back as other rows; give \
             `--format csv`",
        ));
    }
    Ok(())
}
