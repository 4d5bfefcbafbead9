//! What a file says about a part of its rows without their being read, as Parquet's statistics do.

use super::array::Primitive;
use super::cell::Cell;

/// The values of one column in some rows.
#[derive(Clone, Copy)]
pub(super) enum Summary<'a> {
    /// Every row has this cell.
    Constant(Cell<'a>),
    Varying {
        /// The type of its integers, with numbers that none is below and above, if the file has them.
        bounds: Option<(Primitive, [i64; 2])>,
        may_have_nulls: bool,
    },
}

impl Summary<'_> {
    pub(super) const UNKNOWN: Summary<'static> =
        Summary::Varying { bounds: None, may_have_nulls: true };
}

/// Gives the summary of each column, or none if reading it would fail whatever its values.
pub(super) type Summaries<'a> = &'a dyn Fn(usize) -> Option<Summary<'a>>;

/// Says whether the rows with these summaries can be left out.
pub(super) type SkipRule<'a> = &'a dyn Fn(Summaries) -> bool;
