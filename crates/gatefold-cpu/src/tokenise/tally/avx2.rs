//! Looks up eight words at a time. Each vector holds a word of a group's first half, and the word
//! four places after it.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use gatefold_tools::VectorLevel;
use std::array::from_fn;
use std::mem::transmute;

use gatefold_ir::word::HEAD_BYTES;

use super::{FACTORS, GROUP, Place, SLOT_BITS, SLOTS, Slots};

const HALF: usize = GROUP / 2;

/// One exists only if the processor has AVX2.
pub(super) struct Counter {
    /// For each group, its words and their slots. A second loop over these keeps many more cache
    /// misses in flight than one loop could.
    groups: Vec<([__m256i; HALF], [u32; GROUP])>,
}

impl Counter {
    pub(super) fn new() -> Option<Counter> {
        (VectorLevel::get() >= VectorLevel::Avx2).then(|| Counter { groups: Vec::new() })
    }

    /// See [`super::Tally::count`].
    pub(super) fn count(
        &mut self,
        text: &[u8],
        groups: &[[Place; GROUP]],
        slots: &mut Slots,
        missed: &mut [u8],
    ) {
        // SAFETY: `new` found the feature that these functions enable.
        unsafe {
            self.read(text, groups);
            self.look_up(slots, missed);
        }
    }

    #[target_feature(enable = "avx2")]
    fn read(&mut self, text: &[u8], groups: &[[Place; GROUP]]) {
        let edges = groups.as_flattened().as_flattened();
        let last = edges.iter().fold(0, |last, &edge| last.max(edge)) as usize;
        assert!(text.len().checked_sub(HEAD_BYTES).is_some_and(|most| last <= most));
        let (factors, counting): ([u32; 4], [u8; 16]) = (FACTORS, from_fn(|at| at as u8));
        let (factors, counting) = (load(&factors, &factors), load(&counting, &counting));
        if self.groups.len() < groups.len() {
            self.groups.resize(groups.len(), ([_mm256_setzero_si256(); _], [0; _]));
        }
        for (group, read) in groups.iter().zip(&mut self.groups) {
            let twos = group.as_chunks::<2>().0;
            let [a, b] = [0, 1].map(|at| load(&twos[at], &twos[at + 2]));
            let lengths = _mm256_sub_epi32(_mm256_setzero_si256(), _mm256_hsub_epi32(a, b));
            let are_long = _mm256_cmpgt_epi32(lengths, _mm256_set1_epi32(HEAD_BYTES as i32));
            let lengths = _mm256_andnot_si256(are_long, lengths);
            let words: [__m256i; HALF] = from_fn(|at| {
                // SAFETY: the assertion above has shown that 16 bytes follow every edge.
                let head = |[start, _]: Place| unsafe {
                    &*text.as_ptr().add(start as usize).cast::<[u8; HEAD_BYTES]>()
                };
                let length = _mm256_shuffle_epi8(lengths, _mm256_set1_epi8(4 * at as i8));
                let heads = load(head(group[at]), head(group[at + HALF]));
                _mm256_and_si256(heads, _mm256_cmpgt_epi8(length, counting))
            });
            let [a, b, c, d] = words.map(|two| _mm256_mullo_epi32(two, factors));
            let sums = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
            let slots = _mm256_srli_epi32::<{ (u32::BITS - SLOT_BITS) as i32 }>(sums);
            // SAFETY: any 32 bytes are eight integers.
            *read = (words, unsafe { transmute::<__m256i, [u32; GROUP]>(slots) });
        }
    }

    #[target_feature(enable = "avx2")]
    fn look_up(&self, slots: &mut Slots, missed: &mut [u8]) {
        let (held, repeats) = (&*slots.words, &mut *slots.repeats);
        for ((words, places), missed) in self.groups.iter().zip(missed) {
            let places = places.map(|place| place as usize % SLOTS);
            let [a, b, c, d] = from_fn(|at| {
                _mm256_cmpeq_epi64(words[at], load(&held[places[at]], &held[places[at + HALF]]))
            });
            places.into_iter().for_each(|place| repeats[place] += 1);
            let equal = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let found = _mm256_cmpeq_epi32(equal, _mm256_set1_epi32(-1));
            *missed = !_mm256_movemask_ps(_mm256_castsi256_ps(found)) as u8;
        }
    }
}

/// A vector of two arrays of integers, each of 16 bytes.
#[inline]
#[target_feature(enable = "avx2")]
fn load<T: Copy>(low: &T, high: &T) -> __m256i {
    const { assert!(size_of::<T>() == 16) };
    // SAFETY: each has 16 bytes without padding, and this load needs no alignment.
    unsafe { _mm256_loadu2_m128i((&raw const *high).cast(), (&raw const *low).cast()) }
}
