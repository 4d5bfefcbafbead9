//! Some rows from all over a table, which show how close together its values lie.

use fastrand::Rng;
use gatefold_input::{Batch, Decimal};

const MOST_ROWS: usize = 2048;
const MOST_NUMBERS: usize = 1 << 18;
const FEWEST_ROWS: usize = 64;

/// The rows do not depend on where the table was cut into batches.
pub(crate) struct Sample {
    pub(crate) rows: Vec<Vec<Decimal>>,
    /// How many of the table's rows to pass over before the next is taken.
    waiting: usize,
    /// The mean distance between the rows that are taken.
    stride: usize,
    rng: Rng,
}

impl Sample {
    pub(crate) fn new() -> Sample {
        Sample { rows: Vec::new(), waiting: 0, stride: 1, rng: Rng::with_seed(0) }
    }

    pub(crate) fn add(&mut self, batch: &Batch) {
        let most = (MOST_NUMBERS / batch.columns()).clamp(FEWEST_ROWS, MOST_ROWS);
        while self.waiting < batch.rows() {
            if self.rows.len() == most {
                self.rows.retain(|_| self.rng.bool());
                self.stride *= 2;
            }
            self.rows.push(batch.row(self.waiting));
            self.waiting += self.rng.u64(1..2 * self.stride as u64) as usize;
        }
        self.waiting -= batch.rows();
    }

    pub(crate) fn spacing(&self, column: usize) -> Spacing {
        let mut values: Vec<Decimal> = self.rows.iter().map(|row| row[column]).collect();
        values.sort_unstable();
        // A float's rounding, as between 0.3 and 0.30000000000000004, makes no gap.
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
/// From one gap follows a *width*: how far the values would spread if all lay so close together.
/// Unlike a range or a variance, it takes no account of outliers or of the space between clusters.
/// There is none if all values are the same.
pub(crate) struct Spacing {
    /// Ascending.
    gaps: Vec<f64>,
    /// Whether most values are repeated, so that their rounding errors do not average out.
    pub(crate) is_discrete: bool,
}

impl Spacing {
    pub(crate) fn usual_width(&self) -> Option<f64> {
        self.width(2)
    }

    /// The width where the values lie closest, as in a small and tight cluster.
    pub(crate) fn least_width(&self) -> Option<f64> {
        Some(self.width(16)?.min(self.width(2)?))
    }

    /// Of random values' gaps, one in `n` is below an `n`th of their mean.
    fn width(&self, n: usize) -> Option<f64> {
        let count = self.gaps.len();
        Some(self.gaps.get(count.checked_sub(1)? / n)? * (n * count) as f64)
    }
}

/// The difference, which keeps its digits even where the numbers have more than a float.
pub(crate) fn gap(low: Decimal, high: Decimal) -> f64 {
    let place = low.exponent.min(high.exponent).into();
    let exact = || Some(Decimal::float(high.units(place)?.checked_sub(low.units(place)?)?, place));
    exact().unwrap_or_else(|| high.to_f64() - low.to_f64())
}
