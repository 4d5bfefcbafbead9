//! Parses one delimited row at a time, for the texts that the index cannot take.

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::fields::Copied;
use crate::table::scan::{filled_lines, is_line_end};

/// Parses the row at `start` and returns its end, unless a quote opens a field and does not end it.
/// A quote inside a field that did not start with one is text, as in `5" nail`.
pub(super) fn strict_row(
    text: &[u8],
    start: usize,
    delimiter: u8,
    fields: &mut Copied,
) -> Option<usize> {
    fields.clear();
    let after_spaces = |at: usize| {
        at + text[at..].iter().take_while(|&&byte| byte == b' ' && delimiter != b' ').count()
    };
    let mut at = start;
    loop {
        let first = after_spaces(at);
        let end = if text.get(first) == Some(&b'"') {
            let close = closing_quote(text, first)?;
            fields.push_quoted(&text[first + 1..close]);
            after_spaces(close + 1)
        } else {
            let end =
                memchr3(delimiter, b'\n', b'\r', &text[at..]).map_or(text.len(), |to| at + to);
            fields.push(&text[at..end]);
            end
        };
        match text.get(end) {
            Some(&byte) if byte == delimiter => at = end + 1,
            Some(&byte) if !is_line_end(byte) => return None,
            _ => return Some(end),
        }
    }
}

fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Splits the line at `start` at every delimiter, and returns its end.
pub(super) fn literal_row(text: &[u8], start: usize, delimiter: u8, fields: &mut Copied) -> usize {
    let end = memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length);
    fields.clear();
    text[start..end].split(|&byte| byte == delimiter).for_each(|field| fields.push(field));
    end
}

/// Parses the row at `start` of a TSV with `width` columns, and returns its end.
///
/// Some writers of TSV quote as in CSV, and others write a quote as any other character. So quotes
/// count only if they are well formed, and do not take fields or lines from rows that are whole.
pub(super) fn tabbed_row(text: &[u8], start: usize, width: usize, fields: &mut Copied) -> usize {
    let end = strict_row(text, start, b'\t', fields).filter(|&end| {
        let lines = filled_lines(&text[start..end]);
        match lines.filter(|(_, line)| is_whole(line, width)).take(2).count() {
            0 => true,
            1 => fields.len() >= width,
            _ => false,
        }
    });
    end.unwrap_or_else(|| literal_row(text, start, b'\t', fields))
}

/// The end of a line near the end of a TSV that is certain to end a row. No row has two whole
/// lines, so one ends between any two that follow each other.
pub(super) fn last_tabbed_border(text: &[u8], width: usize) -> Option<usize> {
    let (mut next_is_whole, mut end) = (false, text.len());
    for line in text.rsplit(|&byte| is_line_end(byte)) {
        if !line.is_empty() {
            let is_whole = is_whole(line, width);
            if is_whole && next_is_whole {
                return Some(end);
            }
            next_is_whole = is_whole;
        }
        end = end.saturating_sub(line.len() + 1);
    }
    None
}

/// Whether a line has the tabs of a whole row.
fn is_whole(line: &[u8], width: usize) -> bool {
    memchr_iter(b'\t', line).count() + 1 >= width
}
