//! Finds a text's header below any titles, or that it has none.
//!
//! A line is passed over only if it cannot be a row of the table, and a first row is the header
//! only if it has the names that are asked for or cannot be data.

use std::collections::HashSet;

use gatefold_ir::ColumnKind;

use super::column_types::{Class, ColumnTypes, regular};
use super::sample::{Sample, SampleRow, Verdict};
use super::screen::HASH_DOUBT;
use super::split::{Separator, Syntax};
use super::{numeric_headings, words};
use crate::TableOptions;
use crate::error::{listed, quoted};
use crate::table::wanted::Wanted;

/// More lines of words than this are no title, even above an empty row.
const MAX_TITLE_LINES: usize = 5;

/// The row of the sample with which the table starts.
pub(super) struct Start {
    pub(super) row: usize,
    pub(super) has_header: bool,
    /// What the columns hold in the rows of data.
    pub(super) types: ColumnTypes,
}

impl Start {
    fn new(sample: &Sample, row: usize, has_header: bool, wanted: &Wanted) -> Start {
        let width = match sample.separator {
            // A log's entries may lack their last fields.
            Separator::AccessLog(_) => {
                let entries = sample.rows[row..].iter().filter(|row| row.syntax != Syntax::Broken);
                entries.map(|row| row.cells.len()).max().unwrap_or(0)
            }
            _ => sample.rows[row].cells.len(),
        };
        let data = &sample.rows[row + usize::from(has_header)..];
        Start { row, has_header, types: ColumnTypes::of(data, width, wanted) }
    }

    /// The sample's rows below any header.
    pub(super) fn data<'a>(&self, sample: &'a Sample) -> &'a [SampleRow] {
        &sample.rows[self.row + usize::from(self.has_header)..]
    }
}

/// An ambiguous row of the sample, and the message that asks the user about it.
pub(super) type Doubt = (usize, String);

/// Finds where the table starts, unless there are only comments.
pub(super) fn find(
    sample: &Sample,
    wanted: &Wanted,
    options: &TableOptions,
) -> Result<Option<Start>, Doubt> {
    if let Separator::AccessLog(_) = sample.separator {
        let row = sample.rows.iter().position(|row| row.syntax != Syntax::Broken);
        return Ok(Some(Start::new(sample, row.unwrap_or(0), false, wanted)));
    }
    let named = sample.named_row(wanted).filter(|_| options.header != Some(false));
    let start = match named {
        Some(row) => {
            let start = Start::new(sample, row, true, wanted);
            let search = Search { sample, wanted, types: &start.types };
            search.check_titles(row)?;
            search.check_start(&start, options)?;
            start
        }
        None => {
            // Until the start is known, the columns' types can only be estimated from all rows.
            let types = &ColumnTypes::of(&sample.rows, sample.width, wanted);
            let search = Search { sample, wanted, types };
            let Some((row, has_header)) = search.guess(options.header)? else { return Ok(None) };
            let start = Start::new(sample, row, has_header, wanted);
            search.check_start(&start, options)?;
            start
        }
    };
    Ok(Some(start))
}

/// The search for the table's start in a sample.
struct Search<'a> {
    sample: &'a Sample,
    wanted: &'a Wanted<'a>,
    types: &'a ColumnTypes,
}

impl Search<'_> {
    fn is_between_blanks(&self) -> bool {
        self.sample.separator == Separator::Blanks
    }

    /// The rows of the table's width below one.
    fn below(&self, row: usize) -> Vec<&SampleRow> {
        regular(&self.sample.rows[row + 1..], self.types.width()).collect()
    }

    /// Whether a row has the shape and the contents of data.
    fn could_be_data(&self, row: &SampleRow) -> bool {
        let has_shape = match self.is_between_blanks() {
            true => row.cells.len() == self.types.width(),
            false => row.cells.len() >= self.types.extent && 2 * row.filled() > self.types.extent,
        };
        has_shape && !self.is_caption(row) && !self.types.are_headings(&row.cells)
    }

    /// Whether it is written as `Rows:,2` or `Sales by city, 2024` are, and the later rows are not.
    fn is_caption(&self, row: &SampleRow) -> bool {
        let Some(last) = self.sample.uncommented().next_back() else { return false };
        let has_label = |row: &SampleRow| {
            let cell = row.cell(0);
            cell.len() > 1 && (cell.ends_with(':') || (row.is_spaced && cell.contains(": ")))
        };
        let is_spaced_below = |other: &SampleRow| {
            other.is_spaced && other.span.start > row.span.start && !other.follows_gap
        };
        let is_prose = row.is_spaced && !self.sample.uncommented().any(is_spaced_below);
        let is_phrase = row.cell(0).split(' ').count() > 2;
        (has_label(row) && !has_label(last)) || (is_prose && (is_phrase || self.precedes_gap(row)))
    }

    /// Whether an empty row soon follows it, as one does after titles.
    fn precedes_gap(&self, row: &SampleRow) -> bool {
        let mut first = self.sample.uncommented().take(MAX_TITLE_LINES + 1);
        first.any(|other| other.follows_gap && other.span.start > row.span.start)
    }

    /// Checks that no row above a header that has the names asked for could be data.
    fn check_titles(&self, header: usize) -> Result<(), Doubt> {
        let heading = &self.sample.rows[header];
        let below = self.below(header);
        let is_data = |row: &SampleRow| match (row.filled(), heading.filled()) {
            _ if row.is_comment => false,
            _ if self.has_known_label(row) => true,
            (1, 1) => {
                let has_value = self.types.has_value(&row.cells);
                self.could_be_data(row) && (has_value || !self.precedes_gap(row))
            }
            // A spreadsheet pads a title, which then is like any row that has only its label.
            (1, _) => row.cells.len() > 1 && below.iter().any(|other| other.extent() == 1),
            _ => self.could_be_data(row),
        };
        let Some(row) = self.sample.rows[..header].iter().position(is_data) else { return Ok(()) };
        let (cells, headings) = (listed(&self.sample.rows[row].cells), listed(&heading.cells));
        let (advice, flag) = (self.wanted.advice_for_lines(), self.wanted.header_flag());
        let cause = format!(
            "the row {cells} could be data, but the header {headings} is further down; {advice}, \
             or give `{flag} no` if all is data"
        );
        Err((row, cause))
    }

    /// Whether a later row of data starts with the same word, as none does with a title's.
    fn has_known_label(&self, row: &SampleRow) -> bool {
        let is_later = |other: &&SampleRow| other.span.start > row.span.start;
        let mut later = regular(&self.sample.rows, self.types.width()).filter(is_later);
        !row.cell(0).is_empty()
            && later.any(|other| other.cell(0) == row.cell(0) && self.types.has_value(&other.cells))
    }

    /// Whether it cannot be a row, so that a table without a header loses nothing with it.
    fn is_title(&self, row: &SampleRow) -> bool {
        let is_misshapen = match self.is_between_blanks() {
            // Above row names, a header has one word less.
            true => {
                let (words, width) = (row.cells.len(), self.types.width());
                let is_header = words > 1 && words + 1 == width;
                words != width && !is_header && self.types.typed().next().is_some()
            }
            false => row.cells.len() == 1 && self.types.extent > 1,
        };
        let has_values = || row.cells.iter().any(|cell| self.types.class_of(cell).is_value());
        row.is_comment
            || self.is_caption(row)
            || (is_misshapen && !has_values() && !self.has_known_label(row))
    }

    /// The table's first row and whether it is a header, where no row has all the names that are
    /// asked for. `said` is the user's `--header`.
    fn guess(&self, said: Option<bool>) -> Result<Option<(usize, bool)>, Doubt> {
        let rows = &self.sample.rows;
        let Some(uncommented) = rows.iter().position(|row| !row.is_comment) else {
            return Ok(None);
        };
        let width = self.sample.width;
        // A log's lines end in a message of any number of words, and any of them is data.
        let is_ragged = self.is_between_blanks()
            && self.wanted.is_by_number(width)
            && self
                .sample
                .uncommented()
                .skip(MAX_TITLE_LINES.min(rows.len() / 2))
                .any(|row| row.cells.len() != width);
        let first = rows.iter().position(|row| !self.is_title(row));
        let first = first.filter(|_| !is_ragged).unwrap_or(uncommented);
        let (row, verdict) = match said {
            Some(false) => (first, Verdict::Data),
            None if is_ragged => (first, Verdict::Data),
            _ => self.judge(first),
        };
        match (verdict, said) {
            (Verdict::Header, _) | (_, Some(true)) => Ok(Some((row, true))),
            (Verdict::Data, _) => Ok(Some((first, false))),
            (Verdict::Doubt, _) => Err((row, self.undecided(&rows[row]))),
        }
    }

    /// The row from `first` on that is most like a header, and what it is.
    fn judge(&self, first: usize) -> (usize, Verdict) {
        let rows = &self.sample.rows;
        let has_name = |row: &SampleRow| self.wanted.knows_any(&row.cells);
        if self.types.typed().next().is_none() {
            return (first, self.judge_words(first, has_name(&rows[first])));
        }
        let is_data = |row: &SampleRow| !row.is_comment && self.could_be_data(row);
        let data = rows.iter().position(is_data).unwrap_or(rows.len());
        let best = self.fullest_headings(data);
        if let Some(row) = best.filter(|&row| 2 * rows[row].filled() > self.types.extent) {
            let is_sure = has_name(&rows[row]) || self.cannot_be_data(row);
            return (row, if is_sure { Verdict::Header } else { Verdict::Doubt });
        }
        if has_name(&rows[first]) && !self.types.has_value(&rows[first].cells) {
            return (first, Verdict::Header);
        }
        // NumPy writes its header as a comment.
        if let Some(above) = first.checked_sub(1)
            && self.is_header_in_comment(&rows[above])
        {
            return (above, Verdict::Header);
        }
        let row = if data < rows.len() { data } else { first };
        let (contents, is_matrix) =
            (self.types.contents(&rows[row].cells), self.wanted.is_matrix());
        let verdict = numeric_headings::judge(&rows[row], &self.below(row), self.types, is_matrix);
        match (verdict, best) {
            (Verdict::Header, _) => (row, verdict),
            (_, Some(row)) if rows[row].extent() >= self.types.extent => (row, Verdict::Header),
            _ if contents.words == 0 && has_name(&rows[row]) => (row, Verdict::Doubt),
            _ if contents.words == 0 || is_matrix => (row, verdict),
            _ if has_name(&rows[row]) || contents.words > contents.values => (row, Verdict::Header),
            _ => (row, Verdict::Doubt),
        }
    }

    /// Of the rows of headings above the first of data, the fullest. Of equally full ones it is the
    /// first, as units may follow, unless an empty row parts them.
    fn fullest_headings(&self, data: usize) -> Option<usize> {
        let mut best = None;
        for (at, row) in self.sample.rows[..data].iter().enumerate() {
            let fits = match self.is_between_blanks() {
                true => row.cells.len() == self.types.width(),
                false => row.extent() <= self.types.width(),
            };
            if fits && !row.is_comment && self.types.are_headings(&row.cells) {
                let filled = row.cells.iter().filter(|cell| !cell.is_empty());
                let rank = filled.collect::<HashSet<_>>().len();
                if best.is_none_or(|(_, most)| rank > most || (rank == most && row.follows_gap)) {
                    best = Some((at, rank));
                }
            }
        }
        best.map(|(at, _)| at)
    }

    /// Whether a row of headings has a word where no row of data could have one, and no label that
    /// the rows below have too.
    fn cannot_be_data(&self, at: usize) -> bool {
        let (row, mut below) = (&self.sample.rows[at], self.below(at));
        below.retain(|other| !self.types.are_headings(&other.cells));
        let class = |row: &SampleRow, at: usize| self.types.class_of(row.cell(at));
        let is_misplaced = |at: usize| {
            let is_plain_word = !row.cell(at).contains(|letter: char| letter.is_ascii_digit());
            let is_pure = || {
                let mut classes = below.iter().map(|other| class(other, at));
                classes.all(|class| class.is_value() || class == Class::Missing)
            };
            let is_text = matches!(
                self.wanted.kind_by_position(at),
                Some(ColumnKind::Text(_) | ColumnKind::Str | ColumnKind::Enum(_))
            );
            // Among codes that are read as text, `X` and `A1` are codes too.
            class(row, at) != Class::Missing
                && (!is_text || (is_plain_word && row.cell(at).len() > 1 && is_pure()))
        };
        let recurs = |at: usize| {
            self.types.column(at).is_none()
                && !row.cell(at).is_empty()
                && below.iter().any(|other| other.cell(at) == row.cell(at))
        };
        self.types.typed().any(is_misplaced) && !(0..row.cells.len()).any(recurs)
    }

    /// A comment's words can be as many as the columns by chance, so they must not hide the columns
    /// from a job that names others.
    fn is_header_in_comment(&self, row: &SampleRow) -> bool {
        let mut names = self.wanted.headings(row.cells.len()).peekable();
        row.is_comment
            && row.cells.len() == self.types.width()
            && self.types.are_headings(&row.cells)
            && (names.peek().is_none() || names.any(|name| row.has(name)))
    }

    /// What the first row is in a table that has only words.
    fn judge_words(&self, first: usize, has_name: bool) -> Verdict {
        let (row, below) = (&self.sample.rows[first], self.below(first));
        let is_by_number = self.wanted.is_by_number(row.cells.len());
        if has_name || self.wanted.fields().is_empty() {
            Verdict::Header
        } else if words::is_like(row, &below)
            || (is_by_number && !words::is_unlike(row, &below, usize::MAX))
        {
            Verdict::Data
        } else {
            Verdict::Doubt
        }
    }

    fn undecided(&self, row: &SampleRow) -> String {
        let (cells, flag) = (listed(&row.cells), self.wanted.header_flag());
        let unnamed = self.wanted.names.iter().position(|name| name.parse::<usize>().is_err());
        match unnamed.filter(|_| !self.wanted.fields().is_empty()) {
            Some(at) => format!(
                "there is no column {} among {cells}; if this row is the header, choose one with \
                 {}, and if it is data, give `{flag} no`",
                quoted(self.wanted.names[at].as_bytes()),
                self.wanted.flag(at, "NAME"),
            ),
            None => {
                format!("{cells} could be the header or data; give `{flag} yes` or `{flag} no`")
            }
        }
    }

    /// Checks for rows that a wrong start would lose, or take for data.
    fn check_start(&self, start: &Start, options: &TableOptions) -> Result<(), Doubt> {
        let rows = &self.sample.rows;
        if !start.has_header
            && options.comments.is_none()
            && let Some(row) = rows[..start.row].iter().position(|row| self.is_hash_data(row))
        {
            return Err((row, HASH_DOUBT.to_owned()));
        }
        // A log's messages have any words anywhere.
        let is_table = start.has_header || !self.is_between_blanks();
        let is_other_header = |&at: &usize| {
            let row = &rows[at];
            let is_repeated = || start.has_header && row.has(rows[start.row].cell(0));
            !row.is_comment
                && !self.types.has_value(&row.cells)
                && self.types.contents(&row.cells).words > 1
                && !is_repeated()
        };
        let mut later =
            (start.row + 1..rows.len()).filter(|_| is_table && options.header.is_none());
        let Some(row) = later.find(is_other_header) else { return Ok(()) };
        let (cells, advice) = (listed(&rows[row].cells), self.wanted.advice_for_lines());
        let (flag, answer) =
            (self.wanted.header_flag(), if start.has_header { "yes" } else { "no" });
        let cause = format!(
            "the row {cells} has words where the others have values, as units or headings would; \
             {advice}, or give `{flag} {answer}` if it is data"
        );
        Err((row, cause))
    }

    /// Whether what looks like a comment could be data whose first field starts with `#`.
    fn is_hash_data(&self, row: &SampleRow) -> bool {
        let is_label = self.types.column(0).is_none();
        row.is_comment
            && match self.is_between_blanks() {
                true => is_label && row.quoted.len() == self.types.width(),
                false => {
                    self.could_be_data(row)
                        && (is_label || self.types.class_of(row.cell(0)).is_value())
                }
            }
    }
}
