//! Chooses the starting centres of k-means from a sample of the points.

use fastrand::Rng;

use super::point::{Point, squared_distance};

const SAMPLE_POINTS: usize = 1 << 15;
const SAMPLE_COORDINATES: usize = 1 << 22;

/// Draws a uniform sample of row numbers by reservoir sampling. A small table is taken whole.
pub(super) fn sample(rows: u64, dimensions: usize, k: usize, rng: &mut Rng) -> Vec<u64> {
    let size = SAMPLE_POINTS.min(SAMPLE_COORDINATES / dimensions).max(2 * k) as u64;
    let mut sample: Vec<u64> = (0..rows.min(size)).collect();
    for row in size..rows {
        if let Some(replaced) = sample.get_mut(rng.u64(..=row) as usize) {
            *replaced = row;
        }
    }
    sample
}

/// Greedy k-means++. Centres repeat once the sample has no more distinct points.
pub(super) fn kmeans_plus_plus(
    sample: &[Point],
    limbs: usize,
    k: usize,
    rng: &mut Rng,
) -> Vec<Point> {
    let first = &sample[rng.u64(..sample.len() as u64) as usize];
    let mut distances: Vec<f64> =
        sample.iter().map(|p| squared_distance(p, first, limbs)).collect();
    let mut centres = vec![first.clone()];
    while centres.len() < k {
        let total: f64 = distances.iter().sum();
        let trials = (0..2 + k.ilog2()).map(|_| {
            let mut left = rng.f64() * total;
            let drawn = distances.iter().position(|distance| {
                left -= distance;
                left < 0.0
            });
            let centre = drawn.map_or(first, |at| &sample[at]);
            let nearer =
                |(point, old): (&Point, &f64)| squared_distance(point, centre, limbs).min(*old);
            let after: Vec<f64> = sample.iter().zip(&distances).map(nearer).collect();
            (after.iter().sum::<f64>(), centre, after)
        });
        let (_, centre, after) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).expect("two at least");
        centres.push(centre.clone());
        distances = after;
    }
    centres
}
