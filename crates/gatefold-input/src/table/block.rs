//! What each format provides: a cutter that works in order, and blocks that any thread can read.

use super::cell::Cell;
use super::headings::Headings;
use crate::Error;

/// The longest row. Without a limit, one stray quote would pull a whole file into memory.
pub(super) const MAX_ROW_BYTES: usize = 64 << 20;

/// How much of a file settles its conventions. It is fixed, so that chunk sizes change nothing.
pub(super) const HEAD_BYTES: usize = 1 << 20;

/// What opening a file gives.
pub(super) type Described = (Headings, Box<dyn Cutter>);

/// An open table. A block need only have the cells at `positions`, which stay the same for `cut`.
pub(super) trait Cutter: Send {
    /// The first rows, which `cut` gives again.
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error>;

    /// Takes about `step` bytes, unless none are left.
    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error>;
}

/// Whole rows, not yet parsed.
pub(super) trait Block: Send {
    fn bytes(&self) -> usize;

    /// Goes through the rows up to the first fault, be it the block's own or one that `each` finds.
    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)>;
}

/// Gives the cell at a position.
pub(super) type Row<'a> = &'a dyn Fn(usize) -> Cell<'a>;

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
#[derive(Default)]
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
