//! Tells whether a first row is data in a table that has only words, where the way they are written can.

use std::mem::discriminant;

use super::sample::SampleRow;

/// How a word is written.
#[derive(PartialEq)]
enum Look {
    /// With digits, and these other characters.
    Code(String),
    Upper,
    Capitalised,
    Other,
}

impl Look {
    fn of(word: &str) -> Look {
        let is_digit = |letter: char| letter.is_ascii_digit();
        match (word.starts_with(char::is_uppercase), word.contains(char::is_lowercase)) {
            _ if word.contains(is_digit) => Look::Code(word.replace(is_digit, "")),
            (true, false) => Look::Upper,
            (true, true) => Look::Capitalised,
            (false, _) => Look::Other,
        }
    }
}

/// Whether a row has a word again below, or a code such as `S01` above others like it. A row that
/// comes again whole shows nothing, as it may be a repeated header.
pub(super) fn is_like(first: &SampleRow, below: &[&SampleRow]) -> bool {
    let is_other = |row: &&&SampleRow| first.cells.len() == 1 || row.cells != first.cells;
    let below: Vec<&SampleRow> = below.iter().filter(is_other).copied().collect();
    columns(first, &below).any(|(word, cells)| {
        let look = Look::of(word);
        cells.contains(&word)
            || (matches!(look, Look::Code(_)) && cells.iter().all(|cell| Look::of(cell) == look))
    })
}

/// Whether one of a row's first words looks unlike all below it, as `region` above `North` does.
pub(super) fn is_unlike(first: &SampleRow, below: &[&SampleRow], words: usize) -> bool {
    columns(first, below).take(words).any(|(word, cells)| {
        let kind = |word: &str| discriminant(&Look::of(word));
        kind(word) != kind(cells[0]) && cells.iter().all(|cell| kind(cell) == kind(cells[0]))
    })
}

/// Each of a row's words that has any below it, with those.
fn columns<'a>(
    first: &'a SampleRow,
    below: &'a [&'a SampleRow],
) -> impl Iterator<Item = (&'a str, Vec<&'a str>)> {
    let words = first.cells.iter().enumerate().filter(|(_, word)| !word.is_empty());
    let columns = words.map(|(at, word)| {
        let cells = below.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty());
        (word.as_str(), cells.collect::<Vec<_>>())
    });
    columns.filter(|(_, cells)| !cells.is_empty())
}
