//! Recognises the names that R writes before each row, with no heading above them.

use std::collections::HashSet;

use gatefold_ir::ColumnKind;

use super::sample::{Sample, SampleRow, is_missing, is_number};
use super::split::Separator;
use crate::table::headings::are_alike;
use crate::table::wanted::Wanted;

/// Gives such a column an empty heading. Where the rows could as well have a field too many at
/// their ends, they stay too long for the header, which is an error.
pub(super) fn add_heading(sample: &mut Sample, wanted: &Wanted) {
    let Some(first) = sample.rows.iter().position(|row| !row.is_comment) else { return };
    let rows: Vec<&SampleRow> = sample.uncommented().skip(1).collect();
    if !rows.is_empty() && has_row_names(&sample.rows[first], &rows, sample.separator, wanted) {
        sample.rows[first].cells.insert(0, String::new());
        sample.rows[first].quoted.insert(0, false);
    }
}

fn has_row_names(
    header: &SampleRow,
    rows: &[&SampleRow],
    separator: Separator,
    wanted: &Wanted,
) -> bool {
    let (width, mut names) = (header.cells.len(), HashSet::new());
    let is_named = |row: &&SampleRow| row.cells.len() == width + 1 && !row.cell(0).is_empty();
    let mut asked = wanted.headings(width + 1).peekable();
    if header.filled() < width
        || !rows.iter().all(|row| is_named(row) && names.insert(row.cell(0)))
        || rows.iter().all(|row| row.extent() <= width)
        || !(asked.peek().is_none() || asked.any(|name| header.has(name)))
    {
        return false;
    }
    // These are R's defaults.
    let is_quoted = header.quoted[0] && rows[0].quoted[0];
    if is_quoted && rows.iter().all(|row| row.cell(0).parse::<u64>().is_ok()) {
        return true;
    }
    let is_numeric = |at: usize| {
        rows.iter().all(|row| is_number(row.cell(at)) || is_missing(row.cell(at)))
            && rows.iter().any(|row| is_number(row.cell(at)))
    };
    // Whether a field of some kind has a heading at a position that passes a test.
    let any_field = |is_kind: fn(ColumnKind) -> bool, test: &dyn Fn(usize) -> bool| {
        wanted.fields().iter().zip(&wanted.names).any(|(field, name)| {
            let at = header.cells.iter().position(|heading| are_alike(heading, name));
            is_kind(field.kind) && at.is_some_and(test)
        })
    };
    let is_text = ColumnKind::is_text;
    let is_amount =
        |kind| matches!(kind, ColumnKind::Int(_) | ColumnKind::Decimal(_) | ColumnKind::Float(_));
    if any_field(is_text, &|at| is_numeric(at + 1))
        || (!is_quoted && header.cells.iter().any(|heading| is_number(heading)))
    {
        return false;
    }
    let is_only_way = any_field(is_amount, &|at| !is_numeric(at) && is_numeric(at + 1));
    match separator.delimiter() {
        _ if is_quoted && separator.delimiter() != Some(b',') => true,
        // A comma or a space may belong to a field, as in `Smith, John` or `New York`.
        Some(b',') => is_only_way && width > 1 && !rows[0].is_spaced,
        None => width > 1 && !is_numeric(0) && (1..=width).all(is_numeric),
        Some(delimiter) => (width > 1 || delimiter == b'\t') && (is_only_way || !is_numeric(0)),
    }
}
