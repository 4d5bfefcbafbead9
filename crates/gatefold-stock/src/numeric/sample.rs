//! Samples rows from all over a table, to estimate how close together its values lie.

use fastrand::Rng;
use gatefold_input::{Batch, Decimal};

const MAX_ROWS: usize = 2048;
const MAX_NUMBERS: usize = 1 << 18;
const MIN_ROWS: usize = 64;

/// A sample of a table's rows. Which rows it holds does not depend on how the table was cut into
/// batches.
pub(crate) struct Sample {
    pub(crate) rows: Vec<Vec<Decimal>>,
    /// How many of the table's rows to pass over before the next is taken.
    rows_to_skip: usize,
    /// The mean distance between the rows that are taken.
    stride: usize,
    rng: Rng,
}

impl Sample {
    pub(crate) fn new() -> Sample {
        Sample { rows: Vec::new(), rows_to_skip: 0, stride: 1, rng: Rng::with_seed(0) }
    }

    pub(crate) fn add(&mut self, batch: &Batch) {
        let max_rows = (MAX_NUMBERS / batch.columns()).clamp(MIN_ROWS, MAX_ROWS);
        while self.rows_to_skip < batch.rows() {
            if self.rows.len() == max_rows {
                self.rows.retain(|_| self.rng.bool());
                self.stride *= 2;
            }
            self.rows.push(batch.row(self.rows_to_skip));
            self.rows_to_skip += self.rng.u64(1..2 * self.stride as u64) as usize;
        }
        self.rows_to_skip -= batch.rows();
    }

    pub(crate) fn spacing(&self, column: usize) -> Spacing {
        let mut values: Vec<Decimal> = self.rows.iter().map(|row| row[column]).collect();
        values.sort_unstable();
        // A difference that is only a float's rounding, as between 0.3 and 0.30000000000000004, is
        // not a gap.
        let real = |pair: &[Decimal]| {
            let noise = 4.0 * f64::EPSILON * pair[0].to_f64().abs();
            Some(gap(pair[0], pair[1])).filter(|&gap| gap > noise)
        };
        let mut gaps: Vec<f64> = values.windows(2).filter_map(real).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        Spacing { is_discrete: 2 * gaps.len() < values.len(), gaps }
    }
}

/// The gaps between a column's neighbouring values.
///
/// A gap implies a *width*: the range that the values would cover if all neighbours were that far
/// apart. Unlike a range or a variance, a width is not inflated by outliers or by the space between
/// clusters. A column whose values are all equal has no width.
pub(crate) struct Spacing {
    /// The nonzero gaps, in ascending order.
    gaps: Vec<f64>,
    /// Whether most values are repeated, so that their rounding errors do not average out.
    pub(crate) is_discrete: bool,
}

impl Spacing {
    /// The width that the median gap implies.
    pub(crate) fn usual_width(&self) -> Option<f64> {
        self.width(2)
    }

    /// The width where the values lie closest, as in a small and tight cluster.
    pub(crate) fn least_width(&self) -> Option<f64> {
        Some(self.width(16)?.min(self.width(2)?))
    }

    /// Estimates the width from the gap at quantile `1/n`. Among uniformly random values, that gap
    /// is about `1/n` of the mean gap.
    fn width(&self, n: usize) -> Option<f64> {
        let count = self.gaps.len();
        Some(self.gaps.get(count.checked_sub(1)? / n)? * (n * count) as f64)
    }
}

/// Computes `high - low`, exactly where it can, so that numbers with more digits than a float still
/// differ.
pub(crate) fn gap(low: Decimal, high: Decimal) -> f64 {
    let place = low.exponent.min(high.exponent).into();
    let exact = || Some(Decimal::float(high.units(place)?.checked_sub(low.units(place)?)?, place));
    exact().unwrap_or_else(|| high.to_f64() - low.to_f64())
}
