//! Finds the centre that is nearest to each record of a block.
//!
//! Its [estimates](super::estimates) usually tell. Otherwise the record's distances are computed again
//! in integers. So the result is exact, and the same on every processor.

use foldhash::HashSet;
use gatefold_tools::with_widest_vectors;

use super::estimates::{Estimates, Estimator, UNSURE};
use super::quads::{BLOCK_RECORDS, Column, QUAD, Quad, bias};
use crate::idioms::factor::Factor;

/// A search is *wide* if a coordinate has more bits. Until then, a float holds any difference of two.
const NARROW_BITS: u32 = f32::MANTISSA_DIGITS;

/// With more, estimates would be too coarse.
const MAX_CENTRES: usize = 1 << 16;
const MAX_AXES: usize = 1 << 14;

/// Settling a record costs about as much as generated code takes for this many.
const RECORDS_PER_SETTLED: u64 = 16;
/// So many records show how often that is needed.
const TRIAL_RECORDS: u64 = 1 << 14;

/// Some distinct points, in the order in which they win ties.
pub(super) struct Centres {
    axes: usize,
    /// One centre after another, as a record's quads would hold it.
    points: Vec<Quad>,
    is_wide: bool,
    estimator: Estimator,
}

/// One thread's buffers for [`Centres::search`].
pub(super) struct Room {
    estimates: Estimates,
    found: Box<Column<u32>>,
    /// One record's coordinates.
    point: Vec<Quad>,
    /// How many records were searched, and how many of those in integers.
    searched: u64,
    settled: u64,
}

impl Room {
    /// Whether estimates have told the nearest centre often enough to pay.
    pub(super) fn estimates_pay(&self) -> bool {
        self.settled <= self.searched.max(TRIAL_RECORDS) / RECORDS_PER_SETTLED
    }
}

impl Centres {
    /// Takes the points in this order, less those that repeat an earlier one and so never win. Also
    /// returns the index of each that it kept.
    pub(super) fn new(
        factors: &[Factor],
        points: &[Vec<i64>],
        order: &[usize],
    ) -> Option<(Centres, Vec<usize>)> {
        let (axes, mut seen) = (factors.len(), HashSet::default());
        let kept = Vec::from_iter(order.iter().copied().filter(|&at| seen.insert(&points[at])));
        if kept.len() > MAX_CENTRES || axes > MAX_AXES {
            return None;
        }
        let width = axes.div_ceil(QUAD);
        let mut quads = vec![[0; QUAD]; kept.len() * width];
        for (quads, &at) in quads.chunks_mut(width).zip(&kept) {
            let numbers = points[at].iter().zip(factors);
            for (place, (&number, factor)) in quads.as_flattened_mut().iter_mut().zip(numbers) {
                *place = u32::try_from(number + i64::from(bias(factor.ty))).ok()?;
            }
        }
        let is_wide = factors.iter().any(|factor| factor.ty.bits > NARROW_BITS)
            || quads.as_flattened().iter().any(|number| number >> NARROW_BITS != 0);

        let estimator = Estimator::new(&quads, axes, is_wide);
        Some((Centres { axes, points: quads, is_wide, estimator }, kept))
    }

    /// Whether a coordinate can have more than 24 bits.
    pub(super) fn is_wide(&self) -> bool {
        self.is_wide
    }

    /// A centre's coordinates, as a record's quads would hold them.
    pub(super) fn point(&self, number: usize) -> &[u32] {
        &self.points[number * self.axes.div_ceil(QUAD)..].as_flattened()[..self.axes]
    }

    pub(super) fn room(&self) -> Room {
        Room {
            estimates: self.estimator.buffers(),
            found: Box::new(Column([0; BLOCK_RECORDS])),
            point: vec![[0; QUAD]; self.axes.div_ceil(QUAD)],
            searched: 0,
            settled: 0,
        }
    }

    /// The number of the nearest centre for each of the first `count` records.
    pub(super) fn search<'a>(
        &self,
        quads: &[Column<Quad>],
        count: usize,
        Room { estimates, found, point, searched, settled }: &'a mut Room,
    ) -> &'a [u32] {
        let found = &mut found.0[..count];
        *searched += count as u64;
        if !self.estimator.nearest(quads, estimates, found) {
            for (record, number) in found.iter_mut().enumerate().filter(|it| *it.1 == UNSURE) {
                point.iter_mut().zip(quads).for_each(|(to, from)| *to = from.0[record]);
                // The last quad may also have numbers that are no coordinates.
                point.as_flattened_mut()[self.axes..].fill(0);
                *number = self.settle(point);
                *settled += 1;
            }
        }
        found
    }

    /// The first of the centres that are nearest to a point.
    fn settle(&self, point: &[Quad]) -> u32 {
        let mut nearest = 0;
        with_widest_vectors(
            &mut nearest,
            #[inline(always)]
            |nearest| {
                let mut least = u128::MAX;
                for (number, centre) in (0..).zip(self.points.chunks_exact(point.len())) {
                    // Each square is added in halves, so that none of these sums overflows.
                    let (mut low, mut high) = (0, 0);
                    for (x, &c) in point.as_flattened().iter().zip(centre.as_flattened()) {
                        let square = u64::from(x.abs_diff(c)).pow(2);
                        (low, high) = (low + u64::from(square as u32), high + (square >> 32));
                    }
                    let distance = (u128::from(high) << 32) + u128::from(low);
                    (*nearest, least) = std::hint::select_unpredictable(
                        distance < least,
                        (number, distance),
                        (*nearest, least),
                    );
                }
            },
        );
        nearest
    }
}
