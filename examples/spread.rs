//! The mean and the sample standard deviation of a column of floats, for each group.
//!
//! `gatefold run spread.rs samples.parquet`
use gatefold_job::*;

pub struct Sample {
    pub group: Text<16>,
    pub x: f64,
}

pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

/// The count, the sum, and the sum of the squares.
pub type Sums = (u64, f64, f64);

pub fn map(sample: Sample, out: &mut Emit<Text<16>, Sums>) {
    out.emit(sample.group, (1, sample.x, sample.x * sample.x));
}

pub fn reduce(a: Sums, b: Sums) -> Sums {
    (a.0 + b.0, a.1 + b.1, a.2 + b.2)
}

pub fn finish(_group: Text<16>, (count, sum, squares): Sums) -> Spread {
    let variance = (squares - sum * sum / count as f64) / (count - 1) as f64;
    // Rounding can leave the variance of equal values just below zero. Unlike `max`, `clamp` keeps a NaN.
    Spread { mean: sum / count as f64, deviation: variance.clamp(0.0, f64::INFINITY).sqrt() }
}

#[test]
fn three_evenly_spaced_values_lie_one_deviation_apart() {
    let mut out = Emit::new();
    for x in [1.0, 2.5, 4.0] {
        map(Sample { group: Text::new("a"), x }, &mut out);
    }
    let (group, sums) = out.reduced(reduce)[0];
    let Spread { mean, deviation } = finish(group, sums);
    assert_eq!((mean, deviation), (2.5, 1.5));
}
