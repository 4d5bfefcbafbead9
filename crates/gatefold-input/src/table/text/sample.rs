//! A text's first rows, split at one separator.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ops::Range;

use super::split::{Separator, Syntax};
use crate::Treatment;
use crate::table::block::MAX_COLUMNS;
use crate::table::cell::{Cell, WrittenNumber};
use crate::table::headings::are_alike;
use crate::table::scan::{RowEnds, count_lines, filled_lines, too_wide};
use crate::table::wanted::Wanted;

/// How many lines are searched for the separator and the header, besides the comments above them.
pub(in crate::table) const SAMPLE_LINES: usize = 500;

pub(super) struct SampleRow {
    pub(super) span: Range<usize>,
    /// Without blanks around them, or the mark of a comment.
    pub(super) cells: Vec<String>,
    /// Whether each cell was in quotes.
    pub(super) quoted: Vec<bool>,
    pub(super) syntax: Syntax,
    pub(super) is_comment: bool,
    /// Whether an empty row is above it.
    pub(super) follows_gap: bool,
    /// Whether a space starts its second field, as it does after a comma in prose.
    pub(super) is_spaced: bool,
}

impl SampleRow {
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// How many cells it has, up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Its cell in a column, which is empty past its end.
    pub(super) fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.cells
            .iter()
            .any(|cell| if is_number(name) { cell == name } else { are_alike(cell, name) })
    }
}

pub(super) struct Sample {
    pub(super) separator: Separator,
    /// The rows that are not blank.
    pub(super) rows: Vec<SampleRow>,
    /// The commonest number of cells above one, or else one.
    pub(super) width: usize,
    /// Where the text that was looked at ends.
    pub(super) end: usize,
}

impl Sample {
    /// Splits the text from `start` on.
    pub(super) fn new(
        text: &[u8],
        start: usize,
        separator: Separator,
        comments: Option<Treatment>,
    ) -> Sample {
        let text = whole_rows(&text[start..], separator);
        // What is left of such a row is still refused, if this is the separator.
        let wide = separator.delimiter().and_then(|delimiter| too_wide(text, delimiter));
        let text = &text[..wide.map_or(text.len(), |row| row.end)];
        let (mut rows, mut above) = (Vec::new(), 0);
        let Ok(()) = separator.split(text, |span, fields, syntax| {
            if fields.are_blank() {
                return Ok::<(), Infallible>(());
            }
            let cell = |field| String::from_utf8_lossy(field).trim().to_owned();
            let mut cells: Vec<String> = fields.iter().take(MAX_COLUMNS + 1).map(cell).collect();
            let quoted = (0..cells.len()).map(|at| fields.is_quoted(at)).collect();
            let follows_gap = count_lines(&text[above..span.start]) > 1;
            above = span.end;
            let is_comment = is_comment(text[span.clone()].trim_ascii(), cells.len(), comments);
            if is_comment {
                cells[0] = cells[0].trim_start_matches(['#', '/', ' ']).to_owned();
                if separator == Separator::Blanks && cells[0].is_empty() {
                    cells.remove(0);
                }
            }
            let is_spaced = fields.written(1).is_some_and(|own| own.text().starts_with(b" "));
            let span = start + span.start..start + span.end;
            rows.push(SampleRow {
                span,
                cells,
                quoted,
                syntax,
                is_comment,
                follows_gap,
                is_spaced,
            });
            Ok(())
        });
        let widths = rows.iter().filter(|row| !row.is_comment).map(|row| row.cells.len());
        Sample { separator, width: commonest_width(widths), rows, end: start + text.len() }
    }

    pub(super) fn uncommented(&self) -> impl DoubleEndedIterator<Item = &SampleRow> + Clone {
        self.rows.iter().filter(|row| !row.is_comment)
    }

    /// The first row that has every heading that is asked for, and is as wide as most below it.
    /// The heading of an `Option` field counts only if some row has it, as each side of a join lacks some.
    pub(super) fn named_row(&self, wanted: &Wanted) -> Option<usize> {
        let is_in_a_row = |name: &str| self.rows.iter().any(|row| row.has(name));
        let lacking = Vec::from_iter(
            wanted.headings(0).filter(|name| wanted.is_optional(name) && !is_in_a_row(name)),
        );
        let asked = |width| wanted.headings(width).filter(|name| !lacking.contains(name));
        (0..self.rows.len()).find(|&at| {
            let row = &self.rows[at];
            let names = asked(row.cells.len());
            if names.clone().next().is_none() || !names.clone().all(|name| row.has(name)) {
                return false;
            }
            // A title can hold the names too.
            let next = self.rows[at + 1..].iter().find(|next| !next.is_comment);
            let is_title = (row.is_comment || row.filled() == 1)
                && next.is_some_and(|next| {
                    asked(0).all(|name| next.has(name)) && (row.is_comment || next.filled() > 1)
                });
            !is_title && 2 * self.agreement(at) >= self.rows.len() - at - 1
        })
    }

    /// How many of the rows below a header have its columns, or are comments.
    pub(super) fn agreement(&self, header: usize) -> usize {
        let (header, below) = (&self.rows[header], &self.rows[header + 1..]);
        let fits = |row: &&SampleRow| {
            row.is_comment
                || (row.cells.len() >= header.extent() && row.extent() <= header.cells.len())
        };
        below.iter().filter(fits).count()
    }
}

/// The commonest of these numbers that is above one, or else one.
pub(super) fn commonest_width(widths: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    for width in widths.filter(|&width| width > 1) {
        *counts.entry(width).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(width, _)| width)
}

/// The first lines that do not start with `#`.
pub(super) fn first_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = filled_lines(text).map(|(_, line)| line);
    lines.filter(|line| !line.starts_with(b"#")).take(SAMPLE_LINES)
}

/// `#` alone is a heading, and `#1` or `#ff0000` a value, unless the user says otherwise.
fn is_comment(row: &[u8], cells: usize, said: Option<Treatment>) -> bool {
    let is_marked = [&b"# "[..], b"## ", b"// "].iter().any(|mark| row.starts_with(mark))
        || (cells == 1 && row.starts_with(b"#") && (row.starts_with(b"##") || row.contains(&b' ')));
    match said {
        None => is_marked,
        Some(Treatment::Skip) => is_marked || row.starts_with(b"#"),
        Some(Treatment::Data) => false,
    }
}

/// The first rows, without one whose quote is still open.
fn whole_rows(text: &[u8], separator: Separator) -> &[u8] {
    let comments = filled_lines(text).take_while(|(_, line)| line.starts_with(b"#")).count();
    let most = comments + SAMPLE_LINES;
    let delimiter =
        if let Separator::Quoted(delimiter) = separator { Some(delimiter) } else { None };
    let mut ends = RowEnds::new(text, delimiter);
    let (count, end) = ends.by_ref().take(most).fold((0, 0), |(count, _), end| (count + 1, end));
    if count == most || ends.open_quote.is_some() { &text[..end] } else { text }
}

pub(super) fn is_number(cell: &str) -> bool {
    WrittenNumber::parse(cell.as_bytes()).is_some()
}

pub(super) fn is_missing(cell: &str) -> bool {
    Cell::Written(cell.as_bytes()).is_missing()
}

/// What a table's first row is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Header,
    Data,
    /// It could be either, so the user must say.
    Doubt,
}
