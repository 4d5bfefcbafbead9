//! Tables with delimiters or blanks between their fields.
//!
//! A [`sample`] of the first rows decides the [`dialect`], the [`header`] and so the [`layout`]. The
//! [`rows`] below are then [`split`], and a [`screen`] keeps whatever is not data from the job.

mod access_log;
mod blanks;
mod column_types;
mod columns;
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

use memchr::memmem;

use self::directives::FieldList;
use self::layout::Layout;
pub(super) use self::rows::TextBlock;
use self::rows::TextCutter;
pub(super) use self::sample::SAMPLE_LINES;
use self::sample::Sample;
use self::split::Separator;
use self::style::Style;
use super::block::Described;
use super::headings::Locale;
use super::lines::{Lines, Passage};
use super::wanted::Wanted;
use crate::source::Source;
use crate::{Error, Options, Quotes, TableOptions, Treatment};

/// Reads up to the first row of data, unless there is no table.
pub(super) fn open(
    source: Source,
    wanted: &Wanted,
    options: &Options,
) -> Result<Option<Described>, Error> {
    let tables = &options.tables;
    let dropped = tables.dropped_lines();
    let mut lines = Lines::new(if dropped.is_empty() {
        source
    } else {
        rewrite::without_lines(source, dropped)
    });
    let is_vcf = tables.comments != Some(Treatment::Data) && directives::skip_metadata(&mut lines)?;
    let mut head = lines.head()?;
    if has_backslash_quotes(&mut lines, &head, options)? {
        lines.source = rewrite::without_backslashes(lines.source);
        head = lines.head()?;
    }
    if let Some(list) = FieldList::find(&head.text) {
        let line = head.line(list.start);
        let Layout { mut headings, rules } = Layout::of_list(list, wanted, tables);
        headings.line = Some(line);
        return Ok(Some((headings, Box::new(TextCutter::new(lines, rules, None)))));
    }
    let sample = dialect::sample(&head.text, wanted, options);
    let mut table = open_sampled(lines, &head, &sample, None, wanted, tables)?;
    if is_vcf && let Some((headings, _)) = &mut table {
        headings.locale = Locale::Specified;
    }
    Ok(table)
}

/// Like [`open`], for the text of a workbook's sheet, whose dialect is known.
pub(super) fn open_sheet(
    source: Source,
    wanted: &Wanted,
    options: &TableOptions,
) -> Result<Option<Described>, Error> {
    let (quotes, comments) = (Some(Quotes::Doubled), Some(Treatment::Data));
    let options = TableOptions { quotes, comments, ..options.clone() };
    let mut lines = Lines::of_sheet(source);
    let head = lines.head()?;
    let sample = Sample::new(&head.text, 0, Separator::Quoted(b','), comments);
    open_sampled(lines, &head, &sample, Some(Style::of_sheet()), wanted, &options)
}

/// Finds the header in a sample of the text's head. The style is found there too, unless it is given.
fn open_sampled(
    mut lines: Lines,
    head: &Passage,
    sample: &Sample,
    style: Option<Style>,
    wanted: &Wanted,
    tables: &TableOptions,
) -> Result<Option<Described>, Error> {
    let line = |row: usize| head.line(sample.rows[row].span.start);
    let start = header::find(sample, wanted, tables);
    let Some(start) = start.map_err(|(row, cause)| lines.error(line(row), cause))? else {
        lines.skip(head, sample.rows.last().map_or(0, |comment| comment.span.end))?;
        return lines.expect_no_rows(sample.separator.delimiter()).map(|()| None);
    };
    let Layout { mut headings, rules } = Layout::of_sample(sample, &start, style, wanted, tables);
    headings.line = Some(line(start.row));

    let is_whole = head.text[sample.end..].trim_ascii().is_empty() && !lines.goes_on(head)?;
    let table = totals::Table::new(start.data(sample), is_whole, &headings, &rules.screen);
    let sums = table.watch(&lines.source.name, wanted, tables).map_err(|(row, finding)| {
        let line = head.line(row.span.start);
        lines.error(line, finding.explain(line))
    })?;

    let first = &sample.rows[start.row].span;
    match sample.separator {
        // The lines above a log's first entry are checked like any other.
        Separator::AccessLog(_) => {}
        _ if start.has_header => lines.skip(head, first.end)?,
        _ => lines.skip_to_line(first.start)?,
    }
    Ok(Some((headings, Box::new(TextCutter::new(lines, rules, sums)))))
}

/// Whether a backslash escapes the text's quotes, as the user says or else as its head shows.
fn has_backslash_quotes(
    lines: &mut Lines,
    head: &Passage,
    options: &Options,
) -> Result<bool, Error> {
    Ok(match options.tables.quotes {
        Some(quotes) => quotes == Quotes::Backslash,
        None if memmem::find(&head.text, b"\\\"").is_none() => false,
        None => dialect::needs_backslashes(&head.text, options.delimiter, lines.goes_on(head)?),
    })
}
