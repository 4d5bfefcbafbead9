//! Tells whether a first row with numbers in it is a header, as `land,2023,2024` is.

use super::column_types::ColumnTypes;
use super::sample::{SampleRow, Verdict, is_number};
use super::words;
use crate::table::Decimal;
use crate::table::cell::WrittenNumber;

/// What a column of labels is often headed.
const LABEL_HEADINGS: [&str; 8] =
    ["id", "name", "sample", "label", "gene", "country", "region", "item"];

/// With this many rows of fractions below it, `0,1,2` is not a row like them.
const MANY_ROWS: usize = 20;

/// What a first row is, given the rows below it. A matrix's is data unless pandas may have added it.
pub(super) fn judge(
    row: &SampleRow,
    below: &[&SampleRow],
    types: &ColumnTypes,
    is_matrix: bool,
) -> Verdict {
    let columns: Vec<usize> = types.numeric().filter(|&at| is_number(row.cell(at))).collect();
    if below.is_empty() {
        return Verdict::Data;
    }
    let numbers = |row: &SampleRow| -> Vec<f64> {
        columns.iter().filter_map(|&at| value(row.cell(at))).collect()
    };
    let own = numbers(row);
    if own.is_empty() {
        return Verdict::Data;
    }
    // Whether the row has a property that no other has.
    let only = |has: fn(&[f64]) -> bool| has(&own) && !below.iter().any(|row| has(&numbers(row)));
    let cells_below = || {
        let cells = below.iter().flat_map(|row| columns.iter().map(|&at| row.cell(at)));
        cells.filter(|cell| is_number(cell))
    };
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok();
    let is_whole_above_fractions =
        columns.iter().all(|&at| is_whole(row.cell(at))) && !cells_below().any(is_whole);
    let counts_from_zero =
        columns.iter().zip(0..).all(|(&at, own)| row.cell(at) == own.to_string());
    let labels = columns[0];

    // pandas numbers an array's columns, after an empty heading for the index if it writes that.
    if counts_from_zero && labels == 1 && row.cell(0).is_empty() {
        return Verdict::Header;
    }
    if counts_from_zero && labels == 0 && is_whole_above_fractions {
        let is_sure = below.len() >= MANY_ROWS || cells_below().any(|cell| cell.ends_with(".0"));
        let is_header = is_sure && columns.len() > 1 && !is_matrix;
        return if is_header { Verdict::Header } else { Verdict::Doubt };
    }
    // R quotes headings, and no number. A spreadsheet quotes only a number with a comma.
    let is_quoted = |row: &SampleRow| columns.iter().any(|&at| row.quoted.get(at) == Some(&true));
    let is_only_quoted = is_quoted(row) && !below.iter().any(|row| is_quoted(row)) && own.len() > 1;
    let is_text = is_only_quoted && columns.iter().all(|&at| !row.cell(at).contains(','));
    // Amounts can be the size of years too, but seldom lie as close together.
    let is_series = own.len() > 1 && own.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 10.0);
    if is_text || (labels > 0 && is_series && only(are_years)) {
        return Verdict::Header;
    }
    let largest_below = cells_below().filter_map(value).fold(0.0, |most, own| own.abs().max(most));
    let is_far_larger = own.iter().all(|&number| number > 10.0 * largest_below);
    let is_heading = |word: &&str| row.cell(0).eq_ignore_ascii_case(word);
    let has_odd_label = labels > 0
        && ((row.cell(0).is_empty() && below.iter().all(|row| !row.cell(0).is_empty()))
            || LABEL_HEADINGS.iter().any(is_heading)
            || (below.len() > 1 && words::is_unlike(row, below, 1)));
    let is_bit = |cell: &str| cell == "0" || cell == "1";
    // `1,2,3` is as likely the first row that someone types as it is a header.
    let is_casual = labels == 0 && own.len() < 5 && (1.0..100.0).contains(&own[0].abs());
    let stands_out = match own.len() {
        _ if is_matrix => counts_from_zero && only(are_evenly_spaced),
        1 => are_years(&own) && (is_far_larger || is_whole_above_fractions || has_odd_label),
        _ => {
            (only(are_evenly_spaced) && !is_casual)
                || only(are_years)
                || (counts_from_zero && own.len() == 2 && !cells_below().all(is_bit))
                || (are_ordered(&own) && (is_far_larger || has_odd_label))
                || (are_ordered(&own) && is_whole_above_fractions && below.len() > 1)
        }
    };
    if stands_out { Verdict::Doubt } else { Verdict::Data }
}

fn value(cell: &str) -> Option<f64> {
    Decimal::near(WrittenNumber::parse(cell.as_bytes())?.either()?).map(Decimal::to_f64)
}

fn are_years(numbers: &[f64]) -> bool {
    let is_year = |number: &f64| number.fract() == 0.0 && (1800.0..2200.0).contains(number);
    !numbers.is_empty() && numbers.iter().all(is_year)
}

fn are_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)
}

fn are_evenly_spaced(numbers: &[f64]) -> bool {
    let &[first, second, _, ..] = numbers else { return false };
    let step = second - first;
    let is_even = |pair: &[f64]| (pair[1] - pair[0] - step).abs() < 1e-6 * step.abs();
    numbers.windows(2).all(is_even)
}
