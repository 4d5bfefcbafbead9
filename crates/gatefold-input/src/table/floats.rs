//! Takes a block's binary floats as they are, for the numeric stock jobs.

use super::array::{Array, ArrayValues, Primitive, Primitives};
use super::batch::{Batch, Form};
use super::block::Block;

/// The numbers at the positions that the block was cut for, if all are finite floats of one size.
/// Otherwise the block is given back, to be read by its cells.
pub(super) fn take(block: Box<dyn Block>, positions: &[usize]) -> Result<Batch, Box<dyn Block>> {
    let (form, bytes) = match block.packed_rows() {
        Some((types, bytes)) if let Some(form) = common_form(&types) => (form, bytes),
        _ if let Some((form, bytes)) = gather(&*block, positions) => (form, bytes.into()),
        _ => return Err(block),
    };
    if !form.are_finite(&bytes) {
        return Err(block);
    }
    // With the block gone, the bytes have one owner and become a vector without a copy.
    drop(block);
    Ok(Batch::of_floats(form, positions.len(), bytes.into()))
}

fn common_form(types: &[Primitive]) -> Option<Form> {
    match types.first().filter(|&first| types.iter().all(|ty| ty == first))? {
        Primitive::Single => Some(Form::Single),
        Primitive::Double => Some(Form::Double),
        Primitive::Integer(..) => None,
    }
}

/// The floats of some columns, row by row, unless any is null.
fn gather(block: &dyn Block, positions: &[usize]) -> Option<(Form, Vec<u8>)> {
    let stored = block.columns()?;
    let column = |&position: &usize| match stored.array(position)? {
        Array { values: ArrayValues::Coded(coded), nulls: None } => {
            Some((without_nulls(coded.distinct.array(0)?)?, Some(coded.codes)))
        }
        array => Some((without_nulls(array)?, None)),
    };
    let columns: Vec<Source> = positions.iter().map(column).collect::<Option<_>>()?;
    let form = common_form(&Vec::from_iter(columns.iter().map(|(numbers, _)| numbers.ty)))?;
    let bytes = match form {
        Form::Single => interleave::<4>(&columns, block.max_rows()),
        _ => interleave::<8>(&columns, block.max_rows()),
    };
    Some((form, bytes))
}

/// A column's numbers, or those of its dictionary with each row's code.
type Source<'a> = (Primitives<'a>, Option<&'a [u32]>);

fn without_nulls(array: Array<'_>) -> Option<Primitives<'_>> {
    match array {
        Array { values: ArrayValues::Primitives(numbers), nulls: None } => Some(numbers),
        _ => None,
    }
}

fn interleave<const BYTES: usize>(columns: &[Source], rows: usize) -> Vec<u8> {
    let sources = columns.iter().map(|(it, codes)| (&it.buffer[it.offset..], it.stride, *codes));
    let sources = Vec::from_iter(sources);
    let mut values = vec![[0; BYTES]; rows * columns.len()];
    for (row, places) in values.chunks_exact_mut(columns.len()).enumerate() {
        for (place, &(bytes, stride, codes)) in places.iter_mut().zip(&sources) {
            let start = stride * codes.map_or(row, |codes| codes[row] as usize);
            place.copy_from_slice(&bytes[start..start + BYTES]);
        }
    }
    values.into_flattened()
}
