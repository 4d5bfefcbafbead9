//! Finds for many an `f32` the power of ten that makes its shortest decimal a whole number.

#![allow(unsafe_code)]

use super::cell::{Float, POWERS_OF_TEN, places_for};

/// With more, a product with ten to their power would not be exact.
const MAX_PLACES: i32 = 12;

/// A float's significand has this many bits of a fraction, less the bits of its exponent.
const FRACTION_BITS: i32 = f32::FRACTION_BITS as i32 + f32::MAX_EXP - 1;

/// Ten to the power of [`Float::most_places`]; or NaN, if that will not do.
const fn scale(places: i32) -> f64 {
    if let 1..=MAX_PLACES = places { POWERS_OF_TEN[places as usize] as f64 } else { f64::NAN }
}

/// The [`scale`] for each exponent.
static SCALES: [f64; 256] = {
    let (mut scales, mut exponent) = ([f64::NAN; 256], 0);
    while exponent < 256 {
        scales[exponent as usize] = scale(places_for(FRACTION_BITS - exponent));
        exponent += 1;
    }
    scales
};

/// Gives each little-endian float its [`scale`].
pub(super) fn look_up(singles: &[[u8; 4]], scales: &mut [f64]) {
    #[cfg(target_arch = "x86_64")]
    if gatefold_tools::VectorLevel::get() >= gatefold_tools::VectorLevel::Avx512 {
        // SAFETY: the processor has the feature that the function enables.
        return unsafe { in_registers(singles, scales) };
    }
    in_memory(singles, scales);
}

fn in_memory(singles: &[[u8; 4]], scales: &mut [f64]) {
    for (scale, &single) in scales.iter_mut().zip(singles) {
        *scale = SCALES[usize::from((u32::from_le_bytes(single) >> f32::FRACTION_BITS) as u8)];
    }
}

/// Two vectors hold a table of the scales by their places, from which one instruction picks eight.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn in_registers(singles: &[[u8; 4]], scales: &mut [f64]) {
    use std::arch::x86_64::*;
    use std::array::from_fn;
    use std::mem::transmute;

    const ENTRIES: usize = 16;
    let table: [f64; ENTRIES] = from_fn(|places| scale(places as i32));
    // SAFETY: both types are floats of the same size in all.
    let [low, high] = unsafe { transmute::<[f64; ENTRIES], [__m512d; 2]>(table) };
    let (groups, rest) = singles.as_chunks::<8>();
    for (scales, &singles) in scales.as_chunks_mut().0.iter_mut().zip(groups) {
        // SAFETY: both types are integers of the same size in all.
        let bits = unsafe { transmute::<[[u8; 4]; 8], __m256i>(singles) };
        let exponents = _mm256_srli_epi32(_mm256_slli_epi32(bits, 1), 24);
        // These are the steps of `places_for`.
        let negated = _mm256_sub_epi32(exponents, _mm256_set1_epi32(FRACTION_BITS));
        let product = _mm256_mullo_epi32(negated, _mm256_set1_epi32(78_913));
        let places = _mm256_sub_epi32(_mm256_setzero_si256(), _mm256_srai_epi32(product, 18));
        let entries = _mm256_min_epu32(places, _mm256_set1_epi32(ENTRIES as i32 - 1));
        let found = _mm512_permutex2var_pd(low, _mm512_cvtepu32_epi64(entries), high);
        // SAFETY: both types are floats of the same size in all.
        *scales = unsafe { transmute::<__m512d, [f64; 8]>(found) };
    }
    in_memory(rest, &mut scales[singles.len() - rest.len()..]);
}

#[test]
fn every_kind_of_processor_finds_the_same_scales() {
    let singles = Vec::from_iter((0..1027u32).map(|at| (at << 22).to_le_bytes()));
    let [found, expected] = [look_up, in_memory].map(|look_up| {
        let mut scales = vec![0.0; singles.len()];
        look_up(&singles, &mut scales);
        Vec::from_iter(scales.into_iter().map(f64::to_bits))
    });
    assert_eq!(found, expected);
}
