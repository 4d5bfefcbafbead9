//! The mean and the sample standard deviation of a column of floats, for each group.
//!
//! `gatefold run spread.rs samples.parquet`
use gatefold_job::*;

/// A typical value, for a column that lies far from zero, such as seconds since 1970.
pub const CENTRE: f64 = 0.0;

pub struct Sample {
    pub group: Text<16>,
    pub x: f64,
}

/// The count, the sum, the sum of the squares, the least value and the greatest.
pub type Sums = (u64, f64, f64, f64, f64);

pub fn map(Sample { group, x }: Sample, out: &mut Emit<Text<16>, Sums>) {
    out.emit(group, (1, x - CENTRE, (x - CENTRE) * (x - CENTRE), x, x));
}

pub fn reduce(a: Sums, b: Sums) -> Sums {
    (a.0 + b.0, a.1 + b.1, a.2 + b.2, a.3.min(b.3), a.4.max(b.4))
}

/// Gives the mean and the deviation. Each square is rounded, so it fails if too few digits would remain.
pub fn finish(_: Text<16>, (count, sum, squares, low, high): Sums) -> (f64, f64) {
    let scatter = if low == high { 0.0 } else { squares - sum * (sum / count as f64) };
    assert!(low == high || scatter > squares * 1e-8 + 1e-290, "give -D CENTRE, or rescale");
    (CENTRE + sum / count as f64, (scatter / (count - 1) as f64).sqrt())
}

#[cfg(test)]
fn spread_of(values: &[f64]) -> (f64, f64) {
    let mut out = Emit::new();
    values.iter().for_each(|&x| map(Sample { group: Text::new("a"), x }, &mut out));
    let (group, sums) = out.reduced(reduce)[0];
    finish(group, sums)
}

#[test]
fn evenly_spaced_and_equal_values() {
    assert_eq!(spread_of(&[1.0, 2.5, 4.0]), (2.5, 1.5));
    assert_eq!(spread_of(&[1e200, 1e200]), (1e200, 0.0));
}

#[test]
fn lost_digits_are_an_error() {
    for values in [[1e9 + 1.0, 1e9 + 2.0], [1e200, 2e200], [1e-200, 2e-200]] {
        assert!(std::panic::catch_unwind(|| spread_of(&values)).is_err(), "{values:?}");
    }
}
