//! Solves least squares from exact sums of products, by iterative refinement.
//!
//! As in the Gram-Schmidt process, each column in turn has the earlier ones projected out of it. The
//! projection is approximate, but what it leaves is measured exactly, and projected out again until
//! it is too small to show in a float. So only a hard problem pays for long numbers.
//!
//! Every exact result is an integer divided by the determinant of the earlier columns' sums. A result
//! that is shown to be less than one over that determinant is therefore exactly zero.
//!
//! Bounds are kept as numbers of bits.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::numeric::limbs::dot;

/// The relative accuracy of each result, in bits.
const ACCURACY: i64 = 96;

/// The bits to which each correction is rounded. Those beyond the accuracy absorb the roundings of
/// many terms, so that one correction usually suffices.
const PRECISION: i64 = ACCURACY + 40;

/// Enough for a sum of a term for each column, and for the rounding of its terms to powers of two.
const SUM_BITS: i64 = 12;

/// What is left of a column when the earlier ones are projected out.
pub(super) struct Residual {
    /// It is the sum of the columns times these weights. The last is the column's own, which is a
    /// power of two. Divided by that, the others are the negated coefficients of a fit.
    pub(super) weights: Vec<BigInt>,
    /// Its sum of squares. Only totals that no table has can make this negative.
    pub(super) squares: BigInt,
}

/// The least-squares fit of the last column.
pub(super) struct Fit {
    pub(super) residual: Residual,
    /// The diagonal of the inverse of the other columns' sums, times `inverse_scale`.
    pub(super) inverse: Vec<BigInt>,
    pub(super) inverse_scale: BigInt,
}

/// Takes the columns of a symmetric matrix of sums of products, in order.
pub(super) struct Solver<'a> {
    sums: &'a [Vec<BigInt>],
    /// The bits of the largest sum.
    sum_bits: i64,
    /// The residuals of the columns so far, which are orthogonal to within [`ACCURACY`].
    basis: Vec<Residual>,
    /// The bits of their largest weight.
    weight_bits: i64,
    /// The determinant of their sums is at most two to this power.
    determinant_bits: i64,
}

impl Residual {
    /// The column's own weight.
    pub(super) fn scale(&self) -> &BigInt {
        self.weights.last().expect("a residual has its own column")
    }

    fn scale_bits(&self) -> i64 {
        bits(self.scale()) - 1
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(sums: &'a [Vec<BigInt>]) -> Solver<'a> {
        let sum_bits = max_bits(sums.iter().flatten());
        Solver { sums, sum_bits, basis: Vec::new(), weight_bits: 0, determinant_bits: 0 }
    }

    /// The residual of the next column.
    pub(super) fn residual(&self) -> Residual {
        self.refine(|_, _| true).0
    }

    /// Accepts the next column, whose residual must have a positive sum of squares.
    pub(super) fn push(&mut self, residual: Residual) {
        self.weight_bits = self.weight_bits.max(max_bits(&residual.weights));
        self.determinant_bits += bits(&residual.squares) - 2 * residual.scale_bits();
        self.basis.push(residual);
    }

    /// Fits the next column, so that even its smallest coefficient is accurate.
    pub(super) fn fit(&self) -> Fit {
        let fraction_bits = self.sum_bits + PRECISION;
        let mut inverse = vec![BigInt::ZERO; self.basis.len()];
        for Residual { weights, squares } in &self.basis {
            for (entry, weight) in inverse.iter_mut().zip(weights) {
                *entry += (weight.pow(2) << fraction_bits) / squares;
            }
        }
        // A weight's squared error is at most its entry of the inverse times the residual's.
        let uncertainty =
            |at: usize, error: i64| (bits(&inverse[at]) - fraction_bits + error) / 2 + 1;
        let is_zero = |residual: &Residual, at: usize, error: i64| {
            let most = bits(&residual.weights[at]).max(uncertainty(at, error)) + 1;
            most + self.determinant_bits <= residual.scale_bits()
        };
        let (mut residual, error) = self.refine(|residual, error| {
            (0..inverse.len()).all(|at| {
                let weight = &residual.weights[at];
                let is_accurate =
                    !weight.is_zero() && bits(weight) > uncertainty(at, error) + ACCURACY;
                is_accurate || is_zero(residual, at, error)
            })
        });
        for at in 0..inverse.len() {
            if error.is_some_and(|error| is_zero(&residual, at, error)) {
                residual.weights[at] = BigInt::ZERO;
            }
        }
        Fit { residual, inverse, inverse_scale: BigInt::from(1) << fraction_bits }
    }

    /// Refines the next column's residual until its sum of squares is accurate, and `suffices` agrees.
    /// That gets the residual and its *error*: the bits of the sum of squares of what is still to be
    /// projected out. The last error is returned too, unless nothing is left.
    fn refine(&self, suffices: impl Fn(&Residual, i64) -> bool) -> (Residual, Option<i64>) {
        let column = self.basis.len();
        let mut weights = vec![BigInt::ZERO; column];
        weights.push(1.into());
        let mut residual = Residual { weights, squares: BigInt::ZERO };
        // The exact sum of the residual's products with each column.
        let mut products = self.sums[column][..=column].to_vec();
        loop {
            residual.squares = dot(&residual.weights, &products);
            let overlaps = Vec::from_iter(self.basis.iter().map(|it| dot(&it.weights, &products)));
            let parts = overlaps.iter().zip(&self.basis).filter(|(overlap, _)| !overlap.is_zero());
            let error =
                parts.map(|(overlap, it)| 2 * bits(overlap) - bits(&it.squares) + SUM_BITS).max();
            if residual.squares.is_negative() {
                return (residual, error);
            }
            let size = bits(&residual.squares);
            let is_zero = residual.squares.is_zero()
                || size + self.determinant_bits <= 2 * residual.scale_bits();
            let is_enough =
                |error| (is_zero || size > error + 2 * ACCURACY) && suffices(&residual, error);
            let Some(error) = error.filter(|&error| !is_enough(error)) else {
                if is_zero {
                    residual.squares = BigInt::ZERO;
                }
                return (residual, error);
            };
            let shift = ((self.sum_bits - error) / 2 + PRECISION).max(0);
            let correction = self.projection(&overlaps, shift);
            for (at, (weight, product)) in
                residual.weights.iter_mut().zip(&mut products).enumerate()
            {
                *weight = (&*weight << shift) - correction.get(at).unwrap_or(&BigInt::ZERO);
                *product = (&*product << shift) - dot(&self.sums[at], &correction);
            }
        }
    }

    /// The weights of the part of a residual that has these sums of products with the basis. They are
    /// shifted left by `shift`, and rounded.
    fn projection(&self, overlaps: &[BigInt], shift: i64) -> Vec<BigInt> {
        let mut sums = vec![BigInt::ZERO; self.basis.len()];
        for (overlap, Residual { weights, squares }) in overlaps.iter().zip(&self.basis) {
            let share = (overlap << (shift + self.weight_bits)) / squares;
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * &share);
        }
        sums.into_iter().map(|sum| sum >> self.weight_bits).collect()
    }
}

fn bits(number: &BigInt) -> i64 {
    number.bits() as i64
}

fn max_bits<'a>(numbers: impl IntoIterator<Item = &'a BigInt>) -> i64 {
    numbers.into_iter().map(bits).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use num_rational::BigRational;

    use super::*;

    /// Columns of any size, of which some are sums of others, exactly or nearly.
    fn columns(random: &mut Rng) -> Vec<Vec<BigInt>> {
        let (count, mut columns) = (random.usize(2..7), Vec::<Vec<BigInt>>::new());
        let rows = count - 1 + random.usize(..6);
        while columns.len() < count {
            let number = |random: &mut Rng| match random.u8(..3) {
                0 => BigInt::from(random.i8(-2..3)),
                _ => BigInt::from(random.i128(..) >> random.u32(..128)) << random.u32(..200),
            };
            let (is_sum, has_noise) =
                (random.bool(), random.u8(..4) > u8::from(columns.len() + 1 == count));
            let weights = Vec::from_iter(
                columns.iter().map(|_| number(random) * u8::from(is_sum && random.bool())),
            );
            let entry = |row: usize| {
                let own = if is_sum {
                    BigInt::from(random.i8(-1..2) * i8::from(has_noise))
                } else {
                    number(random)
                };
                own + dot(
                    &Vec::from_iter(columns.iter().map(|column| column[row].clone())),
                    &weights,
                )
            };
            let column = (0..rows).map(entry).collect();
            columns.push(column);
        }
        columns
    }

    /// The sweep operator, in fractions.
    fn sweep(matrix: &mut [Vec<BigRational>], pivot: usize) {
        let line = matrix[pivot].clone();
        for (i, row) in matrix.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                *entry = match (i == pivot, j == pivot) {
                    (true, true) => -line[pivot].recip(),
                    (false, false) => &*entry - &line[i] * &line[j] / &line[pivot],
                    _ => &*entry / &line[pivot],
                };
            }
        }
    }

    #[track_caller]
    fn assert_close(numerator: &BigInt, denominator: &BigInt, exact: &BigRational) {
        let (found, exact) = (numerator * exact.denom(), exact.numer() * denominator);
        assert!((found - &exact).abs() << 80u32 <= exact.abs());
    }

    #[test]
    fn results_are_those_of_exact_fractions() {
        let (mut random, mut collinear, mut perfect, mut zeros) = (Rng::with_seed(1), 0, 0, 0);
        'cases: for _ in 0..120 {
            let columns = columns(&mut random);
            let line = |a: &Vec<BigInt>| Vec::from_iter(columns.iter().map(|b| dot(a, b)));
            let sums = Vec::from_iter(columns.iter().map(line));
            let fractions =
                |line: &Vec<BigInt>| line.iter().cloned().map(BigRational::from).collect();
            let mut exact: Vec<Vec<BigRational>> = sums.iter().map(fractions).collect();
            let (mut solver, target) = (Solver::new(&sums), sums.len() - 1);
            for column in 0..target {
                let residual = solver.residual();
                assert_close(&residual.squares, &residual.scale().pow(2), &exact[column][column]);
                if residual.squares.is_zero() {
                    collinear += 1;
                    continue 'cases;
                }
                solver.push(residual);
                sweep(&mut exact, column);
            }
            let Fit { residual, inverse, inverse_scale } = solver.fit();
            assert_close(&residual.squares, &residual.scale().pow(2), &exact[target][target]);
            perfect += u32::from(residual.squares.is_zero());
            for (at, line) in exact[..target].iter().enumerate() {
                assert_close(&-&residual.weights[at], residual.scale(), &line[target]);
                assert_close(&-&inverse[at], &inverse_scale, &line[at]);
                zeros += u32::from(line[target].is_zero());
            }
        }
        assert!(collinear.min(perfect).min(zeros) >= 5, "{collinear} {perfect} {zeros}");
    }
}
