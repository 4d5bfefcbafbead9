//! What each format provides: a cutter that works in order, and blocks that any thread can read.

use std::any::Any;

use bytes::Bytes;

use super::array::{Columns, Primitive};
use super::cell::{Cell, Written};
use super::headings::Headings;
use super::summary::SkipRule;
use crate::Error;

/// The longest row. Without a limit, one stray quote would pull a whole file into memory.
pub(super) const MAX_ROW_BYTES: usize = 64 << 20;

/// The most columns in a table, and fields in a row.
pub(super) const MAX_COLUMNS: usize = 1 << 20;

pub(super) fn too_many_columns() -> String {
    format!("a table has at most {MAX_COLUMNS} columns")
}

/// How much of a file is examined for its conventions. It is fixed, so that chunk sizes change nothing.
pub(super) const HEAD_BYTES: usize = 1 << 20;

/// What opening a file gives.
pub(super) type Described = (Headings, Box<dyn Cutter>);

/// An open table. A block need only have the cells at `positions`, which stay the same for `cut`.
pub(super) trait Cutter: Send {
    /// The first rows, which `cut` gives again.
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error>;

    /// Takes about `step` bytes, unless none are left.
    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error>;

    /// Lets it leave out the parts whose summaries, by position, satisfy a rule. It is called before
    /// the first `cut`.
    fn skip_where(&mut self, _rule: SkipRule) {}

    /// Whether a column is only expected, and none of the rows that were cut has had it.
    fn awaits(&self, _position: usize) -> bool {
        false
    }
}

/// Whole rows, not yet parsed.
pub(super) trait Block: Any + Send {
    /// Its size in the input.
    fn bytes(&self) -> usize;

    /// The most rows that it can have. A block with [`Block::columns`] has exactly this many.
    fn max_rows(&self) -> usize;

    /// Goes through the rows up to the first fault, be it the block's own or one that `each` finds.
    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)>;

    /// The same cells by column, if its format stores typed values and they could be decoded.
    fn columns(&self) -> Option<&dyn Columns> {
        None
    }

    /// Whether the next block is best decoded by the same thread, as it goes on in this one's pages.
    fn is_continued(&self) -> bool {
        false
    }

    /// Its own bytes and the types in a row, if it is packed rows of exactly the numbers at the
    /// positions that it was cut for.
    fn packed_rows(&self) -> Option<(Vec<Primitive>, Bytes)> {
        None
    }
}

/// One row's cells, by position.
pub(super) trait Cells<'a>: Copy {
    fn cell(self, position: usize) -> Cell<'a>;

    /// The field of a text, with any spaces around it.
    #[inline]
    fn written(self, _position: usize) -> Option<Written<'a>> {
        None
    }

    /// Whether it is a text's row with nothing in any field, such as `,,,`.
    fn is_empty(self) -> bool {
        false
    }
}

impl<'a> Cells<'a> for Row<'a> {
    #[inline]
    fn cell(self, position: usize) -> Cell<'a> {
        (self.cell)(position)
    }

    fn is_empty(self) -> bool {
        self.is_empty
    }
}

/// A consumer of a block's rows. It is generic so that it is inlined for text, where speed matters most.
pub(super) trait TakeRows {
    fn take<'a>(&mut self, row: impl Cells<'a>) -> Result<(), Fault>;

    /// The sum of a column over the rows that it has kept, if it reads numbers at that position. Those
    /// whose magnitude is above `large` are also summed separately.
    fn sum(&self, _position: usize, _large: f64) -> Option<ColumnSum> {
        None
    }
}

/// A column's numbers taken together, in units of the last of some decimal places.
#[derive(Clone, Copy, Default)]
pub(super) struct ColumnSum {
    pub(super) places: u32,
    pub(super) sum: i128,
    /// How many are not zero.
    pub(super) terms: u64,
    /// The sum and the count of only the large ones.
    pub(super) large_sum: i128,
    pub(super) large_terms: u64,
    /// The magnitude of the largest.
    pub(super) largest: u64,
}

impl ColumnSum {
    #[inline]
    pub(super) fn of(places: u32, large: f64, units: impl Iterator<Item = i64>) -> ColumnSum {
        let large = (large * 10f64.powi(places as i32)) as u64;
        let mut all = ColumnSum { places, ..ColumnSum::default() };
        for units in units {
            all.sum += i128::from(units);
            all.terms += u64::from(units != 0);
            all.largest = all.largest.max(units.unsigned_abs());
            if units.unsigned_abs() > large {
                all.large_sum += i128::from(units);
                all.large_terms += 1;
            }
        }
        all
    }

    pub(super) fn plus(self, other: ColumnSum) -> ColumnSum {
        ColumnSum {
            places: self.places,
            sum: self.sum + other.sum,
            terms: self.terms + other.terms,
            large_sum: self.large_sum + other.large_sum,
            large_terms: self.large_terms + other.large_terms,
            largest: self.largest.max(other.largest),
        }
    }
}

/// A row of any format.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// Gives the cell at a position.
    pub(super) cell: &'a dyn Fn(usize) -> Cell<'a>,
    /// See [`Cells::is_empty`].
    pub(super) is_empty: bool,
}

impl<'a> Row<'a> {
    /// A row of a format other than delimited text.
    pub(super) fn of(cell: &'a dyn Fn(usize) -> Cell<'a>) -> Row<'a> {
        Row { cell, is_empty: false }
    }
}

pub(super) type EachRow<'a> = &'a mut dyn FnMut(Row) -> Result<(), Fault>;

/// Where a row is.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The line, from 1, on which it starts.
    Line(u64),
    /// Its number, from 0, in a binary file.
    Row(u64),
}

/// What is wrong with a row, or with the cell at a position in it.
#[derive(Clone, Default)]
pub(super) struct Fault {
    pub(super) position: Option<usize>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn of_row(cause: String) -> Fault {
        Fault { position: None, cause }
    }

    pub(super) fn at(position: usize, cause: String) -> Fault {
        Fault { position: Some(position), cause }
    }
}
