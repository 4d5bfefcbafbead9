//! A cluster's centre, and the totals of its points.

use anyhow::{Context, Result, ensure};

use super::point::Point;
use crate::tally::INCONSISTENT_TOTALS;

#[derive(Clone)]
pub(super) struct Centre {
    /// The centre rounded to the grid, from which the job measures distances.
    pub(super) point: Point,
    /// The centre before rounding, which is what is printed. On a short grid it is in grid steps.
    /// On a long grid it is in the input's units, because a float cannot count that many steps
    /// exactly.
    pub(super) mean: Vec<f64>,
}

/// The totals of the points that a round assigned to one centre.
#[derive(Clone, Default)]
pub(super) struct ClusterTotals {
    pub(super) size: u64,
    /// The sum of the points, with one entry for each limb of a point.
    pub(super) sums: Vec<u128>,
    /// The limbs of the sum of squared distances to the centre's `point`.
    pub(super) squares: Vec<u128>,
}

impl ClusterTotals {
    /// Parses the job's `Totals`: a count, `sums` sums of limbs of `bits` bits, and `squares` limbs
    /// of the squared distances.
    pub(super) fn new(
        leaves: &[u128],
        sums: usize,
        bits: u32,
        squares: usize,
    ) -> Result<ClusterTotals> {
        ensure!(leaves.len() == 1 + sums + squares, INCONSISTENT_TOTALS);
        let size = u64::try_from(leaves[0]).ok().context(INCONSISTENT_TOTALS)?;
        let (sums, squares) = leaves[1..].split_at(sums);
        let most = u128::from(size) * ((1 << bits) - 1);
        ensure!(sums.iter().all(|&sum| sum <= most), INCONSISTENT_TOTALS);
        Ok(ClusterTotals { size, sums: sums.to_vec(), squares: squares.to_vec() })
    }
}
