//! Fills one column at a time, from a block that stores typed values.
//!
//! A stored column that already has its leaf's type is shared, and a common one is converted in bulk.
//! Any other goes cell by cell.

use arrow_buffer::NullBuffer;
use gatefold_ir::{Column, ColumnBatch, ColumnKind, LeafColumn, text_leaves};

use super::builder::ColumnBuilder;
use super::primitives::Converter;
use super::{Filled, Filler};
use crate::Missing;
use crate::table::array::{Array, ArrayValues, Columns};
use crate::table::block::Block;
use crate::table::cell::Spelling;

/// Returns none if the block has no columns, or if a row has a fault or a partly filled `Option`.
pub(super) fn fill(filler: &Filler, block: &dyn Block) -> Option<Filled> {
    let (stored, rows, leaves) = (block.columns()?, block.max_rows(), &filler.leaves);
    let (mut converter, mut shared) = (Converter::new(rows), vec![None; leaves.len()]);
    for (field, position, _) in filler.sources() {
        if let Some(Array { values: ArrayValues::Primitives(numbers), nulls: None }) =
            stored.array(position)
        {
            shared[field.leaf] = converter.share(numbers, field.kind);
        }
    }
    let sizes = leaves.iter().zip(&shared);
    let sizes = sizes.map(|(ty, shared)| if shared.is_some() { 0 } else { ty.native_bytes() });
    let mut filling = Filling { stored, rows, converter, columns: ColumnBuilder::new(sizes, rows) };

    // The rows that lack a required value, and the last field's flag with its missing rows.
    let (mut incomplete, mut previous) = (None, (None, None));
    for (field, position, spelling) in filler.sources() {
        let nulls = match shared[field.leaf] {
            Some(_) => None,
            None => filling.convert(field, position, spelling)?,
        };
        match field.present {
            Some(_) if previous.0 == field.present && previous.1 != nulls => return None,
            Some(flag) => filling.set_flags(flag, nulls.as_ref()),
            None if nulls.is_some() && filler.missing != Some(Missing::Skip) => return None,
            None => incomplete = NullBuffer::union(incomplete.as_ref(), nulls.as_ref()),
        }
        previous = (field.present, nulls);
    }

    let mut columns = filling.columns.finish(leaves, rows);
    for (column, shared) in columns.iter_mut().zip(shared) {
        if let Some(bytes) = shared {
            column.bytes = bytes;
        }
    }
    let skipped = incomplete.as_ref().map_or(0, NullBuffer::null_count);
    if let Some(incomplete) = incomplete {
        let kept = Vec::from_iter(incomplete.valid_slices());
        columns.iter_mut().for_each(|column| keep_rows(column, &kept));
    }
    Some((ColumnBatch::new(rows - skipped, columns), skipped as u64))
}

/// The columns of a block so far.
struct Filling<'a> {
    stored: &'a dyn Columns,
    rows: usize,
    converter: Converter,
    columns: ColumnBuilder,
}

/// Which rows have no value, if any has none.
type Nulls = Option<NullBuffer>;

impl Filling<'_> {
    /// Fills a field's leaves from the column at a position, unless a value does not suit the field.
    fn convert(&mut self, field: &Column, position: usize, spelling: &Spelling) -> Option<Nulls> {
        let source = (field, position, spelling);
        let Some(Array { values, nulls }) = self.stored.array(position) else {
            return self.by_cells(source, |_| None);
        };
        let is_valid = |row| nulls.is_none_or(|nulls| nulls.is_valid(row));
        let room = self.columns.column(field.leaf);
        match (values, field.kind) {
            (ArrayValues::Primitives(numbers), kind) => {
                match self.converter.convert(numbers, nulls, kind, room) {
                    Some(()) => Some(nulls.cloned()),
                    None => self.by_cells(source, |_| None),
                }
            }
            (ArrayValues::Bools(bools), ColumnKind::Bool) => {
                self.by_cells(source, |row| is_valid(row).then(|| bools.value(row).into()))
            }
            (ArrayValues::Views(views), ColumnKind::Text(max_bytes)) => self
                .by_cells(source, |row| {
                    inline_ascii(views[row], max_bytes).filter(|_| is_valid(row))
                }),
            (ArrayValues::Constant, _) => self.repeat(source),
            _ => self.by_cells(source, |_| None),
        }
    }

    /// Reads the cell of each row for which `quick` does not give the first leaf's pattern.
    fn by_cells(
        &mut self,
        (field, position, spelling): (&Column, usize, &Spelling),
        quick: impl Fn(usize) -> Option<u128>,
    ) -> Option<Nulls> {
        let mut has_value = Vec::new();
        for row in 0..self.rows {
            if let Some(pattern) = quick(row) {
                self.columns.set(field.leaf, row, pattern);
                continue;
            }
            let cell = self.stored.cell(position, row);
            if !self.columns.set_field(field, row, cell, spelling).ok()? {
                has_value.resize(self.rows, true);
                has_value[row] = false;
            }
        }
        Some((!has_value.is_empty()).then(|| has_value.into()))
    }

    /// Reads the first row's cell, and gives its value to every row.
    fn repeat(
        &mut self,
        (field, position, spelling): (&Column, usize, &Spelling),
    ) -> Option<Nulls> {
        if !self.columns.set_field(field, 0, self.stored.cell(position, 0), spelling).ok()? {
            return Some(Some(NullBuffer::new_null(self.rows)));
        }
        let leaves =
            if let ColumnKind::Text(bytes) = field.kind { text_leaves(bytes).len() } else { 1 };
        for leaf in field.leaf..field.leaf + leaves {
            let room = self.columns.column(leaf);
            let values = room[..room.len() / self.rows].repeat(self.rows);
            room.copy_from_slice(&values);
        }
        Some(None)
    }

    /// Fills the leaf that says whether an `Option` has a value.
    fn set_flags(&mut self, leaf: usize, nulls: Option<&NullBuffer>) {
        let flags = self.columns.column(leaf);
        match nulls {
            None => flags.fill(1),
            Some(nulls) => {
                flags.iter_mut().zip(nulls).for_each(|(flag, valid)| *flag = valid.into())
            }
        }
    }
}

/// The text that a view holds within itself, if it fits and has only ASCII other than NUL.
#[inline(always)]
fn inline_ascii(view: u128, max_bytes: usize) -> Option<u128> {
    const MAX_INLINE_BYTES: usize = 12;
    const ONES: u128 = u128::from_le_bytes([1; 16]);
    let length = Some(view as u32 as usize).filter(|&it| it <= max_bytes.min(MAX_INLINE_BYTES))?;
    let (text, mask) = (view >> 32, (1 << (8 * length)) - 1);
    // Subtracting one sets the top bit of a NUL.
    ((text | text.wrapping_sub(ONES)) & ONES << 7 & mask == 0).then_some(text & mask)
}

/// Keeps only these ranges of a column's rows.
fn keep_rows(column: &mut LeafColumn, ranges: &[(usize, usize)]) {
    let (size, mut kept) = (column.ty.native_bytes(), Vec::with_capacity(column.bytes.len()));
    for (start, end) in ranges {
        kept.extend_from_slice(&column.bytes[start * size..end * size]);
    }
    column.bytes = kept.into();
}
