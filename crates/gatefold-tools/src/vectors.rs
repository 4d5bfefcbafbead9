//! Finds a byte among 64 at once, and lists the places that were found.

#![allow(unsafe_code)]

use crate::with_wide_vectors;

/// For each byte, the places of its set bits, and then anything.
const SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        at += 1;
    }
    table
};

/// The vector instructions that some work may use.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// Only [`with_byte_vectors`] sets this, once it has found the features that it enables.
    has_avx512: bool,
}

/// Like [`with_wide_vectors`], but with AVX-512 where the processor has its instructions for bytes.
/// Older processors with AVX-512 lack those, and would slow their clocks for it.
#[inline(always)]
pub fn with_byte_vectors<T>(work: impl FnOnce(Vectors) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vpopcntdq")]
        fn with_avx512<T>(work: impl FnOnce(Vectors) -> T) -> T {
            work(Vectors { has_avx512: true })
        }
        if crate::VectorLevel::get() >= crate::VectorLevel::Avx512Bytes {
            // SAFETY: the processor has the features that the function enables.
            return unsafe { with_avx512(work) };
        }
    }
    with_wide_vectors(
        #[inline(always)]
        || work(Vectors { has_avx512: false }),
    )
}

impl Vectors {
    /// The same as [`places_of`].
    #[inline(always)]
    pub fn places_of(self, sought: u8, block: &[u8; 64]) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx512 {
            use std::arch::x86_64::*;
            // SAFETY: the processor has AVX-512BW, and this load of 64 bytes needs no alignment.
            return unsafe {
                let bytes = _mm512_loadu_si512(block.as_ptr().cast());
                _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(sought as i8))
            };
        }
        places_of(sought, block)
    }

    /// Writes the place of each set bit, plus an offset, to the start of `room`. Any numbers may follow.
    #[inline(always)]
    pub fn list_places(self, bits: u64, offset: u32, room: &mut [u32; 64]) {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx512 {
            use std::arch::x86_64::*;
            let all: [u8; 64] = std::array::from_fn(|place| place as u8);
            // SAFETY: the processor has AVX-512F and VBMI2. `all` and each `part` have 64 bytes, and
            // the load and the store need no alignment.
            unsafe {
                let mut places =
                    _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(all.as_ptr().cast()));
                for (number, part) in room.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                    let wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
                    let moved = _mm512_add_epi32(wide, _mm512_set1_epi32(offset as i32));
                    _mm512_storeu_si512(part.as_mut_ptr().cast(), moved);
                    if bits.count_ones() as usize <= 16 * (number + 1) {
                        break;
                    }
                    places = _mm512_alignr_epi32::<4>(places, places);
                }
            }
            return;
        }
        list_bits::<8>(bits, room, |bits| offset + bits.trailing_zeros());
    }

    /// The same as [`Vectors::list_places`], where about a third of the bits are set.
    #[inline(always)]
    pub fn list_many_places(self, bits: u64, mut offset: u32, room: &mut [u32; 64]) {
        if self.has_avx512 {
            return self.list_places(bits, offset, room);
        }
        // Writing eight places for each byte costs less than finding out how many it has.
        let mut found = 0;
        for byte in bits.to_le_bytes() {
            room[found..][..8]
                .copy_from_slice(&SET_BITS[usize::from(byte)].map(|bit| offset + bit));
            found += byte.count_ones() as usize;
            offset += 8;
        }
    }
}

/// The first eight bytes, or all if there are fewer, as a little-endian number.
#[inline(always)]
pub fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)),
    }
}

/// Writes an entry for each set bit to the start of `room`, given the bits from that one up. Making
/// `STEP` at a time, needed or not, spares most branches that cannot be predicted.
#[inline(always)]
pub fn list_bits<const STEP: usize>(
    mut bits: u64,
    room: &mut [u32; 64],
    entry: impl Fn(u64) -> u32,
) {
    for step in room.as_chunks_mut::<STEP>().0 {
        for place in step {
            *place = entry(bits);
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}

/// One bit for each byte, from the lowest, which is set if the byte is the one sought.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn places_of(sought: u8, block: &[u8; 64]) -> u64 {
    use std::arch::x86_64::*;
    let mut places = 0;
    for (number, part) in block.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: every x86-64 has SSE2, `part` has 16 bytes, and this load needs no alignment.
        let found = unsafe {
            let bytes = _mm_loadu_si128(part.as_ptr().cast());
            _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(sought as i8)))
        };
        places |= u64::from(found as u16) << (16 * number);
    }
    places
}

/// The same for NEON, which has no instruction that takes one bit from each lane.
#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn places_of(sought: u8, block: &[u8; 64]) -> u64 {
    use std::arch::aarch64::*;
    let weights: [u8; 16] = std::array::from_fn(|place| 1 << (place % 8));
    // SAFETY: every AArch64 with an operating system has NEON, and each load is of 16 bytes of an
    // array, with no need of alignment.
    unsafe {
        let [a, b, c, d] = std::array::from_fn(|number| {
            let bytes = vld1q_u8(block.as_chunks::<16>().0[number].as_ptr());
            vandq_u8(vceqq_u8(bytes, vdupq_n_u8(sought)), vld1q_u8(weights.as_ptr()))
        });
        // Adding neighbours three times leaves one byte for every eight.
        let fours = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use places_by_words as places_of;

/// The portable version, which takes eight bytes at a time.
#[cfg(any(test, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn places_by_words(sought: u8, block: &[u8; 64]) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    u64::from_le_bytes(std::array::from_fn(|number| {
        let word = u64::from_le_bytes(block.as_chunks().0[number]);
        let differences = word ^ u64::from_le_bytes([sought; 8]);
        let zeros = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        // The product gathers each byte's top bit in its own top byte.
        (zeros.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_processor_finds_the_same_places() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let block = [(); 64].map(|()| *random.choice(b",-\xac\0\xff").unwrap());
            let expected = block.iter().rfold(0, |high, &byte| high << 1 | u64::from(byte == b','));
            assert_eq!([places_of(b',', &block), places_by_words(b',', &block)], [expected; 2]);

            let bits = (0..random.usize(..3)).fold(expected, |bits, _| bits | random.u64(..));
            let places = Vec::from_iter((0..64).filter(|at| bits >> at & 1 == 1).map(|at| at + 7));
            for vectors in [with_byte_vectors(|widest| widest), Vectors { has_avx512: false }] {
                assert_eq!(vectors.places_of(b',', &block), expected);
                for list in [Vectors::list_places, Vectors::list_many_places] {
                    let mut room = [0; 64];
                    list(vectors, bits, 7, &mut room);
                    assert_eq!(room[..places.len()], places);
                }
            }
        }
    }
}
