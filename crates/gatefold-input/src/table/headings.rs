//! The names of a table's columns, and which of them a user means.

use unicode_normalization::UnicodeNormalization;

use super::lists::List;
use crate::error::quoted;

#[derive(Default)]
pub(super) struct Headings {
    /// Without a header, the columns' numbers from 0, as NumPy and pandas give them.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// How many of the last columns hold nothing, and so may be only trailing delimiters.
    pub(super) spare: usize,
    /// The lists whose items are among the columns.
    pub(super) lists: Vec<List>,
    /// In a text, the line of the header or else of the first row.
    pub(super) line: Option<u64>,
    pub(super) locale: Locale,
}

/// The decimal mark that a file's format or delimiter suggests.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Locale {
    /// The format has only decimal points, as VCF and servers' logs do.
    Specified,
    #[default]
    Point,
    Either,
    /// Spreadsheets write semicolons between fields where a comma is the decimal mark.
    Comma,
}

impl Headings {
    pub(super) fn named(names: Vec<String>) -> Headings {
        Headings { names, has_header: true, ..Headings::default() }
    }

    pub(super) fn numbered(count: usize) -> Headings {
        Headings { names: (0..count).map(|at| at.to_string()).collect(), ..Headings::default() }
    }

    /// How many columns there are, without the spare ones.
    pub(super) fn filled(&self) -> usize {
        self.names.len() - self.spare
    }

    /// Whether there are this many columns, with any of the spare ones.
    pub(super) fn has_count(&self, count: usize) -> bool {
        (self.filled()..=self.names.len()).contains(&count)
    }

    /// The column with the heading most like this name, or else with this number. It is an error if
    /// two are as like it.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>, String> {
        let (name, number) = (name.trim(), name.trim().parse::<usize>().ok());
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|heading| heading == name,
            &|heading| heading.to_lowercase() == name.to_lowercase(),
            &|heading| number.is_none() && are_alike(heading, name),
        ];
        for test in tests {
            let mut found = (0..self.names.len()).filter(|&at| test(&self.names[at]));
            match (found.next(), found.next()) {
                (None, _) => {}
                (only, None) => return Ok(only),
                (Some(first), Some(second)) => {
                    let name = quoted(name.as_bytes());
                    return Err(format!("{name} could be column {first} or {second}, from 0"));
                }
            }
        }
        Ok(number.filter(|&at| at < self.names.len()))
    }
}

/// Whether two names differ at most in case, spaces and punctuation, as `Unit Price` and
/// `unit_price` do. A share in percent is not the thing itself.
pub(super) fn are_alike(one: &str, other: &str) -> bool {
    let are_equal = if one.is_ascii() && other.is_ascii() {
        letters(one.chars()).eq(letters(other.chars()))
    } else {
        letters(one.nfkc()).eq(letters(other.nfkc()))
    };
    are_equal && (one == other || letters(one.chars()).next().is_some())
}

/// What names that are alike have in common.
pub(super) fn letters(name: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    name.filter(|&letter| letter.is_alphanumeric() || letter == '%').flat_map(char::to_lowercase)
}
