//! Classifies and folds 32 bytes at a time.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use gatefold_ir::WordRule;

use super::Edges;

/// A rule in the form that the vector code needs. One exists only if the processor can run that.
pub(super) struct Classifier {
    /// For each low nibble, one bit for each high nibble with which it is an ASCII letter.
    rows: [u8; 16],
    /// All ones if the bytes from 0x80 up are letters.
    beyond_ascii: u32,
    /// The first of the 26 letters that change case.
    first_folded: u8,
}

impl Classifier {
    pub(super) fn new(rule: WordRule) -> Option<Classifier> {
        let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
        let mut rows = [0; 16];
        for letter in (0..0x80).filter(|&byte| rule.is_letter(byte)) {
            rows[usize::from(letter & 0xf)] |= 1 << (letter >> 4);
        }
        supported.then_some(Classifier {
            rows,
            beyond_ascii: if rule.is_letter(0x80) { u32::MAX } else { 0 },
            first_folded: if rule.fold_case(b'A') == b'A' { b'a' } else { b'A' },
        })
    }

    pub(super) fn find_edges(&self, edges: &mut Edges, window: &mut [u8], start: usize) {
        // SAFETY: `new` found the features that this function enables.
        unsafe { self.find_edges_with_avx2(edges, window, start) }
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn find_edges_with_avx2(&self, edges: &mut Edges, window: &mut [u8], start: usize) {
        let rows = u128::from_le_bytes(self.rows);
        let rows = _mm256_broadcastsi128_si256(_mm_set_epi64x((rows >> 64) as i64, rows as i64));
        let columns = _mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        // Moves the letters to fold to the bottom of the signed range, where one test finds them.
        let bias = _mm256_set1_epi8((0x80 - self.first_folded) as i8);
        let beyond_ascii = self.beyond_ascii;
        let classify = |half: &mut [u8; 32]| {
            // SAFETY: `half` has 32 bytes, and this load needs no alignment.
            let bytes = unsafe { _mm256_loadu_si256(half.as_ptr().cast()) };
            let folds =
                _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + 26), _mm256_add_epi8(bytes, bias));
            let folded = _mm256_xor_si256(bytes, _mm256_and_si256(folds, _mm256_set1_epi8(0x20)));
            // SAFETY: as for the load.
            unsafe { _mm256_storeu_si256(half.as_mut_ptr().cast(), folded) };
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(0xf));
            let column = _mm256_shuffle_epi8(columns, high);
            // The shuffle gives an empty row for bytes from 0x80 up.
            let hit = _mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), column);
            let letters = _mm256_movemask_epi8(_mm256_cmpeq_epi8(hit, column)) as u32;
            u64::from(letters | _mm256_movemask_epi8(bytes) as u32 & beyond_ascii)
        };
        edges.find(window, start, |group| {
            let halves = group.as_chunks_mut().0;
            classify(&mut halves[0]) | classify(&mut halves[1]) << 32
        });
    }
}
