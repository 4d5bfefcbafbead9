//! Tells a table's rows of data from the comments, headers and damaged lines among them.

use super::column_types::ColumnTypes;
use super::directives::FieldList;
use super::fields::Fields;
use super::split::{Separator, Syntax};
use crate::error::{listed, quoted};
use crate::table::headings::are_alike;
use crate::table::lines::QUOTE_HINT;
use crate::table::scan::filled_lines;
use crate::{Label, Treatment};

pub(super) const HASH_DOUBT: &str = "the line could be a comment, or data that starts with `#`; \
    give `--comments skip` or `--comments data`";

/// What becomes of a line that starts with `#`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hashes {
    /// Each is a comment.
    Comments,
    /// Each is data.
    Data,
    /// One that starts with `# ` is a comment, unless it has the fields of a row. Then it is this,
    /// or else an error.
    ByShape(Option<Treatment>),
}

/// The rules for one file's rows.
pub(super) struct Screen {
    pub(super) separator: Separator,
    /// How many fields a row has at least.
    pub(super) least: usize,
    /// Any fields after this many must be empty.
    pub(super) most: usize,
    /// Empty without a header.
    pub(super) header: Vec<String>,
    pub(super) types: ColumnTypes,
    pub(super) hashes: Hashes,
    pub(super) repeated_headers: Option<Treatment>,
    pub(super) dropped_labels: Vec<Label>,
    /// Whether the user has said what quotes mean.
    pub(super) trusts_quotes: bool,
    /// How to leave a line out.
    pub(super) advice_for_lines: &'static str,
}

/// A quick test that lets most rows through as data, by the start and the length of one field.
pub(super) struct Filter {
    column: usize,
    /// For each first byte, a bit for each length at which the row needs a closer look.
    suspect_lengths: [u32; 256],
}

impl Filter {
    #[inline(always)]
    pub(super) fn passes(&self, fields: Fields) -> bool {
        let Some(field) = fields.written(self.column) else { return false };
        let first = field.rest.first().copied().unwrap_or_default();
        self.suspect_lengths[usize::from(first)] >> (field.length % 32) & 1 == 0
    }
}

impl Screen {
    /// A filter that stops every row for which [`Screen::is_data`] could be false, if it fits and
    /// does not start with `#`.
    pub(super) fn filter(&self) -> Filter {
        let column = self.header.iter().position(|heading| !heading.is_empty()).unwrap_or(0);
        let all = if self.dropped_labels.is_empty() { 0 } else { u32::MAX };
        let mut suspect_lengths = [all; 256];
        for heading in &self.header {
            let Some(first) = heading.bytes().next() else { continue };
            for first in [first.to_ascii_lowercase(), first.to_ascii_uppercase()] {
                // One space may follow it.
                suspect_lengths[usize::from(first)] |= 0b11u32.rotate_left(heading.len() as u32);
            }
        }
        for first in [b' ', "\u{feff}".as_bytes()[0]] {
            suspect_lengths[usize::from(first)] = u32::MAX;
        }
        Filter { column, suspect_lengths }
    }

    #[inline(always)]
    pub(super) fn fits(&self, fields: Fields) -> bool {
        fields.len() >= self.least && (fields.len() <= self.most || self.is_rest_empty(fields))
    }

    fn is_rest_empty(&self, fields: Fields) -> bool {
        fields.iter().skip(self.most).all(|field| field.trim_ascii().is_empty())
    }

    /// Whether a row is data, as opposed to something to pass over; or else what is wrong with it.
    pub(super) fn is_data(
        &self,
        row: &[u8],
        fields: Fields,
        syntax: Syntax,
    ) -> Result<bool, String> {
        let (fits, row) = (syntax != Syntax::Broken && self.fits(fields), row.trim_ascii());
        if row.is_empty() && self.separator.delimiter().is_none() {
            return Ok(false);
        }
        if row.starts_with(b"#") && self.is_comment(row, fits)? {
            return Ok(false);
        }
        if self.drops(fields.iter()) {
            return Ok(false);
        }
        if syntax == Syntax::Broken {
            return Err(self.broken(row));
        }
        if self.is_header(fields)? {
            return Ok(false);
        }
        if !fits {
            return if fields.are_blank() {
                Ok(false)
            } else {
                Err(self.misfit(fields.len(), row))
            };
        }
        if syntax == Syntax::SeveralLines && self.swallows_rows(row) {
            return Err(
                "a quoted field runs on over lines that look like rows of their own; give \
                 `--quotes none` if the quotes are text, or `--quotes doubled` if it is one field"
                    .to_owned(),
            );
        }
        Ok(true)
    }

    /// Whether the user leaves out a row with these cells.
    pub(super) fn drops<'a>(&self, cells: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
        self.dropped_labels.iter().any(|label| label.matches(cells.clone()))
    }

    fn is_comment(&self, row: &[u8], fits: bool) -> Result<bool, String> {
        match self.hashes {
            Hashes::Comments if FieldList::is_changed_by(&self.header, row) => {
                Err("the log's fields change here; split it into two files at this line".to_owned())
            }
            Hashes::Comments => Ok(true),
            Hashes::Data => Ok(false),
            Hashes::ByShape(_) if !row.starts_with(b"# ") && row != b"#" => Ok(false),
            Hashes::ByShape(_) if !fits => Ok(true),
            Hashes::ByShape(Some(treatment)) => Ok(treatment == Treatment::Skip),
            Hashes::ByShape(None) => Err(HASH_DOUBT.to_owned()),
        }
    }

    /// Whether a row repeats the header, as it does where files were joined.
    fn is_header(&self, fields: Fields) -> Result<bool, String> {
        let is_heading = |cell: &str| self.header.iter().any(|own| own.eq_ignore_ascii_case(cell));
        let column = self.header.iter().position(|heading| !heading.is_empty());
        let probe = column.and_then(|at| fields.written(at)).map(|field| bare(field.text()));
        if self.repeated_headers == Some(Treatment::Data) || !probe.is_some_and(is_heading) {
            return Ok(false);
        }
        let cells: Vec<&str> = fields.iter().map(bare).collect();
        let cell = |at: usize| cells.get(at).copied().unwrap_or_default();
        let heading = |at: usize| self.header.get(at).map_or("", String::as_str);
        let is_same =
            (0..cells.len().max(self.header.len())).all(|at| are_alike(cell(at), heading(at)));
        let contents = self.types.contents(&cells);
        match is_same {
            true if contents.words > 0 || self.repeated_headers.is_some() => Ok(true),
            true => Err("the row repeats the header, but could be data too; give \
                 `--repeated-headers skip` or `--repeated-headers data`"
                .to_owned()),
            false
                if contents.are_headings()
                    || (contents.values == 0
                        && self.header.iter().all(|own| cells.contains(&&**own))) =>
            {
                Err(format!(
                    "the row {} looks like another header, with other columns; split the file \
                     here, or give `--repeated-headers data` if it is data",
                    listed(&cells)
                ))
            }
            false => Ok(false),
        }
    }

    /// Whether each line of a row could be a row itself, as when two stray quotes find each other.
    fn swallows_rows(&self, row: &[u8]) -> bool {
        let Separator::Quoted(delimiter) = self.separator else { return false };
        let is_row = |(_, line): (usize, &[u8])| {
            let fields = line.split(|&byte| byte == delimiter);
            let cells: Vec<&str> = fields.clone().map(bare).collect();
            let is_prose = fields.skip(1).any(|field| field.starts_with(b" "));
            let contents = self.types.contents(&cells);
            (self.least..=self.most).contains(&cells.len())
                && !is_prose
                && contents.words == 0
                && (contents.values > 0 || self.types.typed().next().is_none())
        };
        !self.trusts_quotes
            && self.least > 1
            && filled_lines(row).nth(1).is_some()
            && filled_lines(row).all(is_row)
    }

    fn broken(&self, row: &[u8]) -> String {
        let (row, advice) = (quoted(row), self.advice_for_lines);
        match self.separator {
            Separator::AccessLog(format) => format!(
                "the line is not an entry of this access log, which has {}: {row}; {advice}",
                listed(&format.names().collect::<Vec<_>>())
            ),
            _ => format!("a quote opens a field but does not end it: {row}; {QUOTE_HINT}"),
        }
    }

    fn misfit(&self, found: usize, row: &[u8]) -> String {
        let model = if self.header.is_empty() { "the first row has" } else { "the header has" };
        let (model, expected, advice) = match self.most {
            usize::MAX => ("needs", self.least, self.advice_for_lines),
            _ if found < self.least => (model, self.least, self.advice_for_lines),
            most => (model, most, "a field that holds the separator needs quotes"),
        };
        let (plural, row) = (if found == 1 { "" } else { "s" }, quoted(row));
        format!("the row has {found} field{plural}, but {model} {expected}: {row}; {advice}")
    }
}

/// A field without a byte-order mark, quotes and spaces, which joined files leave around a heading.
fn bare(field: &[u8]) -> &str {
    str::from_utf8(field).unwrap_or("\u{fffd}").trim_matches(['\u{feff}', '"', ' '])
}
