//! Tables with delimiters or blanks between their fields.
//!
//! A [`sample`] of the first rows settles the [`dialect`], the [`header`] and so the [`layout`]. The
//! [`rows`] below are then [`split`], and a [`screen`] keeps whatever is not data from the job.

mod access_log;
mod blanks;
mod column_types;
mod dialect;
mod directives;
mod fields;
mod header;
mod index;
mod layout;
mod numeric_headings;
mod quoted;
mod rewrite;
mod row_names;
mod rows;
mod sample;
mod screen;
mod split;
mod style;
mod totals;
mod words;

use self::directives::FieldList;
use self::layout::Layout;
pub(super) use self::rows::TextBlock;
use self::rows::TextCutter;
use self::split::Separator;
use super::block::{Described, HEAD_BYTES};
use super::headings::Locale;
use super::lines::Lines;
use super::wanted::Wanted;
use crate::source::Source;
use crate::{Error, Options, Quotes, Treatment};

/// Reads up to the first row of data, unless there is no table.
pub(super) fn open(
    source: Source,
    wanted: &Wanted,
    options: &Options,
) -> Result<Option<Described>, Error> {
    let tables = &options.tables;
    let mut lines = Lines::new(rewritten(source, options)?);
    let is_vcf = tables.comments != Some(Treatment::Data) && directives::skip_metadata(&mut lines)?;
    let head = lines.head()?;
    if let Some(list) = FieldList::find(&head.text) {
        let line = head.line(list.start);
        let Layout { mut headings, rules } = Layout::of_list(list, wanted, tables);
        headings.line = Some(line);
        return Ok(Some((headings, Box::new(TextCutter::new(lines, rules, None)))));
    }
    let sample = dialect::sample(&head.text, wanted, options);
    let line = |row: usize| head.line(sample.rows[row].span.start);
    let start = header::find(&sample, wanted, tables);
    let Some(start) = start.map_err(|(row, cause)| lines.error(line(row), cause))? else {
        lines.skip(&head, sample.rows.last().map_or(0, |comment| comment.span.end))?;
        return lines.expect_no_rows(sample.separator.delimiter()).map(|()| None);
    };
    let Layout { mut headings, rules } = Layout::of_sample(&sample, &start, wanted, tables);
    headings.line = Some(line(start.row));
    if is_vcf {
        headings.locale = Locale::Specified;
    }

    let is_whole = head.text[sample.end..].trim_ascii().is_empty() && !lines.goes_on(&head)?;
    let table = totals::Table::new(start.data(&sample), is_whole, &headings, &rules.screen);
    let sums = table.watch(&lines.source.name, wanted, tables).map_err(|(row, finding)| {
        let line = head.line(row.span.start);
        lines.error(line, finding.explain(line))
    })?;

    let first = &sample.rows[start.row].span;
    match sample.separator {
        // The lines above a log's first entry are checked like any other.
        Separator::AccessLog(_) => {}
        _ if start.has_header => lines.skip(&head, first.end)?,
        _ => lines.skip_to_line(first.start)?,
    }
    Ok(Some((headings, Box::new(TextCutter::new(lines, rules, sums)))))
}

/// The text without the lines that the user drops, and with doubled quotes for escaped ones.
fn rewritten(mut source: Source, options: &Options) -> Result<Source, Error> {
    let dropped = options.tables.dropped_lines();
    if !dropped.is_empty() {
        source = rewrite::without_lines(source, dropped);
    }
    let has_backslashes = match options.tables.quotes {
        Some(quotes) => quotes == Quotes::Backslash,
        None => dialect::has_backslash_quotes(&source.peek(HEAD_BYTES)?, options.delimiter),
    };
    Ok(if has_backslashes { rewrite::without_backslashes(source) } else { source })
}
