//! What a text's columns hold, which tells headings and titles from data.

use super::sample::{SampleRow, is_missing, is_number};
use crate::table::cell::WrittenTime;
use crate::table::wanted::Wanted;

/// What people put where they have no number. None of these is a heading.
const PLACEHOLDERS: [&str; 10] =
    ["unknown", "missing", "error", "tbd", "tba", "pending", "n.d.", "nd", "k.a.", "undefined"];

/// What a cell is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Missing,
    Word,
    /// A word that is more likely a mistyped or an absent value than a heading, such as `12x`.
    Odd,
    Number,
    Time,
    Truth,
    Kmer,
}

impl Class {
    const VALUES: [Class; 4] = [Class::Number, Class::Time, Class::Truth, Class::Kmer];

    /// A text of this many bases counts as a k-mer.
    fn of(cell: &str, kmer_lengths: &[usize]) -> Class {
        let is = |word: &&str| cell.eq_ignore_ascii_case(word);
        let is_bases = || cell.bytes().all(|base| b"ACGTUNacgtun".contains(&base));
        if is_missing(cell) {
            Class::Missing
        } else if is_number(cell) || ["inf", "-inf"].iter().any(is) {
            Class::Number
        } else if WrittenTime::parse(cell.as_bytes()).is_some() {
            Class::Time
        } else if ["true", "false"].iter().any(is) {
            Class::Truth
        } else if kmer_lengths.contains(&cell.len()) && is_bases() {
            Class::Kmer
        } else if cell.starts_with(|first: char| first.is_ascii_digit())
            || (cell.starts_with('#') && cell.ends_with(['!', '?']))
            || PLACEHOLDERS.iter().any(is)
        {
            Class::Odd
        } else {
            Class::Word
        }
    }

    pub(super) fn is_value(self) -> bool {
        Class::VALUES.contains(&self)
    }
}

/// What a row has in the typed columns, which are those that hold values and not words.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    /// Values of the column's own class.
    pub(super) values: usize,
    /// Words, and values of another class, such as dates above amounts.
    pub(super) words: usize,
    odd: usize,
}

impl Contents {
    /// Whether it has what only a header or a title would, and no value.
    pub(super) fn are_headings(self) -> bool {
        self.values == 0 && (self.words > 0 || self.odd > 1)
    }
}

#[derive(Clone)]
pub(super) struct ColumnTypes {
    /// For each typed column, what most of its cells are.
    classes: Vec<Option<Class>>,
    kmer_lengths: Vec<usize>,
    /// How many columns hold anything.
    pub(super) extent: usize,
}

impl ColumnTypes {
    /// Goes by the later half of these rows, as titles may be among the first.
    pub(super) fn of(rows: &[SampleRow], width: usize, wanted: &Wanted) -> ColumnTypes {
        let (regular, kmer_lengths) = (regular(rows, width), wanted.kmer_lengths());
        let body: Vec<&SampleRow> = regular.clone().skip(regular.count() / 2).collect();
        let class = |at: usize| {
            let classes = body.iter().map(|row| Class::of(row.cell(at), &kmer_lengths));
            let classes: Vec<Class> = classes.filter(|&class| class != Class::Missing).collect();
            let is_usual = |value: &Class| {
                let count = classes.iter().filter(|&class| class == value).count();
                count > 0 && 2 * count >= classes.len()
            };
            Class::VALUES.into_iter().find(is_usual)
        };
        let extent = body.iter().map(|row| row.extent()).max().unwrap_or(0);
        ColumnTypes { classes: (0..width).map(class).collect(), kmer_lengths, extent }
    }

    pub(super) fn class_of(&self, cell: &str) -> Class {
        Class::of(cell, &self.kmer_lengths)
    }

    pub(super) fn width(&self) -> usize {
        self.classes.len()
    }

    /// What a column holds, if it is typed.
    pub(super) fn column(&self, at: usize) -> Option<Class> {
        self.classes.get(at).copied().flatten()
    }

    /// The positions of the typed columns.
    pub(super) fn typed(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.width()).filter(|&at| self.classes[at].is_some())
    }

    /// The positions of the columns of numbers.
    pub(super) fn numeric(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.width()).filter(|&at| self.classes[at] == Some(Class::Number))
    }

    /// Whether a row has any of [`Contents::values`]. This stops at the first, so a wide row of data
    /// costs no more than a narrow one.
    pub(super) fn has_value(&self, cells: &[String]) -> bool {
        let mut columns = cells.iter().zip(&self.classes);
        columns.any(|(cell, column)| column.is_some_and(|class| self.class_of(cell) == class))
    }

    /// Whether a row's contents [are headings](Contents::are_headings).
    pub(super) fn are_headings(&self, cells: &[String]) -> bool {
        !self.has_value(cells) && self.contents(cells).are_headings()
    }

    pub(super) fn contents(&self, cells: &[impl AsRef<str>]) -> Contents {
        let mut contents = Contents::default();
        for (cell, column) in cells.iter().zip(&self.classes) {
            let Some(column) = *column else { continue };
            match self.class_of(cell.as_ref()) {
                Class::Missing => {}
                Class::Odd => contents.odd += 1,
                class if class == column => contents.values += 1,
                // A time may be written as a number.
                Class::Number if column == Class::Time => contents.odd += 1,
                _ => contents.words += 1,
            }
        }
        contents
    }
}

/// The rows that are no comments and have this many columns, apart from empty ones at their ends.
pub(super) fn regular(
    rows: &[SampleRow],
    width: usize,
) -> impl Iterator<Item = &SampleRow> + Clone {
    rows.iter().filter(move |row| {
        !row.is_comment && row.extent() <= width && (width == 1 || row.cells.len() > 1)
    })
}
