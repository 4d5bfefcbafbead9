//! Multiplies two rows by two rows, exactly.
//!
//! By Karatsuba's method, a product of two numbers takes three products of limbs: of the low limbs,
//! of the high limbs, and of the limbs' sums. Each kind is added up in 64 bits. A floating-point
//! matrix kernel would need at least five products to round nothing.
//!
//! The compiler does not reliably keep such sums in vector registers, so x86 and NEON have explicit
//! code.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use gatefold_tools::VectorLevel;

use super::limbs::{LIMB_BITS, Rows, TILE};

/// The sum of products of each row of one tile with each row of another. It wraps at 128 bits.
pub(super) type Sums = [[i128; TILE]; TILE];

/// So many products of limbs can be added up in 64 bits.
pub(super) const MAX_TERMS: usize = 63;

/// Multiplies the rows, with the widest vectors that the processor has.
pub(super) fn multiply(left: Rows, right: Rows) -> Sums {
    #[cfg(target_arch = "x86_64")]
    {
        if VectorLevel::get() >= VectorLevel::Avx512 {
            // SAFETY: the processor has the feature that the function enables.
            return unsafe { explicit::avx512(left, right) };
        }
        if VectorLevel::get() >= VectorLevel::Avx2 {
            // SAFETY: as above.
            return unsafe { explicit::avx2(left, right) };
        }
    }
    #[cfg(target_arch = "aarch64")]
    if std::arch::is_aarch64_feature_detected!("neon") {
        // SAFETY: the processor has the feature that the function enables.
        return unsafe { explicit::neon(left, right) };
    }
    if cfg!(target_pointer_width = "64") { rejoined(left, right) } else { portable(left, right) }
}

/// Adds to `total` the products whose three kinds have these sums, lane by lane. The sums of the
/// middle kind may have wrapped.
#[inline(always)]
fn add<const N: usize>(total: &mut i128, [low, middle, high]: [[i64; N]; 3]) {
    // Each lane's total is cut at this bit, so that both parts of eight lanes add up in 64 bits.
    const CUT: u32 = 61;
    let (mut above, mut below) = (0i64, 0u64);
    for lane in 0..N {
        let (low, high) = (low[lane], high[lane]);
        let cross = middle[lane].wrapping_sub(low).wrapping_sub(high);
        above += (high + ((cross + (low >> LIMB_BITS)) >> LIMB_BITS)) >> (CUT - 2 * LIMB_BITS);
        let wrapped = low.wrapping_add(cross << LIMB_BITS).wrapping_add(high << (2 * LIMB_BITS));
        below += wrapped as u64 % (1 << CUT);
    }
    *total = total.wrapping_add((i128::from(above) << CUT) + i128::from(below));
}

/// Joins the limbs again. Without vectors for them, one multiplication of 64 bits is fastest.
fn rejoined([a0, a1]: Rows, [b0, b1]: Rows) -> Sums {
    let join = |limbs: &u64| i64::from(*limbs as i32) + (*limbs as i64 >> 32 << LIMB_BITS);
    let [a0, a1, b0, b1] = [a0, a1, b0, b1].map(|row| row.as_flattened().iter().map(join));
    let mut sums = Sums::default();
    for (left, right) in a0.zip(a1).zip(b0.zip(b1)) {
        for (a, sums) in <[i64; TILE]>::from(left).into_iter().zip(&mut sums) {
            for (b, sum) in <[i64; TILE]>::from(right).into_iter().zip(sums) {
                *sum = sum.wrapping_add(i128::from(a) * i128::from(b));
            }
        }
    }
    sums
}

/// It needs only multiplications of 32 bits.
fn portable(left: Rows, right: Rows) -> Sums {
    let dot = |a: usize, b: usize| {
        let [a, b] = [left[a], right[b]].map(|row| row.as_flattened().chunks(MAX_TERMS / 8 * 8));
        let mut total = 0;
        for (a, b) in a.zip(b) {
            let (mut low, mut middle, mut high) = (0, 0i64, 0);
            for (&a, &b) in a.iter().zip(b) {
                let [a_low, a_high, b_low, b_high] =
                    [a, a >> 32, b, b >> 32].map(|limb| limb as i32);
                low += i64::from(a_low) * i64::from(b_low);
                middle = middle.wrapping_add(i64::from(a_low + a_high) * i64::from(b_low + b_high));
                high += i64::from(a_high) * i64::from(b_high);
            }
            add(&mut total, [[low], [middle], [high]]);
        }
        total
    };
    std::array::from_fn(|a| std::array::from_fn(|b| dot(a, b)))
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod explicit {
    #[cfg(target_arch = "aarch64")]
    use std::arch::aarch64::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;
    use std::array::from_fn;
    use std::mem::transmute;

    use super::{MAX_TERMS, Rows, Sums, add};
    use crate::idioms::products::limbs::{LANES, Limbs};

    /// Defines the function for one size of vector. Its multiplier reads the low half of each lane.
    macro_rules! multiply {
        ($name:ident, $feature:literal, $vector:ty, $zero:ident, $shift:ident, $add_halves:ident, $add:ident, $mul:ident) => {
            #[target_feature(enable = $feature)]
            pub(super) fn $name(left: Rows, right: Rows) -> Sums {
                const N: usize = size_of::<$vector>() / size_of::<Limbs>();
                let load = |numbers: &[Limbs; LANES], part: usize| {
                    let numbers: [Limbs; N] = numbers.as_chunks().0[part];
                    // SAFETY: both types are integers of the same size in all.
                    unsafe { transmute::<[Limbs; N], $vector>(numbers) }
                };
                // These are written out, as a loop that is not unrolled keeps its sums in memory.
                let multiply_add = |sums: [$vector; 4], [a0, a1, b0, b1]: [$vector; 4]| {
                    [
                        $add(sums[0], $mul(a0, b0)),
                        $add(sums[1], $mul(a0, b1)),
                        $add(sums[2], $mul(a1, b0)),
                        $add(sums[3], $mul(a1, b1)),
                    ]
                };
                let mut totals = Sums::default();
                for start in (0..left[0].len()).step_by(MAX_TERMS) {
                    let terms = start..left[0].len().min(start + MAX_TERMS);
                    let [a0, a1, b0, b1] = [
                        &left[0][terms.clone()],
                        &left[1][terms.clone()],
                        &right[0][terms.clone()],
                        &right[1][terms],
                    ];
                    for part in 0..LANES / N {
                        let [mut low, mut middle, mut high] = [[$zero(); 4]; 3];
                        for (((a0, a1), b0), b1) in a0.iter().zip(a1).zip(b0).zip(b1) {
                            let x =
                                [load(a0, part), load(a1, part), load(b0, part), load(b1, part)];
                            low = multiply_add(low, x);
                            let y = from_fn(|at| $shift::<32>(x[at]));
                            high = multiply_add(high, y);
                            middle = multiply_add(middle, from_fn(|at| $add_halves(x[at], y[at])));
                        }
                        for (at, total) in totals.as_flattened_mut().iter_mut().enumerate() {
                            let sums = [low[at], middle[at], high[at]];
                            // SAFETY: as above.
                            add(total, unsafe { transmute::<[$vector; 3], [[i64; N]; 3]>(sums) });
                        }
                    }
                }
                totals
            }
        };
    }

    #[cfg(target_arch = "x86_64")]
    multiply!(
        avx512,
        "avx512f",
        __m512i,
        _mm512_setzero_si512,
        _mm512_srai_epi64,
        _mm512_add_epi32,
        _mm512_add_epi64,
        _mm512_mul_epi32
    );
    #[cfg(target_arch = "x86_64")]
    multiply!(
        avx2,
        "avx2",
        __m256i,
        _mm256_setzero_si256,
        _mm256_srli_epi64,
        _mm256_add_epi32,
        _mm256_add_epi64,
        _mm256_mul_epi32
    );
    #[cfg(target_arch = "aarch64")]
    multiply!(neon, "neon", int64x2_t, zeros, vshrq_n_s64, vaddq_s64, vaddq_s64, multiply_halves);

    #[cfg(target_arch = "aarch64")]
    #[target_feature(enable = "neon")]
    fn zeros() -> int64x2_t {
        vdupq_n_s64(0)
    }

    #[cfg(target_arch = "aarch64")]
    #[target_feature(enable = "neon")]
    fn multiply_halves(a: int64x2_t, b: int64x2_t) -> int64x2_t {
        vmull_s32(vmovn_s64(a), vmovn_s64(b))
    }
}

#[test]
fn every_size_of_vector_gives_the_exact_sums() {
    use super::limbs::{Matrix, cut};

    let mut random = fastrand::Rng::with_seed(1);
    let (top, half) = (1i64 << 57, 1i64 << 28);
    let extremes = [-top, top - 1, -top + half, -top + half - 1, top - half, top - half - 1, 0, -1];
    for case in 0..400 {
        let length = [1, 56, 57, 503, 504, 505, 1100][case % 7];
        let rows: [Vec<i64>; 4] = std::array::from_fn(|_| match random.usize(..10) {
            extreme @ ..8 => vec![extremes[extreme]; length],
            _ => (0..length).map(|_| random.i64(-top..top)).collect(),
        });
        let mut matrix = Matrix::zeros(4, length);
        for (at, row) in rows.iter().enumerate() {
            matrix.row_mut(at).iter_mut().zip(row).for_each(|(to, &x)| *to = cut(x));
        }
        let dot = |a: &[i64], b: &[i64]| {
            a.iter().zip(b).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum::<i128>()
        };
        let expected = [0, 1].map(|a| [2, 3].map(|b| dot(&rows[a], &rows[b])));
        let (left, right) = (matrix.tile(0), matrix.tile(1));
        assert_eq!([multiply, rejoined, portable].map(|it| it(left, right)), [expected; 3]);
        #[cfg(target_arch = "x86_64")]
        if VectorLevel::get() >= VectorLevel::Avx2 {
            // SAFETY: the processor has the feature that the function enables.
            assert_eq!(unsafe { explicit::avx2(left, right) }, expected);
        }
    }
}
