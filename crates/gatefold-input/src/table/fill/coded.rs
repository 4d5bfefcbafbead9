//! Fills a field from a column of dictionary codes. The dictionary is converted once for all the blocks
//! that share it, and each row then only looks up its leaves.

use std::sync::PoisonError;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use bytes::Bytes;
use gatefold_ir::{Column, ColumnKind, LeafColumn, Type};

use super::filling::Filling;
use super::primitives::Converter;
use crate::table::array::{Array, ArrayValues, Coded, Converted};
use crate::table::cell::Spelling;

/// Returns none if some value of the dictionary does not suit the field, though no row may have it.
/// `leaves` are the field's own.
pub(super) fn convert(
    coded: Coded,
    nulls: Option<&NullBuffer>,
    (field, leaves): (&Column, &[Type]),
    spelling: &Spelling,
) -> Option<Converted> {
    let mut known = coded.converted.lock().unwrap_or_else(PoisonError::into_inner);
    let convert = || convert_dictionary(coded, field, leaves, spelling);
    let dictionary = known.entry(field.leaf).or_insert_with(convert).clone()?;
    drop(known);

    let codes = coded.codes;
    let missing = dictionary.nulls.map(|own| {
        BooleanBuffer::collect_bool(codes.len(), |row| own.is_valid(codes[row] as usize)).into()
    });
    let look_up = |LeafColumn { ty, bytes, texts }| {
        let look_up = match Type::native_bytes(ty) {
            1 => look_up::<1>,
            2 => look_up::<2>,
            4 => look_up::<4>,
            8 => look_up::<8>,
            _ => look_up::<16>,
        };
        LeafColumn { ty, bytes: look_up(&bytes, codes, nulls), texts }
    };
    Some(Converted {
        leaves: dictionary.leaves.into_iter().map(look_up).collect(),
        nulls: NullBuffer::union(nulls, missing.as_ref()).filter(|all| all.null_count() > 0),
    })
}

fn convert_dictionary(
    Coded { distinct, distinct_count: rows, .. }: Coded,
    field: &Column,
    leaves: &[Type],
    spelling: &Spelling,
) -> Option<Converted> {
    let mut converter = Converter::new(rows);
    match distinct.array(0) {
        Some(Array { values: ArrayValues::Primitives(numbers), nulls: None })
            if let Some(bytes) = converter.share(numbers, field.kind) =>
        {
            let leaves = vec![LeafColumn::new(leaves[0], bytes)];
            return Some(Converted { leaves, nulls: None });
        }
        Some(Array { values: ArrayValues::Primitives(_), .. }) => {}
        _ if matches!(field.kind, ColumnKind::Text(_) | ColumnKind::Str | ColumnKind::Enum(_)) => {}
        // Reading text as a number can settle its column's currency, which an unused value must not.
        _ => return None,
    }
    let mut filling =
        Filling::new(distinct, rows, converter, leaves.iter().map(|ty| ty.native_bytes()));
    let nulls = filling.convert(&Column { leaf: 0, ..field.clone() }, leaves[0], 0, spelling)?;
    Some(Converted { leaves: filling.finish(leaves), nulls })
}

/// The value of each code, but zeros for a null.
fn look_up<const BYTES: usize>(values: &[u8], codes: &[u32], nulls: Option<&NullBuffer>) -> Bytes {
    let values: &[[u8; BYTES]] = values.as_chunks().0;
    let mut found = Vec::from_iter(codes.iter().map(|&code| values[code as usize]));
    if let Some(nulls) = nulls {
        (!nulls.inner()).set_indices().for_each(|row| found[row] = [0; BYTES]);
    }
    found.into_flattened().into()
}
