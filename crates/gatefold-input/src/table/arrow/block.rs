//! Some rows of Arrow arrays, which the thread that reads them decodes.

use std::cell::LazyCell;
use std::sync::Arc;

use super::cells::Cells;
use super::{Column, Decoded, Leaf, Piece, VALUE_BYTES};
use crate::table::batch::{Batch, Form};
use crate::table::block::{Block, EachRow, Fault, Place};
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
}

/// The part of a table that is read.
pub(super) struct Projection {
    columns: Arc<[Column]>,
    /// The numbers of those that are decoded.
    pub(super) decoded: Vec<usize>,
    /// These number only the decoded columns.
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
    projection: Arc<Projection>,
    columns: LazyCell<Decoded<Cells>, Decode>,
}

impl ArrowBlock {
    pub(super) fn new(piece: Piece, projection: Arc<Projection>) -> ArrowBlock {
        let (Piece { first, rows, decode, .. }, shared) = (piece, projection.clone());
        let refuse = move |what| {
            let cause = format!("a column holds {what}, a type that no field has");
            (Place::Row(first), Fault::of_row(cause))
        };
        let decode: Decode = Box::new(move || shared.cells(&decode()?).map_err(refuse));
        ArrowBlock { first, rows, projection, columns: LazyCell::new(decode) }
    }
}

impl Block for ArrowBlock {
    fn bytes(&self) -> usize {
        self.rows * self.projection.positions.len().max(1) * VALUE_BYTES
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let columns = self.columns.as_ref().map_err(Clone::clone)?;
        let slots = &self.projection.slots[..];
        (0..self.rows).try_for_each(|row| {
            let cell = |at: usize| match slots[at] {
                Slot::Whole(column) => columns[column].cell(row),
                Slot::Item { column, item, length } => columns[column].item(row, item, length),
                Slot::Unreadable(what) => Cell::Other(what),
                Slot::Unused => Cell::Null,
            };
            each(&cell).map_err(|fault| (Place::Row(self.first + row as u64), fault))
        })
    }

    fn take_floats(&mut self) -> Option<Batch> {
        let (columns, Projection { slots, positions, .. }) =
            (self.columns.as_ref().ok()?, &*self.projection);
        let (mut form, mut strided) = (None, Vec::new());
        // A list is looked through once, and not once for each of its items.
        let mut floats = vec![None; columns.len()];
        for &at in positions {
            let (column, item, length) = match slots[at] {
                Slot::Whole(column) => (column, 0, 1),
                Slot::Item { column, item, length } => (column, item, length),
                Slot::Unused | Slot::Unreadable(_) => return None,
            };
            floats[column] = floats[column].or_else(|| columns[column].floats(length));
            let (own, bytes) =
                floats[column].filter(|&(own, _)| *form.get_or_insert(own) == own)?;
            strided.push((&bytes[item * own.bytes()..], length));
        }
        let mut bytes = match form? {
            Form::Single => by_rows::<4>(&strided, self.rows),
            _ => by_rows::<8>(&strided, self.rows),
        };
        Batch::of_floats(form?, positions.len(), &mut bytes)
    }
}

/// The values of one size, row by row. Each column has its bytes, and how many values apart its
/// rows are in those.
fn by_rows<const BYTES: usize>(columns: &[(&[u8], usize)], rows: usize) -> Vec<u8> {
    let mut values = vec![[0; BYTES]; rows * columns.len()];
    for (at, &(bytes, stride)) in columns.iter().enumerate() {
        let own = bytes.as_chunks().0.iter().step_by(stride);
        values[at..].iter_mut().step_by(columns.len()).zip(own).for_each(|(to, from)| *to = *from);
    }
    values.into_flattened()
}

/// A table's first blocks, as one. Only those that are looked at get decoded.
pub(super) struct Head(pub(super) Vec<ArrowBlock>);

impl Block for Head {
    fn bytes(&self) -> usize {
        self.0.iter().map(Block::bytes).sum()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        self.0.iter().try_for_each(|block| block.rows(each))
    }
}
