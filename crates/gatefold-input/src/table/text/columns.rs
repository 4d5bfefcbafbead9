//! A delimited text's rows of data, to be read one column at a time.

use super::fields::{FieldQuotes, Fields};
use super::style::{Style, StyledFields};
use crate::table::array::{Array, ArrayValues, Columns, WrittenColumn};
use crate::table::block::Cells;
use crate::table::cell::{Cell, Written};

/// Every row has the fields that are read, and none of those holds a doubled quote.
pub(in crate::table) struct TextColumns<'a> {
    pub(super) text: &'a [u8],
    /// Where each field of the text starts.
    pub(super) starts: Vec<u32>,
    /// For each row of data, the indices in `starts` of its first field and of the one after its last.
    pub(super) rows: Vec<[u32; 2]>,
    pub(super) style: Style,
}

impl TextColumns<'_> {
    pub(in crate::table) fn rows(&self) -> usize {
        self.rows.len()
    }
}

impl Columns for TextColumns<'_> {
    fn cell(&self, position: usize, row: usize) -> Cell<'_> {
        let [first, next] = self.rows[row].map(|index| index as usize);
        let fields = Fields {
            text: self.text,
            starts: &self.starts[first..=next],
            quotes: FieldQuotes::Kept,
        };
        StyledFields { fields, style: self.style }.cell(position)
    }

    fn array(&self, position: usize) -> Option<Array<'_>> {
        let starts = self.starts.get(position..)?;
        let column = WrittenColumn { text: self.text, starts, rows: &self.rows };
        Some(Array { values: ArrayValues::Written(column), nulls: None })
    }
}

impl<'a> WrittenColumn<'a> {
    /// Where the field of the row with this first index starts, and its length with any quotes.
    #[inline(always)]
    pub(in crate::table) fn span(self, first: u32) -> (usize, usize) {
        let (next, start) = (self.starts[first as usize + 1], self.starts[first as usize]);
        (start as usize, (next - start - 1) as usize)
    }

    /// A row's field without its quotes.
    #[inline(always)]
    pub(in crate::table) fn written(self, row: usize) -> Option<Written<'a>> {
        let fields = Fields { text: self.text, starts: self.starts, quotes: FieldQuotes::Kept };
        fields.written(self.rows.get(row)?[0] as usize)
    }

    /// Whether the first row's field is in quotes.
    #[inline(always)]
    pub(in crate::table) fn starts_with_quote(self) -> bool {
        self.rows.first().is_some_and(|row| self.text.get(self.span(row[0]).0) == Some(&b'"'))
    }
}
