//! The exact sums of products behind `regress` and `pca`.

use anyhow::{Context, Result, ensure};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::dataset::Dataset;
use super::spool::Spool;
use super::{NumericRequest, listed};
use crate::Engine;

const SOURCE: &str = include_str!("../../jobs/moments.rs");

/// More would pass the limit on pairs from one record.
const MOST_COLUMNS: usize = 255;

/// How a column becomes integers.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// They count units of ten to this power.
    pub(super) place: i32,
    /// The least of them, which the job sees as zero.
    offset: i128,
    pub(super) rounded: bool,
}

/// A symmetric matrix of fractions. It starts as the sums of products of a column of ones, at
/// index 0, and the table's columns, each in its own units.
pub(super) struct Moments {
    pub(super) scales: Vec<Scale>,
    pub(super) numerators: Vec<Vec<BigInt>>,
    pub(super) denominator: BigInt,
}

impl Moments {
    pub(super) fn sum(
        engine: &mut dyn Engine,
        name: &str,
        data: &Dataset,
        request: &NumericRequest,
    ) -> Result<Moments> {
        let columns = data.names.len();
        ensure!(
            columns <= MOST_COLUMNS,
            "`{name}` takes at most {MOST_COLUMNS} columns; choose some with `--columns`"
        );
        let scales = scales(data);
        let rounded = listed(data.names.iter().zip(&scales).filter(|c| c.1.rounded).map(|c| c.0));
        if !rounded.is_empty() {
            engine.tell(&format!(
                "note: rounded to 48 bits, 13 digits of the range or more: {rounded}"
            ));
        }
        let spool = Spool::new(data, 8, request.options.chunk_bytes, |column, number| {
            let Scale { place, offset, .. } = scales[column];
            (number.units(place).expect("it lies between bounds that fit") - offset) as i64
        })?;
        engine.load(name, SOURCE, &[("COLUMNS", columns.to_string())])?;
        let mut sums = vec![vec![BigInt::ZERO; columns + 1]; columns + 1];
        sums[0][0] = data.rows.into();
        spool.round(engine, &Vec::new(), |key, value| {
            let (i, j) =
                (key[0] as usize / (columns + 1) + 1, (key[0] as usize + 1) % (columns + 1));
            sums.get_mut(i).context("the job gave an unknown sum")?[j] = value[0].into();
            sums[j][i] = value[0].into();
            Ok(())
        })?;
        // Put the offsets back: (x + a)(y + b) = xy + bx + ay + ab.
        let offset = |at: usize| BigInt::from(at.checked_sub(1).map_or(0, |at| scales[at].offset));
        let entry = |i: usize, j: usize| {
            let (a, b) = (offset(i), offset(j));
            &sums[i][j] + &b * &sums[i][0] + &a * &sums[0][j] + a * b * data.rows
        };
        let numerators = (0..=columns).map(|i| (0..=columns).map(|j| entry(i, j)).collect());
        Ok(Moments { numerators: numerators.collect(), scales, denominator: 1.into() })
    }

    /// The sweep operator, on a pivot that is not zero. Afterwards, between two columns that are
    /// not swept lies the sum of products of their residuals; between one that is and one that is
    /// not, a coefficient; and between two that are, the negated inverse.
    ///
    /// Bareiss's division is exact and keeps the numbers short without a common divisor's search.
    pub(super) fn sweep(&mut self, pivot: usize) {
        let line = self.numerators[pivot].clone();
        for i in (0..line.len()).filter(|&i| i != pivot) {
            for j in (i..line.len()).filter(|&j| j != pivot) {
                let minor = &self.numerators[i][j] * &line[pivot] - &line[i] * &line[j];
                self.numerators[i][j] = minor / &self.denominator;
                self.numerators[j][i] = self.numerators[i][j].clone();
            }
        }
        self.numerators[pivot][pivot] =
            -std::mem::replace(&mut self.denominator, line[pivot].clone());
    }
}

/// The float nearest to a fraction times ten to the `place`, or NaN for 0/0.
pub(super) fn quotient(above: &BigInt, below: &BigInt, place: i32) -> f64 {
    let power = |place: i32| BigInt::from(10).pow(place.max(0) as u32);
    BigRational::new_raw(above * power(place), below * power(-place)).to_f64().unwrap_or(f64::NAN)
}

fn scales(data: &Dataset) -> Vec<Scale> {
    let fit = |least: i128, most: i128| most.checked_sub(least).is_some_and(|span| span < 1 << 48);
    let scales = data.extents.iter().map(|extent| {
        let finest = extent.finest.unwrap_or(0);
        let place = extent.place(finest, fit);
        Scale { place, offset: extent.least.units(place).unwrap_or(0), rounded: place > finest }
    });
    scales.collect()
}
