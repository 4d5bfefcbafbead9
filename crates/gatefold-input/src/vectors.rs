//! Finds a byte among 64 at once.

#![allow(unsafe_code)]

/// One bit for each byte, from the lowest, which is set if the byte is the one sought.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn places_of(sought: u8, block: &[u8; 64]) -> u64 {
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

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use places_by_words as places_of;

/// The portable version, which takes eight bytes at a time.
#[cfg(any(test, not(target_arch = "x86_64")))]
pub(crate) fn places_by_words(sought: u8, block: &[u8; 64]) -> u64 {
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
        }
    }
}
