//! The grid with as many bits as a table needs.
//!
//! Its points are the 64-bit floats nearest to the table's numbers, and a step is a power of two. So a
//! tie between decimals is broken by their rounding to binary, as in programs that compute in floats.

use anyhow::{Result, ensure};
use gatefold_input::{Batch, Decimal};
use gatefold_tools::with_wide_vectors;
use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive};

use super::centre::{Centre, ClusterTotals};
use super::point::LIMB_BITS;
use super::spread::OUT_OF_RANGE;
use crate::numeric::dataset::Dataset;
use crate::numeric::limbs::{binary_quotient, join, split, split_short};
use crate::numeric::quoted_list;

/// With more limbs than this, squared distances would overflow a float.
const MAX_LIMBS: usize = 8;

/// With more limbs than this in a point, their 128-bit sums would exceed the limit on a value's
/// size.
pub(super) const MAX_LEAVES: usize = 1000;

/// A step should be at most this share of a column's `least_width`.
const SHARE_OF_WIDTH: f64 = 1e-10;
/// A step should be at most this share of a column's smallest number, which may be a cluster by
/// itself.
const SHARE_OF_SMALLEST: f64 = 1e-7;
/// Where the limbs run out, a step must still be at most this share of the column's `usual_width`.
const MAX_SHARE_OF_WIDTH: f64 = 1e-7;

/// A column that starts fewer steps than this from zero, and spans one limb, stays within an `i64`.
const MAX_SINGLE_OFFSET: f64 = (1u64 << 62) as f64;

#[derive(Clone)]
pub(super) struct LongGrid {
    pub(super) limbs: usize,
    /// A step is two to this power, in units of distance.
    pub(super) exponent: i16,
    pub(super) axes: Vec<Axis>,
    /// The columns' mean variance, in squared steps.
    pub(super) variance: f64,
}

#[derive(Clone)]
pub(super) struct Axis {
    /// The column's unit of distance: its standard deviation when standardizing, or else 1.
    pub(super) unit: f64,
    /// The column's least and greatest values, in that unit.
    pub(super) bounds: [f64; 2],
}

impl Axis {
    fn span(&self) -> f64 {
        self.bounds[1] - self.bounds[0]
    }
}

impl LongGrid {
    /// `bounds` hold the data and the starting centres. `units` has each column's unit of distance,
    /// and `deviations` its standard deviation.
    pub(super) fn new(
        data: &Dataset,
        bounds: &[[Decimal; 2]],
        units: &[f64],
        deviations: &[f64],
    ) -> Result<LongGrid> {
        let axis = |(bounds, &unit): (&[Decimal; 2], &f64)| Axis {
            unit,
            bounds: bounds.map(|bound| bound.to_f64() / unit),
        };
        let axes = Vec::from_iter(bounds.iter().zip(units).map(axis));
        ensure!(axes.iter().all(|axis| axis.span().powi(2).is_finite()), OUT_OF_RANGE);
        // Every span is below `2^top`, with enough margin that rounding cannot reach it.
        let widest = axes.iter().map(Axis::span).fold(f64::MIN_POSITIVE, f64::max);
        let top = i32::from((widest * 1.001).integer_decode().1) + f64::MANTISSA_DIGITS as i32;

        // For each column that varies, find the base-2 logarithms of its preferred step and of its
        // largest acceptable step.
        let smallest = smallest(data)?;
        let steps = |at: usize| {
            let (spacing, unit) = (data.sample.spacing(at), axes[at].unit);
            let step = |size: Option<f64>, share: f64| {
                size.map_or(axes[at].span().log2(), |size| size.log2() - unit.log2()) + share.log2()
            };
            let wanted = step(spacing.least_width(), SHARE_OF_WIDTH)
                .min(step(Some(smallest[at]), SHARE_OF_SMALLEST));
            (at, wanted, step(spacing.usual_width(), MAX_SHARE_OF_WIDTH))
        };
        let steps = Vec::from_iter((0..axes.len()).filter(|&at| axes[at].span() > 0.0).map(steps));
        let bits = steps.iter().map(|&(_, wanted, _)| f64::from(top) - wanted).fold(1.0, f64::max);
        let limbs = (bits / f64::from(LIMB_BITS)).ceil() as usize;
        let limbs = limbs.min(MAX_LIMBS).min(MAX_LEAVES / axes.len()).max(1);
        // Above `MAX_LEAVES` coordinates the job sums in 64 bits, so a coordinate must leave room
        // for the number of rows.
        let bits = match axes.len() > MAX_LEAVES {
            true => LIMB_BITS.min(data.rows.leading_zeros()),
            false => LIMB_BITS * limbs as u32,
        };
        let exponent = (top - bits as i32) as i16;
        let coarse = steps.iter().filter(|&&(.., needed)| f64::from(exponent) > needed);
        let coarse = quoted_list(coarse.map(|&(at, ..)| &data.names[at]));
        ensure!(
            coarse.is_empty(),
            "{bits} bits keep too few digits of {coarse} beside the widest range in the table; \
             remove the outliers, rescale the columns, or choose fewer with `--columns`"
        );

        let in_steps = deviations
            .iter()
            .zip(units)
            .map(|(deviation, unit)| scaled(deviation / unit, -exponent));
        let variance = in_steps.map(|steps| steps * steps).sum::<f64>() / axes.len() as f64;
        Ok(LongGrid { limbs, exponent, axes, variance })
    }

    pub(super) fn is_valid(&self, columns: usize) -> bool {
        (1..=MAX_LIMBS).contains(&self.limbs)
            && self.exponent.unsigned_abs() < 2 * f64::MAX_EXP as u16
            && self.axes.len() == columns
    }

    /// Quantises a batch of rows, and returns the limbs of their coordinates.
    pub(super) fn limbs_of(&self, batch: &Batch) -> Vec<i64> {
        self.single_limbs_of(batch).unwrap_or_else(|| self.any_limbs_of(batch))
    }

    /// A short cut for the usual grid, on which a coordinate has one limb and lies near enough to zero
    /// to be counted in 64 bits.
    fn single_limbs_of(&self, batch: &Batch) -> Option<Vec<i64>> {
        let per_unit = Some(scaled(1.0, -self.exponent)).filter(|it| it.is_normal())?;
        let offset = |axis: &Axis| {
            let least = axis.bounds[0] * per_unit;
            (self.limbs == 1 && least.abs() < MAX_SINGLE_OFFSET).then(|| least.round() as i64)
        };
        let offsets: Vec<i64> = self.axes.iter().map(offset).collect::<Option<_>>()?;
        let mut limbs = vec![0; batch.rows() * offsets.len()];
        let mut rows = limbs.chunks_exact_mut(offsets.len());
        batch.floats(1, |numbers| {
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (row, limbs) in numbers.chunks_exact(offsets.len()).zip(&mut rows) {
                        let columns = row.iter().zip(&self.axes).zip(&offsets);
                        for (limb, ((x, axis), offset)) in limbs.iter_mut().zip(columns) {
                            *limb = (x / axis.unit * per_unit).round() as i64 - offset;
                        }
                    }
                },
            )
        });
        Some(limbs)
    }

    fn any_limbs_of(&self, batch: &Batch) -> Vec<i64> {
        let offsets = Vec::from_iter(self.axes.iter().map(|axis| self.short_steps(axis.bounds[0])));
        let mut limbs = Vec::with_capacity(batch.rows() * self.axes.len() * self.limbs);
        batch.floats(1, |numbers| {
            for (x, (axis, offset)) in numbers.iter().zip(self.axes.iter().zip(&offsets).cycle()) {
                let x = x / axis.unit;
                match self.short_steps(x).zip(*offset) {
                    Some((x, offset)) => {
                        limbs.extend(split_short(x - offset, LIMB_BITS, self.limbs))
                    }
                    None => {
                        let steps = self.steps(x) - self.steps(axis.bounds[0]);
                        limbs.extend(split(&steps, LIMB_BITS, self.limbs));
                    }
                }
            }
        });
        limbs
    }

    /// Rounds `x` to a whole number of steps, counted from zero.
    fn steps(&self, x: f64) -> BigInt {
        let (digits, exponent, sign) = x.integer_decode();
        let long = || (BigInt::from(digits) * sign) << (exponent - self.exponent);
        self.short_steps(x).map_or_else(long, BigInt::from)
    }

    /// Like `steps`, but without allocating. Returns `None` if the result is too large.
    fn short_steps(&self, x: f64) -> Option<i128> {
        let (digits, exponent, sign) = x.integer_decode();
        let size = match exponent - self.exponent {
            ..-64 => 0,
            shift @ ..0 => (i128::from(digits) + (1 << (-shift - 1))) >> -shift,
            shift @ 0..=72 => i128::from(digits) << shift,
            _ if digits == 0 => 0,
            _ => return None,
        };
        Some(size * i128::from(sign))
    }

    pub(super) fn mean_of(&self, members: &ClusterTotals) -> Centre {
        let (mut point, mut mean, size) = (Vec::new(), Vec::new(), members.size);
        for (axis, sums) in self.axes.iter().zip(members.sums.chunks(self.limbs)) {
            let sum = join(sums, LIMB_BITS);
            let nearest = (&sum + size / 2) / size;
            point.extend(split(&nearest, LIMB_BITS, self.limbs).map(|limb| limb as u64));
            let sum = sum + self.steps(axis.bounds[0]) * size;
            let value = binary_quotient(&sum, &size.into(), self.exponent.into());
            // A constant column did not influence the step, so its value may lie between two steps.
            // Clamping to the bounds restores it.
            mean.push(value.max(axis.bounds[0]).min(axis.bounds[1]) * axis.unit);
        }
        Centre { point, mean }
    }

    /// The squared distances to a cluster's mean. On this grid the rounded centre is so near the
    /// mean that the distances to it need no correction.
    pub(super) fn inertia(members: &ClusterTotals) -> f64 {
        join(&members.squares, LIMB_BITS).to_f64().unwrap_or(f64::INFINITY)
    }

    pub(super) fn in_units(&self, squares: f64) -> f64 {
        scaled(squares, 2 * self.exponent)
    }
}

/// Computes `x * 2^power`, even where `2^power` is outside a float's range.
fn scaled(x: f64, power: i16) -> f64 {
    let (digits, exponent, sign) = x.integer_decode();
    binary_quotient(&(BigInt::from(digits) * sign), &1.into(), i32::from(exponent + power))
}

/// The smallest nonzero magnitude in each column, or infinity if the column is all zeros.
fn smallest(data: &Dataset) -> Result<Vec<f64>> {
    let mut all = vec![f64::INFINITY; data.names.len()];
    let lower = |least: &mut [f64], row: &[f64]| {
        let sizes = least.iter_mut().zip(row).filter(|(_, x)| **x != 0.0);
        sizes.for_each(|(least, x)| *least = least.min(x.abs()));
    };
    let of_batch = |batch: &Batch| {
        let mut in_batch = vec![f64::INFINITY; batch.columns()];
        batch.floats(1, |rows| {
            rows.chunks(batch.columns()).for_each(|row| lower(&mut in_batch, row))
        });
        in_batch
    };
    data.batches.pass(of_batch, |in_batch| {
        lower(&mut all, &in_batch);
        Ok(())
    })?;
    Ok(all)
}

#[cfg(test)]
mod tests {
    use gatefold_input::{Numbers, Options, Selection};

    use super::*;

    #[test]
    fn the_short_cut_gives_the_same_limbs() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        let file = tempfile::NamedTempFile::new().unwrap();
        for _ in 0..200 {
            let (size, middle) =
                (2f64.powi(random.i32(-60..60)), random.i32(..) >> random.u32(..32));
            // Numbers with few bits lie halfway between two steps.
            let mut number = |_| {
                let digits = (random.i64(..) >> random.u32(..64)) as f64;
                size * (f64::from(middle) + digits / 2f64.powi(63))
            };
            let numbers = Vec::from_iter((0..100).map(&mut number));
            let lines = Vec::from_iter(numbers.iter().map(|x| format!("{x:e}\n")));
            std::fs::write(file.path(), format!("x\n{}", lines.concat())).unwrap();

            let unit = if random.bool() { 1.0 } else { 3.0 };
            let bounds = [f64::min, f64::max].map(|pick| numbers.iter().copied().reduce(pick));
            let axes = vec![Axis { unit, bounds: bounds.map(|bound| bound.unwrap() / unit) }];
            let grid =
                LongGrid { limbs: 1, exponent: size.log2() as i16 - 54, axes, variance: 0.0 };
            let both = |batch: Batch| (grid.single_limbs_of(&batch), grid.any_limbs_of(&batch));
            let compare = |(quick, general): (Option<Vec<i64>>, _)| {
                taken += usize::from(quick.is_some());
                assert!(quick.is_none_or(|quick| quick == general));
                Ok(())
            };
            let (paths, mut options) = ([file.path().to_owned()], Options::default());
            options.tables.no_totals = true;
            let selection = Selection { names: vec!["x".to_owned()], ..Selection::default() };
            Numbers::read_batches(&paths, &selection, &options, both, compare).unwrap();
        }
        assert!((20..180).contains(&taken), "{taken}");
    }
}
