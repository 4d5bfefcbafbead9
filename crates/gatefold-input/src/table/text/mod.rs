//! Tables with delimiters or blanks between their fields.

mod dialect;
mod fields;
mod header;
mod index;
mod rows;
mod sample;
mod split;
mod words;

pub(super) use self::rows::TextBlock;
use self::rows::{Shape, TextCutter};
use self::sample::{Kind, Sample};
use self::split::Separator;
use super::block::Described;
use super::headings::Headings;
use super::lines::Lines;
use super::wanted::{Role, Wanted};
use crate::error::{listed, quoted};
use crate::source::Source;
use crate::{Error, Options, Progress};

/// The columns of an access log: the common format's, and the two that the combined one adds.
const LOG_HEADINGS: [&str; 9] =
    ["host", "ident", "user", "time", "request", "status", "bytes", "referer", "agent"];
const COMMON_LOG_COLUMNS: usize = 7;

/// Reads up to the first row of data, unless there is no table.
pub(super) fn open(
    source: Source,
    wanted: &Wanted,
    options: &Options,
    progress: &Progress,
) -> Result<Option<Described>, Error> {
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
    let kind = match kind {
        Kind::Unknown if wanted.is_by_number(row.cells.len()) => Kind::LikelyData,
        Kind::Unknown if !wanted.fields().is_empty() => {
            return Err(lines.error(line, undecided(&row.cells, wanted)));
        }
        kind => kind,
    };
    let has_header = !matches!(kind, Kind::Data | Kind::LikelyData);
    let file = &lines.source.name;
    if let Kind::LikelyHeader | Kind::LikelyData = kind {
        let taken = if has_header { "the header" } else { "data, not for a header" };
        progress.note(format!("line {line} of {file} is taken for {taken}"));
    }
    let mut skipped = sample.rows[..first].iter().filter(|above| !above.is_comment);
    if skipped.any(|above| !has_header || above.filled() == row.filled()) {
        progress.note(format!("the lines above line {line} of {file} are skipped as titles"));
    }
    lines.skip(&head, if has_header { row.span.end } else { row.span.start })?;
    let (mut headings, shape) = columns(&sample, first, has_header, wanted);
    headings.line = Some(line);
    headings.doubts_point = separator == Separator::Byte(b';') && headings.names.len() > 1;
    Ok(Some((headings, Box::new(TextCutter::new(lines, shape, progress.clone())))))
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
