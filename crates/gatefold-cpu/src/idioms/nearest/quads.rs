//! Copies the numbers of a block of records into a form that suits vector code, whatever their own.

#![allow(unsafe_code)]

use gatefold_ir::{Field, Type};
use gatefold_tools::with_widest_vectors;

use crate::idioms::factor::Factor;
use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// So many records are searched at a time.
pub(super) const BLOCK_RECORDS: usize = 256;

/// How many numbers a [`Quad`] has.
pub(super) const QUAD: usize = 4;

/// Four numbers of one record, each plus its [`bias`]. A record's last is filled up with any numbers.
pub(super) type Quad = [u32; QUAD];

/// An item for each record of a block. Those after the block's last record mean nothing.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Column<T>(pub(super) [T; BLOCK_RECORDS]);

/// What is added to the numbers of a type so that none is negative.
pub(super) fn bias(ty: Type) -> u32 {
    u32::from(ty.signed) << (ty.bits - 1)
}

/// Makes a function that gives a pattern's low bits as a number of this type, plus its [`bias`].
#[inline(always)]
fn biased(ty: Type) -> impl Fn(u32) -> u32 + Copy {
    let (mask, bias) = (ty.mask() as u32, bias(ty));
    move |pattern| pattern & mask ^ bias
}

/// Reads factors of at most 32 bits, with a [`Source`] for every four.
pub(super) struct Loader(Vec<Source>);

struct Source {
    factors: Vec<Factor>,
    /// The first factor's place in a packed record, if the others' follow it and all are alike.
    array: Option<Field>,
}

impl Loader {
    pub(super) fn new(factors: &[Factor], shape: &Shape) -> Loader {
        let source = |factors: &[Factor]| {
            let first = shape.record.fields[factors[0].input];
            let follows = |(at, factor): (usize, &Factor)| {
                let field = shape.record.fields[factor.input];
                (field.offset, field.bytes) == (first.offset + at * first.bytes, first.bytes)
                    && factor.ty == factors[0].ty
            };
            Source {
                factors: factors.to_vec(),
                array: factors.iter().enumerate().all(follows).then_some(first),
            }
        };
        Loader(factors.chunks(QUAD).map(source).collect())
    }

    /// The columns that [`Loader::load`] fills.
    pub(super) fn room(&self) -> Vec<Column<Quad>> {
        vec![Column([[0; QUAD]; BLOCK_RECORDS]); self.0.len()]
    }

    pub(super) fn load(&self, block: Span, shape: &Shape, columns: &mut [Column<Quad>]) {
        for (source, column) in self.0.iter().zip(columns) {
            let quads = &mut column.0[..block.count];
            let is_done = match (source.array, block.leaves) {
                (Some(first), Leaves::Packed(bytes)) => {
                    let bytes = &bytes[first.offset..];
                    match first.bytes {
                        1 => source.load_arrays(bytes, shape.stride, quads, |[byte]| byte.into()),
                        2 => source.load_arrays(bytes, shape.stride, quads, |bytes| {
                            u16::from_le_bytes(bytes).into()
                        }),
                        4 => source.load_arrays(bytes, shape.stride, quads, u32::from_le_bytes),
                        _ => false,
                    }
                }
                _ => false,
            };
            if !is_done {
                source.gather(block, shape, quads);
            }
        }
    }
}

impl Source {
    /// Reads four leaves of `N` bytes at once from each record, unless the last has too few bytes after
    /// it for that. Returns whether it did.
    fn load_arrays<const N: usize>(
        &self,
        bytes: &[u8],
        stride: usize,
        quads: &mut [Quad],
        widen: impl Fn([u8; N]) -> u32,
    ) -> bool {
        let Some(bytes) = bytes.get(..(quads.len() - 1) * stride + QUAD * N) else { return false };
        let biased = biased(self.factors[0].ty);
        let mut copies;
        let leaves = if stride == QUAD * N {
            bytes.as_chunks().0
        } else {
            copies = Column([[[0; N]; QUAD]; BLOCK_RECORDS]);
            for (record, copy) in copies.0[..quads.len()].iter_mut().enumerate() {
                // SAFETY: `bytes` was cut to end with the last record's leaves. Checking each would take
                // longer than the copy.
                *copy = unsafe { bytes.as_ptr().add(record * stride).cast::<[_; QUAD]>().read() };
            }
            copies.0.as_flattened()
        };
        with_widest_vectors(
            quads.as_flattened_mut(),
            #[inline(always)]
            move |numbers| {
                for (number, &leaf) in numbers.iter_mut().zip(leaves) {
                    *number = biased(widen(leaf));
                }
            },
        );
        true
    }

    /// Reads one factor after another, from records in any layout.
    fn gather(&self, block: Span, shape: &Shape, quads: &mut [Quad]) {
        for (lane, factor) in self.factors.iter().enumerate() {
            let (biased, places) = (biased(factor.ty), &mut quads.as_flattened_mut()[lane..]);
            factor.gather_as(block, shape, places, QUAD, |pattern| biased(pattern as u32));
        }
    }
}
