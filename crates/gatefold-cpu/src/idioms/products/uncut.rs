//! Multiplies rows of unsigned numbers without cutting them, where AVX-512 has multipliers of 52 bits.
//!
//! A product then takes two instructions, where [`tile`](super::tile) takes eight.

#![allow(unsafe_code)]

use gatefold_ir::Type;
use gatefold_tools::VectorLevel;

use super::limbs::{LANES, Rows};
use super::tile::Sums;

const BITS: u32 = 52;

/// One exists only if the processor has those multipliers.
#[derive(Clone, Copy)]
pub(super) struct Uncut(());

impl Uncut {
    /// Returns `None` unless it can multiply numbers of these types.
    pub(super) fn new(mut types: impl Iterator<Item = Type>) -> Option<Uncut> {
        let fit = types.all(|ty| !ty.signed && ty.bits <= BITS);
        (fit && VectorLevel::get() >= VectorLevel::Avx512Bytes).then_some(Uncut(()))
    }

    /// The rows have at most 4,096 numbers, so that each half of their products adds up in 64 bits.
    pub(super) fn multiply(self, left: Rows, right: Rows) -> Sums {
        assert!(left[0].len().max(right[0].len()) * LANES <= 1 << (u64::BITS - BITS));
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `new` has found the feature that the function enables.
        return unsafe { ifma(left, right) };
        #[cfg(not(target_arch = "x86_64"))]
        unreachable!("only x86 has the multipliers")
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512ifma")]
fn ifma([a0, a1]: Rows, [b0, b1]: Rows) -> Sums {
    use std::arch::x86_64::*;

    // SAFETY: both types are integers of the same size in all.
    let load = |numbers: &[u64; 8]| unsafe { std::mem::transmute::<[u64; 8], __m512i>(*numbers) };
    let add = |[low, high]: [__m512i; 2], a, b| {
        [
            _mm512_madd52lo_epu64(low, load(a), load(b)),
            _mm512_madd52hi_epu64(high, load(a), load(b)),
        ]
    };
    let [mut s00, mut s01, mut s10, mut s11] = [[_mm512_setzero_si512(); 2]; 4];
    for (((a0, a1), b0), b1) in a0.iter().zip(a1).zip(b0).zip(b1) {
        [s00, s01, s10, s11] =
            [add(s00, a0, b0), add(s01, a0, b1), add(s10, a1, b0), add(s11, a1, b1)];
    }
    let sum = |half| i128::from(_mm512_reduce_add_epi64(half) as u64);
    let total = |[low, high]: [__m512i; 2]| sum(low) + (sum(high) << BITS);
    [[total(s00), total(s01)], [total(s10), total(s11)]]
}
