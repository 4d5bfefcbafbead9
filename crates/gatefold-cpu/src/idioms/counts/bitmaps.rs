//! Counts the values of bytes with AVX-512, several in each cycle.
//!
//! The bytes are first sorted into four groups by their top two bits. For a block of one group's bytes, a
//! bitmap shows which have each value of the low three bits, and another each value of the next three.
//! A value's count is then the number of bits that two bitmaps have in common.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::transmute;

use gatefold_tools::VectorLevel;

use super::bytes::VALUES;

const GROUPS: usize = 4;
const GROUP_VALUES: usize = VALUES / GROUPS;

/// The bytes in a vector.
const LANES: usize = 64;
/// So many bytes give one vector of each bitmap. They are also sorted at a time.
const STRIP: usize = LANES * u8::BITS as usize;
/// The strips in a block.
const STRIPS: usize = 8;
const BLOCK: usize = STRIPS * STRIP;

/// One exists only if the processor has the instructions for it.
pub(super) struct Bitmaps([Group; GROUPS]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Group {
    /// Each value's count, of which each lane has a share.
    counts: [[u64; 8]; GROUP_VALUES],
    /// The first `filled` have yet to be counted. Between strips, those are fewer than a block.
    waiting: [u8; BLOCK + STRIP],
    filled: usize,
}

impl Group {
    const EMPTY: Group = Group { counts: [[0; _]; _], waiting: [0; _], filled: 0 };
}

impl Bitmaps {
    pub(super) fn new() -> Option<Box<Bitmaps>> {
        (VectorLevel::get() >= VectorLevel::Avx512Bytes)
            .then(|| Box::new(Bitmaps([Group::EMPTY; GROUPS])))
    }

    /// Counts the first byte of each record, and returns the last few records, which it has left out.
    pub(super) fn add<'a, const STRIDE: usize>(
        &mut self,
        records: &'a [[u8; STRIDE]],
    ) -> &'a [[u8; STRIDE]] {
        let (strips, rest) = records.as_chunks();
        // SAFETY: `new` has found the features that the function enables.
        unsafe { add_strips(strips, &mut self.0) };
        rest
    }

    /// Adds its counts to these, and starts again.
    pub(super) fn drain(&mut self, totals: &mut [u64; VALUES]) {
        for (group, totals) in self.0.iter_mut().zip(totals.chunks_mut(GROUP_VALUES)) {
            for (total, lanes) in totals.iter_mut().zip(&group.counts) {
                *total += lanes.iter().sum::<u64>();
            }
            for &byte in &group.waiting[..group.filled] {
                totals[usize::from(byte) % GROUP_VALUES] += 1;
            }
            *group = Group::EMPTY;
        }
    }
}

#[inline(always)]
fn vector(bytes: [u8; LANES]) -> __m512i {
    // SAFETY: both types are integers of the same size in all.
    unsafe { transmute(bytes) }
}

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,avx512vpopcntdq,popcnt")]
fn add_strips<const STRIDE: usize>(strips: &[[[u8; STRIDE]; STRIP]], groups: &mut [Group; GROUPS]) {
    // For each lane, the place of its record in a vector; and for each vector, the lanes that it fills.
    let places = vector(from_fn(|lane| (lane * STRIDE % LANES) as u8));
    let lanes_from = |part: usize| u64::MAX << (part * LANES).div_ceil(STRIDE);
    for strip in strips {
        let mut filled: [usize; GROUPS] = from_fn(|group| groups[group].filled);
        for records in strip.as_chunks::<LANES>().0 {
            let mut bytes = _mm512_setzero_si512();
            for (part, &from) in records.as_flattened().as_chunks().0.iter().enumerate() {
                bytes = _mm512_mask_permutexvar_epi8(bytes, lanes_from(part), places, vector(from));
            }
            let tops = _mm512_and_si512(bytes, _mm512_set1_epi8(-(GROUP_VALUES as i8)));
            for (number, (group, filled)) in groups.iter_mut().zip(&mut filled).enumerate() {
                let top = _mm512_set1_epi8((number * GROUP_VALUES) as i8);
                let members = _mm512_cmpeq_epi8_mask(tops, top);
                // SAFETY: both types are integers of the same size in all.
                let packed: [u8; LANES] =
                    unsafe { transmute(_mm512_mask_compress_epi8(bytes, members, bytes)) };
                group.waiting[*filled..*filled + LANES].copy_from_slice(&packed);
                *filled += members.count_ones() as usize;
            }
        }
        for (group, filled) in groups.iter_mut().zip(filled) {
            if filled >= BLOCK {
                count_block(group);
                group.waiting.copy_within(BLOCK.., 0);
            }
            group.filled = filled % BLOCK;
        }
    }
}

/// Counts the first block of a group's waiting bytes.
#[target_feature(enable = "avx512f,avx512vpopcntdq")]
#[allow(clippy::needless_range_loop, reason = "each index is for several arrays")]
fn count_block(Group { counts, waiting, .. }: &mut Group) {
    let zero = _mm512_setzero_si512();
    let [mut lows, mut highs] = [[[zero; STRIPS]; 8]; 2];
    for (at, strip) in waiting.as_chunks::<STRIP>().0[..STRIPS].iter().enumerate() {
        let [a, b, c, d, e, f, ..] = bit_planes(strip);
        let (low, high) = (bitmaps([a, b, c]), bitmaps([d, e, f]));
        for value in 0..8 {
            (lows[value][at], highs[value][at]) = (low[value], high[value]);
        }
    }
    for (high, counts) in highs.iter().zip(counts.as_chunks_mut::<8>().0) {
        for (low, count) in lows.iter().zip(counts) {
            // SAFETY: both types are integers of the same size in all.
            let mut sum: __m512i = unsafe { transmute(*count) };
            for at in 0..STRIPS {
                let both = _mm512_and_si512(high[at], low[at]);
                sum = _mm512_add_epi64(sum, _mm512_popcnt_epi64(both));
            }
            // SAFETY: as above.
            *count = unsafe { transmute::<__m512i, [u64; 8]>(sum) };
        }
    }
}

/// Transposes matrices of eight by eight bits, so that vector n has bit n of every byte.
#[target_feature(enable = "avx512f")]
#[inline]
fn bit_planes(strip: &[u8; STRIP]) -> [__m512i; 8] {
    /// The truth table of `if mask { a } else { b }`.
    const SELECT: i32 = 0xca;
    let mut rows: [__m512i; 8] = from_fn(|row| vector(strip.as_chunks().0[row]));
    macro_rules! swap {
        ($step:literal, $mask:literal, $($row:literal)*) => {$(
            let (a, b, mask) = (rows[$row], rows[$row + $step], _mm512_set1_epi8($mask));
            rows[$row] = _mm512_ternarylogic_epi64(mask, a, _mm512_slli_epi64(b, $step), SELECT);
            rows[$row + $step] =
                _mm512_ternarylogic_epi64(mask, _mm512_srli_epi64(a, $step), b, SELECT);
        )*};
    }
    swap!(1, 0x55, 0 2 4 6);
    swap!(2, 0x33, 0 1 4 5);
    swap!(4, 0x0f, 0 1 2 3);
    rows
}

/// For each value of three bits, whose planes are these, a bitmap of the bytes that have it.
#[target_feature(enable = "avx512f")]
#[inline]
fn bitmaps([low, middle, high]: [__m512i; 3]) -> [__m512i; 8] {
    macro_rules! each {
        ($($value:literal)*) => { [$(_mm512_ternarylogic_epi64(high, middle, low, 1 << $value)),*] };
    }
    each!(0 1 2 3 4 5 6 7)
}
