//! Gives many an `f32` the `f64` that is nearest to its shortest decimal.

use gatefold_tools::with_widest_vectors;

use super::cell::Float;
use super::scales;
use crate::Decimal;

/// Adding this rounds a smaller float to an integer, which the low bits of the sum then hold.
pub(super) const ROUNDER: f64 = 1.5 * (1u64 << f64::FRACTION_BITS) as f64;

/// `singles` are finite and little-endian.
pub(super) fn widen(singles: &[[u8; 4]], doubles: &mut [f64]) {
    scales::look_up(singles, doubles);
    let singles = singles.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let mut gaps = 0;
    with_widest_vectors(
        doubles,
        #[inline(always)]
        |doubles| {
            let mut count = 0u64;
            for (double, single) in doubles.iter_mut().zip(singles.clone()) {
                *double = widened(single.into(), *double);
                count += u64::from(double.is_nan());
            }
            gaps = count;
        },
    );
    let left = doubles.iter_mut().zip(singles).filter(|(double, _)| double.is_nan());
    for (double, single) in left.take(gaps as usize) {
        *double = Decimal::padded(single).to_f64();
    }
}

/// Takes the steps of [`Float::shortest`] in floats, which the compiler does for several at once.
/// It gives NaN at a tie and for some powers of two.
#[inline(always)]
fn widened(single: f64, scale: f64) -> f64 {
    let leading = f64::from_bits(single.to_bits() & f64::INFINITY.to_bits());
    let (units, reach) = (single * scale, leading * f64::from(f32::EPSILON / 2.0) * scale);
    let (tens, nearest) = ((units * 0.1 + ROUNDER - ROUNDER) * 10.0, units + ROUNDER - ROUNDER);
    let digits = if (tens - units).abs() < reach { tens } else { nearest };
    let is_sure = ((nearest - units).abs() < 0.5) & ((leading != single.abs()) | (tens == units));
    let double = if is_sure { digits / scale } else { f64::NAN };
    if single == 0.0 { 0.0 } else { double }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_widens_as_its_text_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut singles: Vec<f32> = (-149..128).map(|power| 2f64.powi(power) as f32).collect();
        for _ in 0..50_000 {
            let size = (random.i32(..) >> random.u32(0..32)) as f32;
            singles.push(size * 2f32.powi(random.i32(-50..5)));
            singles.push(size / 10f32.powi(random.i32(0..12)));
        }
        let mut doubles = vec![0.0; singles.len()];
        widen(&singles.iter().map(|x| x.to_le_bytes()).collect::<Vec<_>>(), &mut doubles);
        for (single, double) in singles.into_iter().zip(doubles) {
            let text =
                if single.fract() == 0.0 { format!("{single:.0}") } else { format!("{single:e}") };
            assert_eq!(Ok(double), text.parse(), "{single:e}");
        }
    }
}
