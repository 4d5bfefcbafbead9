//! Some rows of a NumPy array, in the order in which the file stores them.

use std::sync::Arc;

use bytes::Bytes;

use super::item::Item;
use crate::table::array::{Array, ArrayValues, Columns, Primitive, Primitives};
use crate::table::block::{Block, EachRow, Fault, Place, Row};
use crate::table::cell::Cell;

pub(super) struct NpyBlock {
    pub(super) bytes: Bytes,
    pub(super) order: Order,
    /// The number of its first row in the file.
    pub(super) first: u64,
    pub(super) rows: usize,
    pub(super) row_bytes: usize,
    pub(super) items: Arc<[Item]>,
    pub(super) positions: Vec<usize>,
}

/// How a block's values lie in its bytes.
pub(super) enum Order {
    /// Row after row.
    Rows,
    /// Column after column. Each has `length` values, of which the first `skipped` precede the block.
    Columns { length: usize, skipped: usize },
}

impl NpyBlock {
    /// Where an item's first value starts, and how far one starts after another.
    #[inline]
    fn locate(&self, item: &Item) -> (usize, usize) {
        match self.order {
            Order::Rows => (item.offset, self.row_bytes),
            Order::Columns { length, skipped } => {
                (item.offset * length + skipped * item.size, item.size)
            }
        }
    }

    #[inline]
    fn value(&self, item: &Item, row: usize) -> &[u8] {
        let (offset, stride) = self.locate(item);
        &self.bytes[offset + row * stride..][..item.size]
    }

    /// The positions that are read and hold strings of 32-bit characters.
    fn wide_texts(&self) -> impl Iterator<Item = usize> {
        self.positions.iter().copied().filter(|&at| self.items[at].is_wide_text())
    }
}

impl Block for NpyBlock {
    fn bytes(&self) -> usize {
        self.rows * self.row_bytes
    }

    fn max_rows(&self) -> usize {
        self.rows
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let wide = Vec::from_iter(self.wide_texts());
        let mut texts = vec![String::new(); wide.iter().max().map_or(0, |last| last + 1)];
        (0..self.rows).try_for_each(|row| {
            let place = Place::Row(self.first + row as u64);
            for &at in &wide {
                let item = &self.items[at];
                item.decode_text(self.value(item, row), &mut texts[at])
                    .map_err(|cause| (place, Fault::at(at, cause)))?;
            }
            let cell = |at: usize| {
                let item = &self.items[at];
                item.cell(self.value(item, row), texts.get(at).map_or("", String::as_str))
            };
            each(Row::of(&cell)).map_err(|fault| (place, fault))
        })
    }

    fn columns(&self) -> Option<&dyn Columns> {
        // A wide text's cell borrows from a buffer that only `rows` has.
        self.wide_texts().next().is_none().then_some(self)
    }

    fn packed_rows(&self) -> Option<(Vec<Primitive>, Bytes)> {
        let (mut types, mut end) = (Vec::with_capacity(self.positions.len()), 0);
        for item in self.positions.iter().map(|&at| &self.items[at]) {
            types.push(item.primitive().filter(|_| item.offset == end)?);
            end += item.size;
        }
        let is_all = matches!(self.order, Order::Rows) && end == self.row_bytes;
        is_all.then(|| (types, self.bytes.clone()))
    }
}

impl Columns for NpyBlock {
    fn cell(&self, position: usize, row: usize) -> Cell<'_> {
        let item = &self.items[position];
        item.cell(self.value(item, row), "")
    }

    fn array(&self, position: usize) -> Option<Array<'_>> {
        let item = &self.items[position];
        let (offset, stride) = self.locate(item);
        let numbers = Primitives { ty: item.primitive()?, buffer: &self.bytes, offset, stride };
        Some(Array { values: ArrayValues::Primitives(numbers), nulls: None })
    }
}
