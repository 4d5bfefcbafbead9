//! The grid of at most 32 bits: each column has its own offset, and all share one factor.

use anyhow::{Result, ensure};
use gatefold_input::{Batch, Decimal};
use gatefold_tools::{Notice, with_wide_vectors};

use super::centre::{Centre, ClusterTotals};
use super::spread::{OUT_OF_RANGE, Sums, power_of_two_within, variance};
use crate::engine::Engine;
use crate::numeric::dataset::Dataset;
use crate::numeric::quoted_list;

/// The widest coordinates whose squared distances the CPU back end can sum exactly in floats.
pub(super) const DEFAULT_BITS: u32 = 24;

/// A column that is rounded must have at least this many steps in its `least_width`.
const STEPS_IN_WIDTH: f64 = 1e5;
/// If its values repeat, it must also have this many steps in its `usual_width`.
const STEPS_IF_DISCRETE: f64 = 5e5;

/// Most points must lie at least this many steps from the nearest centre.
const STEPS_TO_CENTRE: f64 = 1e5;

/// How many sampled points are checked against `STEPS_TO_CENTRE`.
const PROBES: usize = 256;

/// Two centres within this many steps of each other show that the sample missed some tight
/// clusters.
const STEPS_BETWEEN_CENTRES: u64 = 256;

/// A column with fewer steps than this gets a warning.
const FEW_STEPS: f64 = 1000.0;

/// The inner loop takes at least this many numbers at once, so that it fills SIMD vectors however
/// few columns there are.
const STRIPE: usize = 64;

#[derive(Clone)]
pub(super) struct ShortGrid {
    /// The bits of a coordinate.
    pub(super) bits: u32,
    /// Each column's value at step 0.
    pub(super) offsets: Vec<f64>,
    /// Each column's unit of distance: its standard deviation when standardizing, or else 1.
    pub(super) units: Vec<f64>,
    /// The number of steps in one unit of distance.
    pub(super) factor: f64,
    /// The columns' mean variance, in squared steps. [`ShortGrid::measure`] sets it.
    pub(super) variance: f64,
    /// Whether the number of bits was chosen from a sample, and not by the user.
    pub(super) is_guessed: bool,
}

impl ShortGrid {
    /// The finest grid that holds these bounds. `units` has each column's unit of distance.
    pub(super) fn new(bounds: &[[Decimal; 2]], units: Vec<f64>, bits: u32) -> Result<ShortGrid> {
        let spans = bounds.iter().zip(&units).map(|(&bounds, unit)| span(bounds) / unit);
        let (widest, last_step) = (spans.fold(0.0, f64::max), f64::from(last_step(bits)));
        // A power of two leaves whole numbers and halves unrounded, so their ties stay ties.
        let factor = if widest > 0.0 { power_of_two_within(last_step / widest) } else { 1.0 };
        ensure!(factor.is_normal(), OUT_OF_RANGE);
        let offsets = bounds.iter().map(|[least, _]| least.to_f64()).collect();
        Ok(ShortGrid { bits, offsets, units, factor, variance: 0.0, is_guessed: false })
    }

    /// Adjusts the grid so that short decimals fall exactly on its steps. Returns it only if the
    /// table's sample shows that rounding would hardly move a centre or a border between `k`
    /// clusters.
    pub(super) fn if_fine_enough(mut self, data: &Dataset, k: usize) -> Option<ShortGrid> {
        let exact_places = |at: usize| {
            let numbers = data.sample.rows.iter().map(|row| row[at]).chain(data.bounds[at]);
            let places = numbers.map(|number| -i32::from(number.exponent)).fold(0, i32::max);
            let fits = self.units[at] == 1.0 && Decimal::float(1, places) <= self.factor;
            fits.then_some(places)
        };
        let places = Vec::from_iter((0..data.names.len()).map(exact_places));
        let power = Decimal::float(1, places.iter().flatten().copied().max().unwrap_or(0));
        self.factor = power * power_of_two_within(self.factor / power);
        // A starting centre may have set the offset. It is lowered to a whole number of steps below
        // the data's least value.
        for (at, offset) in
            self.offsets.iter_mut().enumerate().filter(|column| places[column.0].is_some())
        {
            let least = data.bounds[at][0].to_f64();
            *offset = least - ((least - *offset) * self.factor).ceil() / self.factor;
        }
        let is_fine = |at: usize| {
            let (spacing, per_unit) = (data.sample.spacing(at), self.factor / self.units[at]);
            let steps = |width: Option<f64>| width.unwrap_or(span(data.bounds[at])) * per_unit;
            span(data.bounds[at]) == 0.0 && data.bounds[at][0].to_f64() == self.offsets[at]
                || steps(spacing.least_width()) >= STEPS_IN_WIDTH
                    && (!spacing.is_discrete || steps(spacing.usual_width()) >= STEPS_IF_DISCRETE)
        };
        let are_fine = (0..places.len()).all(|at| places[at].is_some() || is_fine(at));
        (are_fine && self.points_are_far_from_centres(data, k))
            .then_some(ShortGrid { is_guessed: true, ..self })
    }

    /// Whether points lie many steps from their centres. Some of the sample's rows stand in for the
    /// centres.
    fn points_are_far_from_centres(&self, data: &Dataset, k: usize) -> bool {
        let steps = |row: &Vec<Decimal>| {
            Vec::from_iter(
                row.iter().zip(&self.units).map(|(x, unit)| x.to_f64() / unit * self.factor),
            )
        };
        let some = |first: usize, count: usize| {
            let half = data.sample.rows.iter().skip(first).step_by(2);
            let stride = half.len().div_ceil(count).max(1);
            Vec::from_iter(half.step_by(stride).map(steps))
        };
        let centres = some(0, k);
        let nearest = |point: &Vec<f64>| {
            let to =
                |centre: &Vec<f64>| centre.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum();
            centres.iter().map(to).filter(|&squares: &f64| squares > 0.0).reduce(f64::min)
        };
        let mut squares = Vec::from_iter(some(1, PROBES).iter().filter_map(nearest));
        squares.sort_unstable_by(f64::total_cmp);
        // If `k` exceeds the number of stand-ins, the real centres can be nearer in proportion.
        let least = STEPS_TO_CENTRE * k as f64 / centres.len() as f64;
        squares.get(squares.len() / 4).is_some_and(|squares| squares.sqrt() >= least)
    }

    /// Refuses the centres of a guessed grid if two of them are only a few steps apart.
    pub(super) fn check_apart<'a>(&self, centres: impl Iterator<Item = &'a Centre>) -> Result<()> {
        let mut points =
            Vec::from_iter(centres.filter(|_| self.is_guessed).map(|centre| &centre.point));
        points.sort_unstable();
        let is_near = |(a, b): (&u64, &u64)| a.abs_diff(*b) < STEPS_BETWEEN_CENTRES;
        let has_neighbour = |(at, point): (usize, &&Vec<u64>)| {
            let mut others =
                points[at + 1..].iter().take_while(|other| is_near((&other[0], &point[0])));
            others.any(|other| other.iter().zip(*point).all(is_near))
        };
        ensure!(
            !points.iter().enumerate().any(has_neighbour),
            "two centres are too close for the precision that a sample suggested; add `--exact`"
        );
        Ok(())
    }

    /// Sets the variance, from each column's sum of coordinates and sum of their squares.
    pub(super) fn measure(&mut self, totals: Vec<[u128; 2]>, rows: u64) -> Result<()> {
        let variances = totals.into_iter().map(|sums| variance(sums, rows));
        self.variance = variances.sum::<f64>() / self.units.len() as f64;
        ensure!((self.variance.sqrt() / self.factor).powi(2).is_finite(), OUT_OF_RANGE);
        Ok(())
    }

    /// Whether a grid that was loaded from a key file is valid for this many columns.
    pub(super) fn is_valid(&self, columns: usize) -> bool {
        (1..=32).contains(&self.bits)
            && self.factor > 0.0
            && [self.offsets.len(), self.units.len()] == [columns; 2]
    }

    /// Quantises a batch of rows into the job's records, and sums their coordinates.
    pub(super) fn records(&self, batch: &Batch) -> (Vec<u8>, Sums) {
        match coordinate_bits(self.bits) {
            16 => self.leaves::<2>(batch),
            _ => self.leaves::<4>(batch),
        }
    }

    /// Implements `records` for coordinates of `BYTES` bytes.
    fn leaves<const BYTES: usize>(&self, batch: &Batch) -> (Vec<u8>, Sums) {
        // Adding this rounds half to even, and leaves the integer in the low bits.
        const ROUNDER: f64 = (1u64 << (f64::MANTISSA_DIGITS - 1)) as f64;
        let rows = STRIPE.div_ceil(self.units.len());
        let (offsets, units) = (self.offsets.repeat(rows), self.units.repeat(rows));
        let (factor, last) = (self.factor, f64::from(last_step(self.bits)));
        let (mut steps, mut sums) = (vec![0; units.len()], Sums::new(units.len()));
        let mut leaves = vec![[0; BYTES]; batch.rows() * batch.columns()];
        let (mut stripes, is_plain) =
            (leaves.chunks_mut(units.len()), units.iter().all(|&unit| unit == 1.0));
        batch.floats(rows, |numbers| {
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (numbers, leaves) in numbers.chunks(units.len()).zip(&mut stripes) {
                        let all = steps.iter_mut().zip(numbers).zip(&offsets).zip(&units);
                        for (((step, x), offset), unit) in all {
                            let size =
                                if is_plain { x - offset } else { (x - offset) / unit } * factor;
                            *step =
                                (if size < last { size } else { last } + ROUNDER).to_bits() as u32;
                        }
                        sums.add(&steps[..numbers.len()]);
                        for (leaf, step) in leaves.iter_mut().zip(&steps) {
                            leaf.copy_from_slice(&step.to_le_bytes()[..BYTES]);
                        }
                    }
                },
            );
        });
        (leaves.into_flattened(), sums)
    }

    /// The centre of a cluster. Its `point` is the mean rounded half to even.
    pub(super) fn mean_of(members: &ClusterTotals) -> Centre {
        let size = u128::from(members.size);
        let rounded = |sum: &u128| {
            let floor = sum / size;
            floor as u64 + u64::from(2 * (sum % size) + (floor & 1) > size)
        };
        let mean = members.sums.iter().map(|&sum| sum as f64 / size as f64).collect();
        Centre { point: members.sums.iter().map(rounded).collect(), mean }
    }

    /// The squared distances to a centre's `mean`, which follow from those to its `point`.
    pub(super) fn inertia(centre: &Centre, members: &ClusterTotals) -> f64 {
        let axes = centre.point.iter().zip(&centre.mean).zip(&members.sums);
        let changes = axes.map(|((&point, mean), &sum)| {
            let pull = (sum as i128 - i128::from(members.size) * i128::from(point)) as f64;
            let shift = mean - point as f64;
            shift * (members.size as f64 * shift - 2.0 * pull)
        });
        (members.squares.first().map_or(0.0, |&squares| squares as f64) + changes.sum::<f64>())
            .max(0.0)
    }

    pub(super) fn value(&self, column: usize, steps: f64) -> f64 {
        self.offsets[column] + steps / self.factor * self.units[column]
    }

    pub(super) fn warn_if_coarse(&self, engine: &dyn Engine, data: &Dataset) {
        let bits = self.bits;
        let steps = |at: usize| span(data.bounds[at]) / self.units[at] * self.factor;
        let coarse = (0..data.names.len()).filter(|&at| steps(at) > 0.0 && steps(at) < FEW_STEPS);
        let names = quoted_list(coarse.map(|at| &data.names[at]));
        if !names.is_empty() {
            engine.notify(Notice::Warning(format!(
                "{bits} bits leave under 1,000 steps for {names}; leave out `--bits`, or try `--standardize`"
            )));
        }
    }
}

/// The width of the type that holds a coordinate.
pub(super) fn coordinate_bits(bits: u32) -> u32 {
    bits.next_multiple_of(16)
}

fn last_step(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

fn span([least, greatest]: [Decimal; 2]) -> f64 {
    greatest.to_f64() - least.to_f64()
}
