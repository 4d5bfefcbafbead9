//! The numbers that a job takes from its records in order to compute with them.

#![allow(unsafe_code)]

use gatefold_ir::{Field, Type};

use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// The low bits of one of the record's leaves, read as a number of this type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Factor {
    pub(crate) input: usize,
    /// It has at most 64 bits, and no more than the leaf.
    pub(crate) ty: Type,
}

impl Factor {
    /// The bytes from the first record's leaf on, and how far each record's is after the one before.
    pub(crate) fn locate<'a>(self, records: Span<'a>, shape: &Shape) -> (&'a [u8], usize) {
        match records.leaves {
            Leaves::Packed(bytes) => {
                (&bytes[shape.record.fields[self.input].offset..], shape.stride)
            }
            Leaves::Columns { columns, first } => {
                let size = columns[self.input].ty.native_bytes();
                (&columns[self.input].bytes[first * size..], size)
            }
        }
    }

    /// For each record, stores a pattern whose low bits are the factor's. They go to every `step`th place.
    pub(crate) fn gather(self, records: Span, shape: &Shape, places: &mut [u64], step: usize) {
        self.gather_as(records, shape, places, step, |pattern| pattern);
    }

    /// The same, but stores what `convert` makes of each pattern.
    #[inline(always)]
    pub(crate) fn gather_as<T>(
        self,
        records: Span,
        shape: &Shape,
        places: &mut [T],
        step: usize,
        convert: impl Fn(u64) -> T,
    ) {
        let (bytes, stride) = self.locate(records, shape);
        // All but the last few are followed by enough bytes for one load of a word.
        let whole = bytes.len().checked_sub(size_of::<u64>()).map_or(0, |spare| spare / stride + 1);
        let whole = whole.min(records.count);
        assert!(
            whole == 0 || (whole - 1).checked_mul(step).is_some_and(|last| last < places.len())
        );
        for record in 0..whole {
            // SAFETY: the last word and the last place were both shown to be in bounds. Checking
            // each would take longer than the copy.
            unsafe {
                let word = bytes.as_ptr().add(record * stride).cast::<u64>().read_unaligned();
                *places.get_unchecked_mut(record * step) = convert(u64::from_le(word));
            }
        }
        let field = Field { offset: 0, bytes: self.ty.bits.div_ceil(8) as usize, ty: self.ty };
        for record in whole..records.count {
            places[record * step] = convert(field.read(&bytes[record * stride..]) as u64);
        }
    }
}

/// Reads the low bits of a pattern as a number of this type. One of 64 unsigned bits wraps.
#[inline(always)]
pub(crate) fn number(ty: Type, pattern: u64) -> i64 {
    let sign = u64::from(ty.signed) << (ty.bits - 1);
    ((pattern & u64::MAX >> (64 - ty.bits)) ^ sign).wrapping_sub(sign) as i64
}
