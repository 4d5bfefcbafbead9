//! Some rows of Arrow arrays, which the thread that reads them decodes.

use std::cell::LazyCell;
use std::sync::Arc;

use super::cells::Cells;
use super::{Column, Decoded, Leaf, Piece, VALUE_BYTES};
use crate::table::array::{Array, Columns};
use crate::table::block::{Block, EachRow, Fault, Place, Row};
use crate::table::cell::Cell;

/// What stands at a position in the table.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Unused,
    /// Values of this type, which need not be decoded to be refused.
    Unreadable(&'static str),
    /// The column with this number.
    Whole(usize),
    /// An item of a column's lists, which must have this length.
    Item {
        column: usize,
        item: usize,
        length: usize,
    },
}

impl Slot {
    fn column(&mut self) -> Option<&mut usize> {
        match self {
            Slot::Whole(column) | Slot::Item { column, .. } => Some(column),
            Slot::Unused | Slot::Unreadable(_) => None,
        }
    }

    #[inline(always)]
    fn cell(self, columns: &[Cells], row: usize) -> Cell<'_> {
        match self {
            Slot::Whole(column) => columns[column].cell(row),
            Slot::Item { column, item, length } => columns[column].item(row, item, length),
            Slot::Unreadable(what) => Cell::Other(what),
            Slot::Unused => Cell::Null,
        }
    }
}

/// The part of a table that is read.
pub(super) struct Projection {
    columns: Arc<[Column]>,
    /// The numbers of the columns that are decoded.
    pub(super) decoded: Vec<usize>,
    /// What stands at each position. A slot's column is an index into `decoded`.
    slots: Vec<Slot>,
    positions: Vec<usize>,
}

impl Projection {
    pub(super) fn new(columns: Arc<[Column]>, mut slots: Vec<Slot>, positions: &[usize]) -> Self {
        let mut decoded = Vec::new();
        for column in slots.iter_mut().filter_map(Slot::column) {
            if decoded.last() != Some(column) {
                decoded.push(*column);
            }
            *column = decoded.len() - 1;
        }
        Projection { columns, decoded, slots, positions: positions.to_vec() }
    }

    fn cells(&self, leaves: &[Leaf]) -> Result<Vec<Cells>, &'static str> {
        self.decoded.iter().zip(leaves).map(|(&at, leaf)| leaf.cells(&self.columns[at])).collect()
    }
}

type Decode = Box<dyn FnOnce() -> Decoded<Cells> + Send>;

pub(super) struct ArrowBlock {
    first: u64,
    rows: usize,
    is_continued: bool,
    projection: Arc<Projection>,
    columns: LazyCell<Decoded<Cells>, Decode>,
}

impl ArrowBlock {
    pub(super) fn new(piece: Piece, projection: Arc<Projection>) -> ArrowBlock {
        let (Piece { first, rows, is_continued, decode, .. }, shared) = (piece, projection.clone());
        let refuse = move |what| {
            let cause = format!("a column holds {what}, a type that no field has");
            (Place::Row(first), Fault::of_row(cause))
        };
        let decode: Decode = Box::new(move || shared.cells(&decode()?).map_err(refuse));
        ArrowBlock { first, rows, is_continued, projection, columns: LazyCell::new(decode) }
    }

    #[inline]
    fn decoded(&self) -> &[Cells] {
        self.columns.as_deref().ok().expect("it has columns only if they could be decoded")
    }
}

impl Block for ArrowBlock {
    fn bytes(&self) -> usize {
        self.rows * self.projection.positions.len().max(1) * VALUE_BYTES
    }

    fn max_rows(&self) -> usize {
        self.rows
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let columns = self.columns.as_ref().map_err(Clone::clone)?;
        let slots = &self.projection.slots[..];
        (0..self.rows).try_for_each(|row| {
            each(Row::of(&|at| slots[at].cell(columns, row)))
                .map_err(|fault| (Place::Row(self.first + row as u64), fault))
        })
    }

    fn columns(&self) -> Option<&dyn Columns> {
        self.columns.is_ok().then_some(self)
    }

    fn is_continued(&self) -> bool {
        self.is_continued
    }
}

impl Columns for ArrowBlock {
    fn cell(&self, position: usize, row: usize) -> Cell<'_> {
        self.projection.slots[position].cell(self.decoded(), row)
    }

    fn array(&self, position: usize) -> Option<Array<'_>> {
        match self.projection.slots[position] {
            Slot::Whole(column) => self.decoded()[column].array(),
            Slot::Item { column, item, length } => self.decoded()[column].item_array(item, length),
            Slot::Unused | Slot::Unreadable(_) => None,
        }
    }
}

/// A table's first blocks, as one. Only those that are looked at get decoded.
pub(super) struct Head(pub(super) Vec<ArrowBlock>);

impl Block for Head {
    fn bytes(&self) -> usize {
        self.0.iter().map(Block::bytes).sum()
    }

    fn max_rows(&self) -> usize {
        self.0.iter().map(Block::max_rows).sum()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        self.0.iter().try_for_each(|block| block.rows(each))
    }
}
