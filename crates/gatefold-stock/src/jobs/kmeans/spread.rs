//! Computes the variances and standard deviations of a table's columns.

use anyhow::{Result, ensure};
use gatefold_input::{Batch, Decimal};

use crate::numeric::dataset::Dataset;

pub(super) const OUT_OF_RANGE: &str =
    "the values are too large or too small to square in a 64-bit float; rescale them";

/// The columns' population standard deviations. Welford's method keeps them accurate when the mean
/// is large.
pub(super) fn deviations(data: &Dataset) -> Result<Vec<f64>> {
    // Dividing by a power of two changes no digit, and keeps the squares within a float's range.
    let scale = |[least, greatest]: &[Decimal; 2]| {
        power_of_two_within(greatest.to_f64().max(-least.to_f64()).max(f64::MIN_POSITIVE))
    };
    let scales = Vec::from_iter(data.bounds.iter().map(scale));
    let (mut count, mut columns) = (0.0, vec![(0.0, 0.0); scales.len()]);
    let floats = |batch: &Batch| {
        let mut all = Vec::new();
        batch.floats(1, |part| {
            all.extend(part.iter().zip(scales.iter().cycle()).map(|(x, by)| x / by))
        });
        all
    };
    data.batches.pass(floats, |numbers| {
        for row in numbers.chunks(columns.len()) {
            count += 1.0;
            for ((mean, squares), x) in columns.iter_mut().zip(row) {
                let gap = x - *mean;
                *mean += gap / count;
                *squares += gap * (x - *mean);
            }
        }
        Ok(())
    })?;
    let deviation = |((_, squares), scale): (&(f64, f64), f64)| (squares / count).sqrt() * scale;
    let deviations = Vec::from_iter(columns.iter().zip(scales).map(deviation));
    ensure!(deviations.iter().all(|deviation| deviation.is_finite()), OUT_OF_RANGE);
    Ok(deviations)
}

/// The greatest power of two that is at most `limit`.
pub(super) fn power_of_two_within(limit: f64) -> f64 {
    let fraction_bits = f64::MANTISSA_DIGITS - 1;
    f64::from_bits(limit.to_bits() >> fraction_bits << fraction_bits)
}

/// The exact sums of coordinates and of their squares, for each position in a stripe, which is a
/// few whole rows laid end to end.
pub(super) struct Sums {
    plain: Vec<u64>,
    /// The low and high halves of the squares are summed separately, so that neither overflows
    /// within a batch.
    low: Vec<u64>,
    high: Vec<u64>,
}

impl Sums {
    pub(super) fn new(stripe: usize) -> Sums {
        Sums { plain: vec![0; stripe], low: vec![0; stripe], high: vec![0; stripe] }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, stripe: &[u32]) {
        let sums = self.plain.iter_mut().zip(&mut self.low).zip(&mut self.high);
        for (((plain, low), high), &step) in sums.zip(stripe) {
            let square = u64::from(step) * u64::from(step);
            *plain += u64::from(step);
            *low += square & u64::from(u32::MAX);
            *high += square >> 32;
        }
    }

    /// Adds these sums to each column's sum and sum of squares.
    pub(super) fn add_to(&self, totals: &mut [[u128; 2]]) {
        for (at, column) in (0..self.plain.len()).zip((0..totals.len()).cycle()) {
            totals[column][0] += u128::from(self.plain[at]);
            totals[column][1] += u128::from(self.low[at]) + (u128::from(self.high[at]) << 32);
        }
    }
}

/// The variance of this many integers with this sum and sum of squares.
pub(super) fn variance([sum, squares]: [u128; 2], count: u64) -> f64 {
    // Subtracting the mean's integer part exactly, before converting to floats, avoids
    // cancellation.
    let (whole, rest) = (sum / u128::from(count), sum % u128::from(count));
    let (squares, count) = ((squares - whole * (sum + rest)) as f64, count as f64);
    squares / count - (rest as f64 / count).powi(2)
}
