//! The numbers that a job takes from its records in order to multiply them.

#![allow(unsafe_code)]

use gatefold_ir::{Field, Type};

use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// The low bits of one of the record's leaves, read as a number of this type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Factor {
    pub(super) input: usize,
    /// It has at most 64 bits, and no more than the leaf.
    pub(super) ty: Type,
}

impl Factor {
    /// For each record, stores a pattern whose low bits are the factor's. They go to every `step`th place.
    pub(super) fn gather(self, records: Span, shape: &Shape, places: &mut [u64], step: usize) {
        let (bytes, stride) = match records.leaves {
            Leaves::Packed(bytes) => {
                (&bytes[shape.record.fields[self.input].offset..], shape.stride)
            }
            Leaves::Columns { columns, first } => {
                let size = columns[self.input].ty.native_bytes();
                (&columns[self.input].bytes[first * size..], size)
            }
        };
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
                *places.get_unchecked_mut(record * step) = u64::from_le(word);
            }
        }
        let field = Field { offset: 0, bytes: self.ty.bits.div_ceil(8) as usize, ty: self.ty };
        for record in whole..records.count {
            places[record * step] = field.read(&bytes[record * stride..]) as u64;
        }
    }
}

/// Reads the low bits of a pattern as a number of this type. One of 64 unsigned bits wraps.
#[inline(always)]
pub(super) fn number(ty: Type, pattern: u64) -> i64 {
    let sign = u64::from(ty.signed) << (ty.bits - 1);
    ((pattern & u64::MAX >> (64 - ty.bits)) ^ sign).wrapping_sub(sign) as i64
}
