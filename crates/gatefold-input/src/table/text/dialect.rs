//! Finds what separates a text's fields, and how it quotes them.

use std::iter;

use memchr::{memchr, memchr_iter, memmem};

use super::access_log::LogFormat;
use super::row_names;
use super::sample::{
    SAMPLE_LINES, Sample, SampleRow, commonest_width, first_lines, is_missing, is_number,
};
use super::split::{Separator, Syntax};
use crate::table::scan::{filled_lines, is_line_end};
use crate::table::wanted::{Role, Wanted};
use crate::{Options, Quotes, TableFormat};

/// The delimiters that are tried. Of equally good ones the first wins, as fields hold commas most.
const DELIMITERS: &[u8] = b"\t;,|";

/// The first rows, split at the separator that suits them best.
pub(super) fn sample(text: &[u8], wanted: &Wanted, options: &Options) -> Sample {
    let (announced, start) = announced(text).unzip();
    let split = |separator| {
        let mut sample = Sample::new(text, start.unwrap_or(0), separator, options.tables.comments);
        if options.tables.header != Some(false) {
            row_names::add_heading(&mut sample, wanted);
        }
        sample
    };
    let delimited = |delimiter: u8| match (options.tables.quotes, tabbed_width(text, delimiter)) {
        (Some(Quotes::None), _) => split(Separator::Literal(delimiter)),
        (None, Some(width)) => Some(split(Separator::Tabs(width)))
            .filter(|sample| !has_literal_quotes(sample))
            .unwrap_or_else(|| split(Separator::Literal(delimiter))),
        _ => split(Separator::Quoted(delimiter)),
    };
    let (format, given) = (options.tables.format, options.delimiter.or(announced));
    let log = matches!((format, given), (None, None) | (Some(TableFormat::Whitespace), _));
    let log = log.then(|| log_format(text)).flatten();
    let between_blanks = || split(log.map_or(Separator::Blanks, Separator::AccessLog));
    match (format, given) {
        (Some(TableFormat::Whitespace), _) => return between_blanks(),
        (_, Some(delimiter)) => return delimited(delimiter),
        (Some(TableFormat::Tsv), _) => return delimited(b'\t'),
        _ => {}
    }
    let (present, absent): (Vec<u8>, Vec<u8>) =
        DELIMITERS.iter().partition(|&&one| occurs(one, text));
    // A delimiter that does not occur leaves one column.
    let candidates = present.iter().chain(absent.first()).map(|&one| delimited(one));
    let blanks = iter::once_with(between_blanks).take(usize::from(format.is_none()));
    let mut samples = Vec::new();
    for sample in candidates.chain(blanks) {
        if misfit(&sample, wanted) == Some((false, 0)) {
            return sample;
        }
        samples.push(sample);
    }
    let chosen = by_names(&samples, wanted)
        .or_else(|| log.map(|_| samples.len() - 1))
        .unwrap_or_else(|| by_shape(&samples, wanted));
    samples.swap_remove(chosen)
}

/// Whether a text's quotes are well formed only if a backslash escapes the character after it.
pub(super) fn needs_backslashes(text: &[u8], delimiter: Option<u8>, goes_on: bool) -> bool {
    let is_border = |byte: Option<&u8>| {
        byte.is_none_or(|&byte| {
            is_line_end(byte) || DELIMITERS.contains(&byte) || Some(byte) == delimiter
        })
    };
    let is_well_formed = |escape: u8| {
        let (mut at, mut is_quoted) = (0, false);
        while let Some(&byte) = text.get(at) {
            if is_quoted && byte == escape && (escape != b'"' || text.get(at + 1) == Some(&b'"')) {
                at += 1;
            } else if byte == b'"' {
                let outside = if is_quoted { Some(at + 1) } else { at.checked_sub(1) };
                if !is_border(outside.and_then(|at| text.get(at))) {
                    return false;
                }
                is_quoted = !is_quoted;
            }
            at += 1;
        }
        // A longer file's head may end inside a field.
        !is_quoted || goes_on
    };
    is_well_formed(b'\\') && !is_well_formed(b'"')
}

/// The format of an access log, if the first line or most are entries of one.
fn log_format(text: &[u8]) -> Option<LogFormat> {
    memmem::find(text, b"] \"")?;
    let formats: Vec<Option<LogFormat>> = first_lines(text).map(LogFormat::of).collect();
    let entries = formats.iter().flatten();
    let is_log = formats.first()?.is_some() || 2 * entries.clone().count() >= formats.len();
    let first = *entries.clone().next().filter(|_| is_log)?;
    // The first entry may be one of the few that lack the referer and the agent.
    let alike = entries.filter(|format| format.least_fields() == first.least_fields());
    alike.max_by_key(|format| format.names().count()).copied()
}

/// How many columns there are, if the delimiter is a tab and there are several.
fn tabbed_width(text: &[u8], delimiter: u8) -> Option<usize> {
    let width = |line: &[u8]| memchr_iter(b'\t', line).count() + 1;
    let first = first_lines(text).find(|line| line.contains(&b'\t'));
    let first = first.filter(|_| delimiter == b'\t' && occurs(delimiter, text))?;
    // Rows that span lines have narrower lines than the header, which may span lines too.
    let literal = commonest_width(first_lines(text).map(width)).max(width(first.trim_ascii_end()));
    let has_quotes = first_lines(text).any(|line| line.contains(&b'"'));
    let quoted = has_quotes.then(|| Sample::new(text, 0, Separator::Quoted(b'\t'), None));
    // Quotes may hold tabs, so their reading decides where it makes a table of all rows.
    let is_regular = |sample: &Sample| {
        let fits = |row: &SampleRow| row.syntax != Syntax::Broken && row.extent() <= sample.width;
        sample.rows.len() > 1 && sample.width > 1 && sample.uncommented().all(fits)
    };
    Some(quoted.filter(is_regular).map_or(literal, |sample| sample.width))
}

/// Whether a TSV's writer left a quote bare at a field's start, as one that quotes fields never does.
fn has_literal_quotes(sample: &Sample) -> bool {
    let is_bare = |row: &SampleRow| {
        let mut cells = row.cells.iter().zip(&row.quoted);
        row.cells.len() == sample.width
            && cells.any(|(cell, quoted)| !quoted && cell.starts_with('"'))
    };
    let header_is_quoted =
        sample.uncommented().next().is_some_and(|row| row.quoted.contains(&true));
    sample.uncommented().any(is_bare)
        && !header_is_quoted
        && sample.rows.iter().all(|row| row.syntax == Syntax::OneLine)
}

/// The delimiter that a first line such as `sep=;` tells Excel, and that line's end.
fn announced(text: &[u8]) -> Option<(u8, usize)> {
    let (start, line) = filled_lines(text).next()?;
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let (&delimiter, rest) = rest.split_first().filter(|_| word.eq_ignore_ascii_case(b"sep="))?;
    let is_alone = rest.iter().all(|byte| [delimiter, b'"', b' '].contains(byte));
    (is_alone && delimiter.is_ascii() && delimiter != b'"')
        .then_some((delimiter, start + line.len()))
}

/// Whether it stands outside quotes.
fn occurs(delimiter: u8, text: &[u8]) -> bool {
    let lines = filled_lines(text).map(|(_, line)| line).take(SAMPLE_LINES);
    lines.chain(first_lines(text)).any(|line| {
        memchr(delimiter, line).is_some()
            && line.split(|&byte| byte == b'"').step_by(2).any(|part| part.contains(&delimiter))
    })
}

/// Of the samples that have the headings asked for, the one whose rows agree with them most.
fn by_names(samples: &[Sample], wanted: &Wanted) -> Option<usize> {
    let scored =
        samples.iter().enumerate().filter_map(|(at, sample)| Some((misfit(sample, wanted)?, at)));
    scored.min().map(|(_, at)| at)
}

/// If it has the headings asked for: whether it lacks delimiters, and how many rows disagree.
fn misfit(sample: &Sample, wanted: &Wanted) -> Option<(bool, usize)> {
    let header = sample.named_row(wanted)?;
    let strays = sample.rows.len() - header - 1 - sample.agreement(header);
    // A ragged table must not pass for a title and one column, nor for words between blanks.
    let is_delimited =
        sample.separator.delimiter().is_some() && sample.rows[header].cells.len() > 1;
    Some((!is_delimited, strays))
}

/// The sample with the most rows of one width.
fn by_shape(samples: &[Sample], wanted: &Wanted) -> usize {
    let is_blanks = |at: &usize| samples[*at].separator == Separator::Blanks;
    let delimited = (0..samples.len()).rev().filter(|at| !is_blanks(at));
    let single = delimited.clone().next().unwrap_or(0);
    let best = delimited
        .filter_map(|at| Some((regular_rows(&samples[at])?, at)))
        .max_by_key(|&(count, _)| count);
    let Some((_, best)) = best else {
        // A job's only field is the whole line.
        let is_whole = !matches!(wanted.role, Role::Numbers(_))
            && wanted.names.len() == 1
            && !wanted.is_by_number(usize::MAX);
        let blanks = (0..samples.len()).find(is_blanks).filter(|_| !is_whole);
        return blanks.filter(|&at| regular_rows(&samples[at]).is_some()).unwrap_or(single);
    };
    // Under a header without commas, those in the numbers are decimal commas.
    let is_headless =
        samples[best].uncommented().next().is_some_and(|first| first.cells.len() == 1);
    (single..samples.len()).find(|&at| is_headless && is_all_numbers(&samples[at])).unwrap_or(best)
}

/// How many rows have the sample's width, if that is most of them, or all below some titles.
fn regular_rows(sample: &Sample) -> Option<usize> {
    let is_regular = |row: &&SampleRow| row.cells.len() == sample.width;
    let count = sample.uncommented().filter(is_regular).count();
    let last = sample.uncommented().rev().take_while(is_regular).count();
    let is_most = 2 * count >= sample.uncommented().count();
    (sample.width > 1 && (is_most || (last == count && count > 1))).then_some(count)
}

fn is_all_numbers(sample: &Sample) -> bool {
    let has_numbers =
        |row: &SampleRow| row.cells.iter().all(|cell| is_number(cell) || is_missing(cell));
    sample.uncommented().all(|row| row.cells.len() == sample.width)
        && sample.uncommented().skip(1).all(has_numbers)
}
