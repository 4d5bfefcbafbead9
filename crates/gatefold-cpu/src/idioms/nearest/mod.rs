//! Maps the jobs that add up each record's numbers under the centre nearest to it.
//!
//! A block of records is copied into [`quads`]. [`centres`] finds the nearest for each, and [`moments`]
//! adds the records up by centre. No distance is computed exactly for a record unless it is nearly as
//! close to two centres, as the sum of a centre's distances follows from the moments.

mod centres;
mod estimates;
mod moments;
mod quads;

use std::sync::Arc;

use gatefold_ir::{Field, Kernel, Range};

use self::centres::{Centres, Room};
use self::moments::{MAX_RECORDS, Moments};
use self::quads::{BLOCK_RECORDS, Column, Loader, Quad};
use super::adding::{adds, range_of};
use super::factor::Factor;
use super::trace::{Formula, Labels, Search};
use super::{Idiom, IdiomMapper, Take};
use crate::shape::Shape;
use crate::span::Span;

/// A `map` whose keys depend only on the nearest centre, and whose `reduce` adds.
pub(super) struct Nearest {
    /// The record's coordinates, and then its other numbers that are emitted.
    factors: Vec<Factor>,
    loader: Loader,
    centres: Centres,
    /// For each of those, its number among the job's centres.
    numbers: Vec<usize>,
    pairs: Vec<Vec<Leaf>>,
}

/// What a leaf of a pair is for one record.
enum Leaf {
    Known(u128),
    /// It has a bit pattern for each of the job's centres.
    Label(Vec<u128>),
    /// The factor of this index.
    Factor(usize),
    /// The squared distance to the nearest centre.
    Least,
}

impl Nearest {
    pub(super) fn new(pairs: &[Vec<Formula>], reduce: &Kernel, shape: &Shape) -> Option<Nearest> {
        let (search, labels) = only_search(pairs)?;
        let (mut factors, points) = search.points()?;
        let order = labels.map_or_else(|| (0..points.len()).collect(), Labels::precedence);
        let (centres, numbers) = Centres::new(&factors, &points, &order)?;
        let mut ranges = vec![Range::new(0, 0); shape.pair.fields.len()];
        let mut leaf = |(at, formula): (usize, &Formula)| {
            let (ty, is_key) = (shape.pair.fields[at].ty, at < shape.key.fields.len());
            let (leaf, range) = match *formula {
                Formula::Known(pattern) => (Leaf::Known(pattern), range_of(ty, pattern)),
                Formula::Label(ref labels) => {
                    let patterns = labels.patterns();
                    let range = patterns.iter().map(|&it| range_of(ty, it)).reduce(Range::hull)?;
                    (Leaf::Label(patterns), range)
                }
                Formula::Factor(factor) if !is_key && factor.ty.bits <= u32::BITS => {
                    let index = factors.iter().position(|&other| other == factor);
                    factors.extend(index.is_none().then_some(factor));
                    (Leaf::Factor(index.unwrap_or(factors.len() - 1)), Range::of(factor.ty))
                }
                Formula::Least(_) if !is_key => (Leaf::Least, Range::new(0, search.most())),
                _ => return None,
            };
            ranges[at] = ranges[at].hull(range);
            Some(leaf)
        };
        let pairs = pairs.iter().map(|pair| pair.iter().enumerate().map(&mut leaf).collect());
        let pairs = pairs.collect::<Option<_>>()?;
        let loader = Loader::new(&factors, shape);
        let adds = adds(reduce, &ranges[shape.key.fields.len()..], MAX_RECORDS);
        adds.then_some(Nearest { factors, loader, centres, numbers, pairs })
    }

    /// The sum of a leaf over the `count` records that are nearest to a centre. `sums` has the sum of
    /// each factor as [`quads`] holds it, and of its squares.
    fn total(&self, leaf: &Leaf, centre: usize, count: u128, sums: &[[u128; 2]]) -> u128 {
        match *leaf {
            Leaf::Known(pattern) => pattern.wrapping_mul(count),
            Leaf::Label(ref patterns) => patterns[self.numbers[centre]].wrapping_mul(count),
            Leaf::Factor(at) => {
                sums[at][0].wrapping_sub(count * u128::from(quads::bias(self.factors[at].ty)))
            }
            // The sum of (x - c)² is the sum of x², less 2c times the sum of x, plus c² for each record.
            Leaf::Least => (self.centres.point(centre).iter().zip(sums))
                .map(|(&c, &[sum, squares])| (u128::from(c), sum, squares))
                .map(|(c, sum, squares)| squares + c * c * count - 2 * c * sum)
                .sum(),
        }
    }
}

/// The search that the pairs use, with some labels if they have any, unless they use several or settle
/// ties in several ways.
fn only_search(pairs: &[Vec<Formula>]) -> Option<(&Search, Option<&Labels>)> {
    let (mut only, mut first_labels) = (None, None::<&Labels>);
    for formula in pairs.iter().flatten() {
        let search = match formula {
            Formula::Least(search) => search,
            Formula::Label(labels) => {
                let first = first_labels.get_or_insert(labels);
                (first.precedence() == labels.precedence()).then_some(&labels.search)?
            }
            _ => continue,
        };
        if *only.get_or_insert(search) != search {
            return None;
        }
    }
    Some((only?, first_labels))
}

impl Idiom for Nearest {
    fn name(&self) -> &'static str {
        "nearest"
    }

    fn pairs_per_record(&self) -> usize {
        self.pairs.len()
    }

    fn start(self: Arc<Self>) -> Box<dyn IdiomMapper> {
        let quads = self.loader.room();
        Box::new(NearestMapper {
            moments: Moments::new(self.numbers.len(), quads.len(), self.centres.is_wide()),
            room: self.centres.room(),
            quads,
            nearest: self,
        })
    }
}

struct NearestMapper {
    nearest: Arc<Nearest>,
    quads: Vec<Column<Quad>>,
    room: Room,
    moments: Moments,
}

impl IdiomMapper for NearestMapper {
    fn map(&mut self, records: Span, shape: &Shape, take: Take) {
        for block in records.blocks(BLOCK_RECORDS, shape) {
            if self.moments.records() + block.count > MAX_RECORDS {
                self.drain(shape, take);
            }
            self.nearest.loader.load(block, shape, &mut self.quads);
            let found = self.nearest.centres.search(&self.quads, block.count, &mut self.room);
            self.moments.add(&self.quads, found);
        }
    }

    fn pays(&self) -> bool {
        self.room.estimates_pay()
    }

    fn drain(&mut self, shape: &Shape, take: Take) {
        let (nearest, mut pair) = (&self.nearest, vec![0; shape.pair.bytes]);
        self.moments.drain(|centre, count, sums| {
            for leaves in &nearest.pairs {
                for (at, (leaf, field @ Field { ty, .. })) in
                    leaves.iter().zip(&shape.pair.fields).enumerate()
                {
                    // A key is the same for all the records.
                    let count = if at < shape.key.fields.len() { 1 } else { count };
                    field.write(&mut pair, nearest.total(leaf, centre, count, sums) & ty.mask());
                }
                take(&pair);
            }
        });
    }
}
