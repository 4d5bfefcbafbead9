//! Converts a batch's numbers to integers.

use gatefold_tools::{with_wide_vectors, with_widest_vectors};

use super::{Batch, Form, PART_NUMBERS, convert, decimal};
use crate::Decimal;
use crate::table::widen::ROUNDER;

/// A little-endian `i64`, as a job's record holds it.
type Units = [u8; 8];

/// Stands for units that have yet to be computed exactly.
const UNSURE: Units = i64::MIN.to_le_bytes();

impl Batch {
    /// The low 64 bits of each number's [`Decimal::units`] at its column's place, minus its column's
    /// offset.
    pub fn units(&self, places: &[i32], offsets: &[i64]) -> Vec<Units> {
        let mut units = vec![[0; _]; self.rows() * self.columns];
        let rows = PART_NUMBERS.div_ceil(self.columns);
        let scales = Vec::from_iter(places.iter().map(|&place| Decimal::float(1, -place)));
        let (scales, places, offsets) =
            (scales.repeat(rows), places.repeat(rows), offsets.repeat(rows));
        let mut floats = vec![0.0; scales.len()];
        let parts = self.bytes.chunks(scales.len() * self.form.bytes());
        for (bytes, units) in parts.zip(units.chunks_mut(scales.len())) {
            if self.is_binary() {
                convert(self.form, bytes, &mut floats[..units.len()]);
                if estimate_units(&floats, &scales, &offsets, units) {
                    continue;
                }
            } else {
                units.fill(UNSURE);
            }
            let scaled = units.iter_mut().zip(places.iter().zip(&offsets));
            by_form!(
                self.form,
                bytes,
                |all| settle_units(
                    scaled.zip(all),
                    #[inline(always)]
                    #[allow(clippy::redundant_closure, reason = "the function is not inlined")]
                    |float| Decimal::padded(float)
                ),
                |all| settle_units(scaled.zip(all), |number| number)
            );
        }
        units
    }
}

/// Rounds each float times its scale to an integer, and subtracts its offset. It gives [`UNSURE`] where
/// the roundings of floats could have changed the result, and returns whether it never did.
fn estimate_units(floats: &[f64], scales: &[f64], offsets: &[i64], units: &mut [Units]) -> bool {
    let mut are_sure = true;
    with_widest_vectors(
        units,
        #[inline(always)]
        |units| {
            let mut doubts = 0u64;
            for ((units, offset), (float, scale)) in
                units.iter_mut().zip(offsets).zip(floats.iter().zip(scales))
            {
                let (scaled, shifted) = (float * scale, float * scale + ROUNDER);
                // The float, the scale and their product have each been rounded once.
                let error = scaled.abs() * (2.0 * f64::EPSILON);
                let is_sure = (scaled - (shifted - ROUNDER)).abs() + error < 0.499_999;
                let nearest = shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
                *units = if is_sure {
                    nearest.wrapping_sub(*offset)
                } else {
                    i64::from_le_bytes(UNSURE)
                }
                .to_le_bytes();
                doubts += u64::from(!is_sure);
            }
            are_sure = doubts == 0;
        },
    );
    are_sure
}

/// Computes exactly the units that are [`UNSURE`], each from its place, its offset and its number.
fn settle_units<'a, T>(
    all: impl Iterator<Item = ((&'a mut Units, (&'a i32, &'a i64)), T)>,
    exact: impl Fn(T) -> Decimal,
) {
    with_wide_vectors(
        #[inline(always)]
        || {
            for ((units, (&place, &offset)), number) in all {
                if *units == UNSURE {
                    let low_bits = exact(number).units(place).unwrap_or(0) as i64;
                    *units = low_bits.wrapping_sub(offset).to_le_bytes();
                }
            }
        },
    );
}
