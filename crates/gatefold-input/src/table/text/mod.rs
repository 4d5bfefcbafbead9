//! Tables with delimiters or blanks between their fields.

mod dialect;
mod header;
mod sample;
mod split;

use csv::ByteRecord;

use self::header::Kind;
use self::sample::Sample;
use self::split::{Separator, trimmed};
use super::block::{Block, Cutter, EachRow, Fault, Place};
use super::cell::Cell;
use super::headings::Headings;
use super::lines::{Lines, Passage};
use super::scan::is_line_end;
use super::wanted::{Role, Wanted};
use crate::error::{listed, quoted};
use crate::source::Source;
use crate::{Error, Options, Progress};

/// The columns of an access log: the common format's, and the two that the combined one adds.
const LOG_HEADINGS: [&str; 9] =
    ["host", "ident", "user", "time", "request", "status", "bytes", "referer", "agent"];
const COMMON_LOG_COLUMNS: usize = 7;

/// How a spreadsheet's row of sums starts.
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "subtotal"];

/// Reads up to the first row of data, unless there is no table.
pub(super) fn open(
    source: Source,
    wanted: &Wanted,
    options: &Options,
    progress: &Progress,
) -> Result<Option<(Headings, Box<dyn Cutter>)>, Error> {
    let mut lines = Lines::new(source);
    let head = lines.head()?;
    let sample = dialect::sample(&head.text, wanted, options);
    let separator = sample.separator;
    let Some((first, kind)) = header::first_row(&sample, wanted) else {
        lines.skip(&head, sample.rows.last().map_or(0, |comment| comment.span.end))?;
        return lines.expect_no_rows(separator.delimiter()).map(|()| None);
    };
    let row = &sample.rows[first];
    let line = head.line(row.span.start);
    let has_header = match kind {
        Kind::Header => true,
        Kind::Data => false,
        Kind::Unknown if wanted.is_by_number(row.cells.len()) => {
            let file = &lines.source.name;
            progress.note(format!(
                "{file} has only words, so line {line} is read as data, not as a header"
            ));
            false
        }
        Kind::Unknown if !wanted.fields().is_empty() => {
            return Err(lines.error(line, undecided(&row.cells, wanted)));
        }
        Kind::Unknown => true,
    };
    lines.skip(&head, if has_header { row.span.end } else { row.span.start })?;
    let (mut headings, shape) = columns(&sample, first, has_header, wanted);
    headings.line = Some(line);
    headings.doubts_point = separator == Separator::Byte(b';') && headings.names.len() > 1;
    let cutter = TextCutter { lines, shape, ends_in_totals: false, progress: progress.clone() };
    Ok(Some((headings, Box::new(cutter))))
}

fn undecided(cells: &[String], wanted: &Wanted) -> String {
    let at = wanted.names.iter().position(|name| name.parse::<usize>().is_err()).unwrap_or(0);
    let (name, cells) = (quoted(wanted.names[at].as_bytes()), listed(cells));
    format!(
        "there is no column {name} among {cells}; if these are headings, choose one with {}, and \
         if they are data, give its number from 0 with {}",
        wanted.flag(at, "NAME"),
        wanted.flag(at, "NUMBER")
    )
}

fn columns(sample: &Sample, first: usize, has_header: bool, wanted: &Wanted) -> (Headings, Shape) {
    let cells = &sample.rows[first].cells;
    let mut headings =
        if has_header { Headings::named(cells.clone()) } else { Headings::numbered(cells.len()) };
    let extent = sample.rows[first..].iter().map(|row| row.extent()).max().unwrap_or(0);
    headings.spare = cells.len().saturating_sub(extent);
    let (mut least, mut most) = (headings.filled(), cells.len());
    if sample.is_access_log() {
        headings
            .names
            .iter_mut()
            .zip(LOG_HEADINGS)
            .for_each(|(name, known)| known.clone_into(name));
        (least, most) = (COMMON_LOG_COLUMNS, usize::MAX);
    } else if sample.separator == Separator::Blanks
        && !has_header
        && wanted.is_by_number(cells.len())
        && matches!(wanted.role, Role::Rows(_))
    {
        // Other logs end in a message of any number of words.
        let numbers = wanted.names.iter().filter_map(|name| name.parse::<usize>().ok());
        (least, most) = (numbers.max().unwrap_or(0) + 1, usize::MAX);
    }
    (headings, Shape { separator: sample.separator, least, most, has_header })
}

/// What a row must look like.
#[derive(Clone, Copy)]
struct Shape {
    separator: Separator,
    least: usize,
    /// Any fields after these must be empty.
    most: usize,
    has_header: bool,
}

impl Shape {
    #[inline]
    fn check(&self, fields: &ByteRecord) -> Result<(), Fault> {
        let found = fields.len();
        let is_rest_empty =
            || fields.iter().skip(self.most).all(|field| field.trim_ascii().is_empty());
        if found >= self.least && (found <= self.most || is_rest_empty()) {
            return Ok(());
        }
        let has = format!("the row has {found} field{}", if found == 1 { "" } else { "s" });
        let model = if self.has_header { "the header" } else { "the first row" };
        Err(Fault::of_row(match self.most {
            usize::MAX => format!("{has}, but needs {}", self.least),
            _ if found < self.least => format!("{has}, but {model} has {}", self.least),
            most => format!(
                "{has}, but {model} has {most}; a field that holds the separator needs quotes"
            ),
        }))
    }
}

struct TextCutter {
    lines: Lines,
    shape: Shape,
    /// Whether the last row so far looks like the sums of the others.
    ends_in_totals: bool,
    progress: Progress,
}

impl TextCutter {
    fn watch_for_totals(&mut self, text: &[u8]) {
        let is_filler = |byte: &u8| {
            byte.is_ascii_whitespace()
                || *byte == b'"'
                || Some(*byte) == self.shape.separator.delimiter()
        };
        let mut lines = text.rsplit(|&byte| is_line_end(byte));
        let Some(last) =
            lines.find_map(|line| Some(&line[line.iter().position(|byte| !is_filler(byte))?..]))
        else {
            return;
        };
        let label =
            last.iter().take_while(|&&byte| byte.is_ascii_alphabetic() || byte == b' ').count();
        self.ends_in_totals = TOTALS
            .iter()
            .any(|word| last[..label].trim_ascii().eq_ignore_ascii_case(word.as_bytes()));
    }
}

impl Cutter for TextCutter {
    fn head(&mut self, _: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        // A last row that ends inside quotes can only end the survey a row early.
        Ok(Some(Box::new(TextBlock { passage: self.lines.head()?, shape: self.shape })))
    }

    fn cut(&mut self, _: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        let Some(passage) = self.lines.cut(step, self.shape.separator.delimiter())? else {
            if self.ends_in_totals {
                let file = &self.lines.source.name;
                self.progress.note(format!("the last row of {file} looks like totals, and is read as data; remove it if it is not"));
            }
            return Ok(None);
        };
        self.watch_for_totals(&passage.text);
        Ok(Some(Box::new(TextBlock { passage, shape: self.shape })))
    }
}

struct TextBlock {
    passage: Passage,
    shape: Shape,
}

impl Block for TextBlock {
    fn bytes(&self) -> usize {
        self.passage.text.len()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let text = &self.passage.text;
        self.shape.separator.split(text, |span, fields| {
            let row = &text[span.clone()];
            let cell =
                |position| Cell::Written(trimmed(fields.get(position).unwrap_or_default(), row));
            let read = self.shape.check(fields).and_then(|()| each(&cell));
            read.map_err(|fault| (self.passage.place(span.start), fault))
        })
    }
}
