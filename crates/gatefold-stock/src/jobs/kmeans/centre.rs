//! A cluster's centre, and the totals of its points.

use anyhow::{Context, Result, ensure};

use super::point::Point;
use crate::tally::UNEXPECTED;

#[derive(Clone)]
pub(super) struct Centre {
    /// What the job measures from.
    pub(super) point: Point,
    /// The same before it was rounded to the grid. This is what is printed. It counts the steps of a
    /// short grid, but for a long one it is in the input's units, as a float cannot count those steps.
    pub(super) mean: Vec<f64>,
}

/// The totals of the points that a round gave to a centre.
#[derive(Clone, Default)]
pub(super) struct Members {
    pub(super) size: u64,
    /// One for each limb of a point.
    pub(super) sums: Vec<u128>,
    /// The limbs of the sum of squared distances to the centre's `point`.
    pub(super) squares: Vec<u128>,
}

impl Members {
    /// Reads a job's `Totals`, which have so many sums of limbs of so many bits, and so many squares.
    pub(super) fn new(leaves: &[u128], sums: usize, bits: u32, squares: usize) -> Result<Members> {
        ensure!(leaves.len() == 1 + sums + squares, UNEXPECTED);
        let size = u64::try_from(leaves[0]).ok().context(UNEXPECTED)?;
        let (sums, squares) = leaves[1..].split_at(sums);
        let most = u128::from(size) * ((1 << bits) - 1);
        ensure!(sums.iter().all(|&sum| sum <= most), UNEXPECTED);
        Ok(Members { size, sums: sums.to_vec(), squares: squares.to_vec() })
    }
}
