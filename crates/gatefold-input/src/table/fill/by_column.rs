//! Fills one column at a time.
//!
//! A stored column that already has its leaf's type is shared, one of dictionary codes is looked up,
//! and a common one is converted in bulk. Any other goes cell by cell.

use arrow_buffer::NullBuffer;
use gatefold_ir::{ColumnBatch, LeafColumn};

use super::filling::{Filling, leaf_count};
use super::primitives::Converter;
use super::{Filled, Filler, coded};
use crate::Missing;
use crate::table::array::{Array, ArrayValues, Columns, Converted};

/// Returns none if a row has a fault or a partly filled `Option`.
pub(super) fn fill(filler: &Filler, stored: &dyn Columns, rows: usize) -> Option<Filled> {
    let (leaves, mut converter) = (&filler.leaves, Converter::new(rows));
    // The leaves that have their own buffers, and by each field's first leaf its missing rows.
    let (mut ready, mut ready_nulls) = (vec![None; leaves.len()], vec![None; leaves.len()]);
    for (field, position, spelling) in filler.sources() {
        match stored.array(position) {
            Some(Array { values: ArrayValues::Primitives(numbers), nulls: None }) => {
                let shared = converter.share(numbers, field.kind);
                ready[field.leaf] = shared.map(|bytes| LeafColumn::new(leaves[field.leaf], bytes));
            }
            Some(Array { values: ArrayValues::Coded(codes), nulls }) => {
                let own = &leaves[field.leaf..][..leaf_count(field.kind)];
                let converted = coded::convert(codes, nulls, (field, own), spelling);
                let Some(Converted { leaves, nulls }) = converted else { continue };
                for (place, column) in ready[field.leaf..].iter_mut().zip(leaves) {
                    *place = Some(column);
                }
                ready_nulls[field.leaf] = nulls;
            }
            _ => {}
        }
    }
    let sizes = leaves.iter().zip(&ready);
    let sizes = sizes.map(|(ty, ready)| if ready.is_some() { 0 } else { ty.native_bytes() });
    let mut filling = Filling::new(stored, rows, converter, sizes);

    // The rows that lack a required value, and the last field's flag with its missing rows.
    let (mut incomplete, mut previous) = (None, (None, None));
    for (field, position, spelling) in filler.sources() {
        let nulls = match ready[field.leaf] {
            Some(_) => ready_nulls[field.leaf].take(),
            None => filling.convert(field, leaves[field.leaf], position, spelling)?,
        };
        match field.present {
            Some(_) if previous.0 == field.present && previous.1 != nulls => return None,
            Some(flag) => filling.set_flags(flag, nulls.as_ref()),
            None if nulls.is_some() && filler.missing != Some(Missing::Skip) => return None,
            None => incomplete = NullBuffer::union(incomplete.as_ref(), nulls.as_ref()),
        }
        previous = (field.present, nulls);
    }

    let mut columns = filling.finish(leaves);
    for (column, ready) in columns.iter_mut().zip(ready) {
        if let Some(ready) = ready {
            *column = ready;
        }
    }
    let skipped = incomplete.as_ref().map_or(0, NullBuffer::null_count);
    if let Some(incomplete) = incomplete {
        let kept = Vec::from_iter(incomplete.valid_slices());
        columns.iter_mut().for_each(|column| keep_rows(column, &kept));
    }
    Some((ColumnBatch::new(rows - skipped, columns), skipped as u64))
}

/// Keeps only these ranges of a column's rows.
fn keep_rows(column: &mut LeafColumn, ranges: &[(usize, usize)]) {
    let (size, mut kept) = (column.ty.native_bytes(), Vec::with_capacity(column.bytes.len()));
    for (start, end) in ranges {
        kept.extend_from_slice(&column.bytes[start * size..end * size]);
    }
    column.bytes = kept.into();
}
