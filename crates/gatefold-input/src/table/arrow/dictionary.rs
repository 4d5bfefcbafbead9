//! The distinct values of a column whose rows hold codes.

use super::cells::Cells;
use crate::table::array::{Array, Coded, Columns, Conversions};
use crate::table::cell::Cell;

pub(in crate::table) struct Dictionary {
    values: Cells,
    count: usize,
    /// Whether converting all its values costs no more than converting the rows that use it.
    is_worth_converting: bool,
    converted: Conversions,
}

impl Dictionary {
    /// A dictionary of `count` values, which `rows` rows will use.
    pub(super) fn new(values: Cells, count: usize, rows: usize) -> Dictionary {
        let converted = Conversions::default();
        Dictionary { values, count, is_worth_converting: count <= rows, converted }
    }

    pub(in crate::table) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn cell(&self, code: u32) -> Cell<'_> {
        self.values.cell(code as usize)
    }

    /// These codes as an array to be converted in bulk, if that pays.
    pub(super) fn coded<'a>(&'a self, codes: &'a [u32]) -> Option<Coded<'a>> {
        let (distinct_count, converted) = (self.count, &self.converted);
        self.is_worth_converting.then_some(Coded {
            codes,
            distinct: self,
            distinct_count,
            converted,
        })
    }
}

impl Columns for Dictionary {
    fn cell(&self, _position: usize, row: usize) -> Cell<'_> {
        self.values.cell(row)
    }

    fn array(&self, _position: usize) -> Option<Array<'_>> {
        self.values.array()
    }
}
