//! Estimates the squared distances from a block of records to each centre, in `f32`.
//!
//! An estimate is |x|² + |c|² - 2 x·c. If a record's two least differ by more than rounding can
//! explain, the least is the nearest centre's.
//!
//! Every loop here runs over the records and has a small body of a fixed size, which is the kind that
//! the compiler reliably vectorises for each processor.

use std::array::from_fn;

use gatefold_tools::{VectorLevel, with_widest_vectors};

use super::quads::{BLOCK_RECORDS, Column, QUAD, Quad};

/// So many centres are compared at a time.
const TILE: usize = 4;

/// The floats in the widest vector. Loops run over a multiple, so that they need no slow end.
const LANES: usize = 16;

/// The estimate for the centres that fill up the last tile, which is above any other.
const FAR: f32 = 1e37;

/// Stands for a record's centre if the estimates do not tell which it is.
pub(super) const UNSURE: u32 = u32::MAX;

/// The -2c of a tile's centres, along the axes of one quad.
type Weights = [[f32; QUAD]; TILE];

/// Some centres as floats.
pub(super) struct Estimator {
    axes: usize,
    is_wide: bool,
    /// Coordinates are measured from this point, the centres' median, so that the terms are small.
    origin: Vec<Quad>,
    /// For each tile, its centres' |c|².
    norms: Vec<[f32; TILE]>,
    /// For each tile, for each quad.
    weights: Vec<Weights>,
    /// The low bits of an estimate, which are replaced by its centre's number.
    number_mask: i32,
    /// See [`tolerances`].
    tolerances: [f32; 2],
}

/// One thread's buffers for [`Estimator::nearest`].
pub(super) struct Estimates {
    /// The records' coordinates, from the origin.
    floats: Vec<[Column<f32>; QUAD]>,
    progress: Box<Progress>,
}

/// What is known of each record so far.
struct Progress {
    /// Its |x|².
    norms: Column<f32>,
    /// Its estimates for the current tile, without the quads that are still to come.
    sums: [Column<f32>; TILE],
    /// The bits of its two least estimates, with their centres' numbers. Positive floats are in the
    /// order of their bits, and integers are quicker to compare. Rounding can make an estimate negative,
    /// but two such are always within the tolerance.
    least: Column<i32>,
    second: Column<i32>,
}

impl Estimator {
    /// `points` has one centre's quads after another. Unless `is_wide`, a float must hold any difference
    /// of two coordinates.
    pub(super) fn new(points: &[Quad], axes: usize, is_wide: bool) -> Estimator {
        let width = axes.div_ceil(QUAD);
        let (points, tiles) = (points.chunks(width), (points.len() / width).div_ceil(TILE));
        let median = |quad: usize, lane: usize| {
            let mut numbers = Vec::from_iter(points.clone().map(|point| point[quad][lane]));
            *numbers.select_nth_unstable(points.len() / 2).1
        };
        let origin = Vec::from_iter((0..width).map(|quad| from_fn(|lane| median(quad, lane))));
        let mut norms = vec![[FAR; TILE]; tiles];
        let mut weights = vec![Weights::default(); tiles * width];
        for (number, point) in points.enumerate() {
            let (tile, centre, mut norm) = (number / TILE, number % TILE, 0.0);
            for (quad, lane) in (0..axes).map(|axis| (axis / QUAD, axis % QUAD)) {
                let c = f64::from(point[quad][lane]) - f64::from(origin[quad][lane]);
                weights[tile * width + quad][centre][lane] = -2.0 * c as f32;
                norm += c * c;
            }
            norms[tile][centre] = norm as f32;
        }
        let numbers = (tiles * TILE).next_power_of_two();
        let (number_mask, tolerances) = (numbers as i32 - 1, tolerances(axes, numbers));
        Estimator { axes, is_wide, origin, norms, weights, number_mask, tolerances }
    }

    pub(super) fn buffers(&self) -> Estimates {
        let (zeros, none) = (Column([0.0; BLOCK_RECORDS]), Column([0; BLOCK_RECORDS]));
        let progress = Progress { norms: zeros, sums: [zeros; TILE], least: none, second: none };
        Estimates { floats: vec![[zeros; QUAD]; self.origin.len()], progress: Box::new(progress) }
    }

    /// Gives each of the first records its centre's number or [`UNSURE`], and returns whether none got
    /// that.
    pub(super) fn nearest(
        &self,
        quads: &[Column<Quad>],
        Estimates { floats, progress }: &mut Estimates,
        found: &mut [u32],
    ) -> bool {
        let count = found.len().next_multiple_of(LANES);
        for ((floats, quads), &origin) in floats.iter_mut().zip(quads).zip(&self.origin) {
            match self.is_wide {
                true => transpose(&quads.0[..count], origin, floats, wide_difference),
                false => transpose(&quads.0[..count], origin, floats, narrow_difference),
            }
        }
        progress.start(&floats.as_flattened()[..self.axes], count);
        // Without an instruction for it, `mul_add` is a slow call.
        if VectorLevel::get() >= VectorLevel::Avx2 || cfg!(target_arch = "aarch64") {
            self.compare_all(floats, count, progress, f32::mul_add);
        } else {
            self.compare_all(floats, count, progress, |a, b, c| a * b + c);
        }
        self.decide(progress, found)
    }

    fn compare_all(
        &self,
        floats: &[[Column<f32>; QUAD]],
        count: usize,
        progress: &mut Progress,
        mul_add: impl Fn(f32, f32, f32) -> f32 + Copy,
    ) {
        let tiles = self.weights.chunks_exact(floats.len()).zip(&self.norms);
        for (first_number, (weights, &norms)) in (0..).step_by(TILE).zip(tiles) {
            for (quad, (x, &weights)) in floats.iter().zip(weights).enumerate() {
                let number_mask = self.number_mask;
                let step = Step { x, count, weights, norms, first_number, number_mask };
                match (quad == 0, quad + 1 == floats.len()) {
                    (true, true) => step.run::<true, true>(progress, mul_add),
                    (true, false) => step.run::<true, false>(progress, mul_add),
                    (false, false) => step.run::<false, false>(progress, mul_add),
                    (false, true) => step.run::<false, true>(progress, mul_add),
                }
            }
        }
    }

    fn decide(&self, progress: &Progress, found: &mut [u32]) -> bool {
        let (number_mask, [of_high, of_norm], mut are_sure) =
            (self.number_mask, self.tolerances, false);
        let verdict = &mut are_sure;
        let estimate = move |numbered: i32| f32::from_bits((numbered & !number_mask) as u32);
        with_widest_vectors(
            found,
            #[inline(always)]
            move |found| {
                let both = progress.least.0.iter().zip(&progress.second.0);
                for ((found, (&least, &second)), norm) in
                    found.iter_mut().zip(both).zip(&progress.norms.0)
                {
                    let (low, high) = (estimate(least), estimate(second));
                    let is_sure = high - low > of_high * high + of_norm * norm;
                    *found = if is_sure { (least & number_mask) as u32 } else { UNSURE };
                }
                *verdict = found.iter().fold(0, |all, number| all | number) != UNSURE;
            },
        );
        are_sure
    }
}

impl Progress {
    /// Starts on `count` records, which have a column for each axis.
    fn start(&mut self, axes: &[Column<f32>], count: usize) {
        with_widest_vectors(
            self,
            #[inline(always)]
            move |Progress { norms, least, second, .. }| {
                *norms = Column([0.0; BLOCK_RECORDS]);
                least.0.fill(i32::MAX);
                second.0.fill(i32::MAX);
                for axis in axes {
                    norms.0[..count].iter_mut().zip(&axis.0).for_each(|(norm, x)| *norm += x * x);
                }
            },
        );
    }
}

/// The work for one tile of centres and one quad of axes.
#[derive(Clone, Copy)]
struct Step<'a> {
    x: &'a [Column<f32>; QUAD],
    count: usize,
    weights: Weights,
    norms: [f32; TILE],
    first_number: i32,
    number_mask: i32,
}

impl Step<'_> {
    /// The tile's first quad starts its estimates, and its last compares them.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "each index is for several arrays")]
    fn run<const IS_FIRST: bool, const IS_LAST: bool>(
        self,
        progress: &mut Progress,
        mul_add: impl Fn(f32, f32, f32) -> f32,
    ) {
        with_widest_vectors(
            progress,
            #[inline(always)]
            move |progress| {
                let Step { x, count, weights, norms, first_number, number_mask } = self;
                for at in 0..count.min(BLOCK_RECORDS) / LANES * LANES {
                    let (mut least, mut second) = (progress.least.0[at], progress.second.0[at]);
                    for centre in 0..TILE {
                        let mut sum = match IS_FIRST {
                            true => progress.norms.0[at] + norms[centre],
                            false => progress.sums[centre].0[at],
                        };
                        for lane in 0..QUAD {
                            sum = mul_add(x[lane].0[at], weights[centre][lane], sum);
                        }
                        if IS_LAST {
                            let number = first_number + centre as i32;
                            let numbered = sum.to_bits() as i32 & !number_mask | number;
                            second = second.min(least.max(numbered));
                            least = least.min(numbered);
                        } else {
                            progress.sums[centre].0[at] = sum;
                        }
                    }
                    if IS_LAST {
                        (progress.least.0[at], progress.second.0[at]) = (least, second);
                    }
                }
            },
        );
    }
}

/// Two estimates are in the order of their distances if they differ by more than the first share of the
/// greater, plus the second of |x|². The low bits of each hold one of so many `numbers`.
fn tolerances(axes: usize, numbers: usize) -> [f32; 2] {
    // A partial sum is at most 2 (|x|² + |c|²), and is rounded once for each axis and once more. With the
    // roundings in its terms, an estimate is off by at most this share of |x|² + |c|².
    let rounding = (3 * axes + 9) as f32 * f32::EPSILON / 2.0;
    // That sum is at most 3 (|x|² + d), where d is the distance. So this is a share of |x|² + d.
    let error = 3.0 * rounding;
    // Both estimates can be off. The rest covers products of errors, and the rounding in the test.
    [2.5 * (error + numbers as f32 * f32::EPSILON), 2.5 * error]
}

#[inline(always)]
fn narrow_difference(x: u32, from: u32) -> f32 {
    x.wrapping_sub(from) as i32 as f32
}

/// `x - from`, rounded once, for numbers whose difference may need 33 bits.
#[inline(always)]
fn wide_difference(x: u32, from: u32) -> f32 {
    narrow_difference(x >> 16, from >> 16) * 65536.0 + narrow_difference(x & 0xffff, from & 0xffff)
}

/// Gives each of a quad's four numbers a column, which holds their differences from the origin.
fn transpose(
    quads: &[Quad],
    origin: Quad,
    floats: &mut [Column<f32>; QUAD],
    difference: impl Fn(u32, u32) -> f32,
) {
    with_widest_vectors(
        floats,
        #[inline(always)]
        move |floats| {
            for (record, quad) in quads[..quads.len().min(BLOCK_RECORDS)].iter().enumerate() {
                for lane in 0..QUAD {
                    floats[lane].0[record] = difference(quad[lane], origin[lane]);
                }
            }
        },
    );
}
