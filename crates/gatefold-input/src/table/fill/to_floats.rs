//! Converts a whole column of stored numbers to `f32` or `f64`.
//!
//! A column with a NaN, which is a missing value, or with a number that is too large for its field
//! is refused, and left to its cells.

use arrow_buffer::NullBuffer;
use bytes::Bytes;
use gatefold_ir::float::FloatFormat;
use gatefold_tools::with_wide_vectors;

use crate::table::array::{Primitive, Primitives, Unit};

/// The stored bytes themselves, if they are already the column of a field of this format.
pub(super) fn share(numbers: Primitives, rows: usize, format: FloatFormat) -> Option<Bytes> {
    let is_same = matches!(
        (numbers.ty, format),
        (Primitive::Single, FloatFormat::Single) | (Primitive::Double, FloatFormat::Double)
    );
    let bytes = (is_same && numbers.stride == numbers.ty.bytes())
        .then(|| numbers.buffer.slice(numbers.offset..numbers.offset + rows * numbers.stride))?;
    (!has_nan(&bytes, format)).then_some(bytes)
}

/// Fills `column`, with zeros for nulls, or else leaves it all zeros.
pub(super) fn convert(
    numbers: Primitives,
    nulls: Option<&NullBuffer>,
    format: FloatFormat,
    column: &mut [u8],
) -> Option<()> {
    macro_rules! from {
        ($stored:ty) => {
            match format {
                FloatFormat::Single => {
                    numbers.for_each(column.as_chunks_mut().0.iter_mut(), |to, bytes| {
                        // A NaN marks a number that has become infinite.
                        let stored = <$stored>::from_le_bytes(bytes);
                        let fits = (stored as f32).is_finite() | (stored as f64).is_infinite();
                        *to = if fits { stored as f32 } else { f32::NAN }.to_le_bytes();
                    })
                }
                FloatFormat::Double => {
                    numbers.for_each(column.as_chunks_mut().0.iter_mut(), |to, bytes| {
                        *to = (<$stored>::from_le_bytes(bytes) as f64).to_le_bytes();
                    })
                }
            }
        };
    }
    match numbers.ty {
        Primitive::Single => from!(f32),
        Primitive::Double => from!(f64),
        Primitive::Integer(ty, Unit::Places(0)) => match (ty.bits, ty.signed) {
            (8, false) => from!(u8),
            (16, true) => from!(i16),
            (32, true) => from!(i32),
            (64, true) => from!(i64),
            _ => return None,
        },
        Primitive::Integer(..) => return None,
    }
    let size = format.leaf().native_bytes();
    if let Some(nulls) = nulls {
        (!nulls.inner()).set_indices().for_each(|row| column[row * size..][..size].fill(0));
    }
    if has_nan(column, format) {
        column.fill(0);
        return None;
    }
    Some(())
}

fn has_nan(bytes: &[u8], format: FloatFormat) -> bool {
    with_wide_vectors(
        #[inline(always)]
        || match format {
            FloatFormat::Single => bytes
                .as_chunks()
                .0
                .iter()
                .fold(false, |any, &it| any | f32::from_le_bytes(it).is_nan()),
            FloatFormat::Double => bytes
                .as_chunks()
                .0
                .iter()
                .fold(false, |any, &it| any | f64::from_le_bytes(it).is_nan()),
        },
    )
}
