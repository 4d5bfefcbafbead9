//! A cluster's centre, and how the totals of its points move it.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::grid::last_step;
use super::seeding::{Point, squared_distance};
use crate::tally::UNEXPECTED;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Centre {
    /// What the job measures from.
    pub(super) point: Point,
    /// The same before it was rounded to the grid. This is what is printed.
    pub(super) mean: Vec<f64>,
}

/// The totals of the points that a round gave to a centre.
#[derive(Clone, Default)]
pub(super) struct Members {
    pub(super) size: u64,
    sums: Vec<u128>,
    squares: u128,
}

impl Members {
    /// Reads the job's `Totals`.
    pub(super) fn new(leaves: &[u128], dimensions: usize, bits: u32) -> Result<Members> {
        let [size, ref sums @ .., squares] = *leaves else { bail!(UNEXPECTED) };
        let size = u64::try_from(size).ok().context(UNEXPECTED)?;
        let most = u128::from(size) * u128::from(last_step(bits));
        ensure!(sums.len() == dimensions && sums.iter().all(|&sum| sum <= most), UNEXPECTED);
        Ok(Members { size, sums: sums.to_vec(), squares })
    }
}

impl Centre {
    pub(super) fn at(point: Point) -> Centre {
        Centre { mean: point.iter().map(|&x| x.into()).collect(), point }
    }

    /// Moves to the mean of its points, if it has any. Returns the squared distance.
    pub(super) fn move_to(&mut self, members: &Members) -> f64 {
        let size = u128::from(members.size);
        if size == 0 {
            return 0.0;
        }
        let rounded = |sum: &u128| {
            let floor = sum / size;
            floor as u32 + u32::from(2 * (sum % size) + (floor & 1) > size)
        };
        let point: Point = members.sums.iter().map(rounded).collect();
        self.mean = members.sums.iter().map(|&sum| sum as f64 / size as f64).collect();
        squared_distance(&std::mem::replace(&mut self.point, point), &self.point)
    }

    /// The squared distances to `mean`, which follow from those to `point`.
    pub(super) fn inertia(&self, members: &Members) -> f64 {
        let axes = self.point.iter().zip(&self.mean).zip(&members.sums);
        let changes = axes.map(|((&point, mean), &sum)| {
            let pull = (sum as i128 - i128::from(members.size) * i128::from(point)) as f64;
            let shift = mean - f64::from(point);
            shift * (members.size as f64 * shift - 2.0 * pull)
        });
        (members.squares as f64 + changes.sum::<f64>()).max(0.0)
    }
}
