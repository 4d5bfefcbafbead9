//! Adds up products of a record's own numbers over many records, which gives a Gram matrix.

use gatefold_ir::{Arith, BinaryOp, Builder, Field, Kernel, Op, Range, Unroll};
use indexmap::IndexSet;

use super::factor::Factor;
use super::limbs::{LANES, Matrix, NUMBER, TILE, cut_all, sum};
use super::tile::{self, MAX_TERMS, Sums};
use super::trace::Formula;
use crate::shape::Shape;
use crate::span::Span;

/// How many records are multiplied at a time.
const BLOCK_RECORDS: usize = MAX_TERMS * LANES;

/// So many records stay in the nearest cache while one factor after another is taken from them.
const GATHERED_RECORDS: usize = 128;

/// The most records whose pairs are folded into one. Their sums then leave a bit spare in 128.
const MAX_RECORDS: usize = 4 * BLOCK_RECORDS;

/// With fewer products for each factor, cutting the factors costs what was saved.
const MIN_PRODUCTS_PER_FACTOR: usize = 2;

/// A `map` whose keys are known, and whose values are factors or products of two.
pub(crate) struct Gram {
    /// One record's pairs, with zeros for their values.
    pub(super) template: Vec<u8>,
    /// The rows of a matrix that has a column for each record.
    factors: IndexSet<Factor>,
    /// The pairs of that matrix's tiles that are multiplied.
    tiles: IndexSet<[usize; 2]>,
    /// The leaves that are sums of products, each with its index among the sums of all tiles.
    products: Vec<(Field, usize)>,
    /// The leaves that are sums of one factor, each with that factor's row.
    plain: Vec<(Field, usize)>,
    /// The leaves to which every record adds the same pattern.
    counts: Vec<(Field, u128)>,
}

impl Gram {
    pub(super) fn new(pairs: &[Vec<Formula>], reduce: &Kernel, shape: &Shape) -> Option<Gram> {
        let mut template = vec![0; pairs.len() * shape.pair.bytes];
        let mut ranges = vec![Range::new(0, 0); shape.accumulator_in_pair().len()];
        let (mut factors, mut tiles) = (IndexSet::new(), IndexSet::new());
        let (mut products, mut plain, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (number, pair) in pairs.iter().enumerate() {
            for (leaf, (formula, field)) in pair.iter().zip(&shape.pair.fields).enumerate() {
                let field = Field { offset: number * shape.pair.bytes + field.offset, ..*field };
                let Some(leaf) = leaf.checked_sub(shape.key.fields.len()) else {
                    let Formula::Known(pattern) = *formula else { return None };
                    field.write(&mut template, pattern);
                    continue;
                };
                let range = match *formula {
                    Formula::Known(pattern) => {
                        counts.extend((pattern != 0).then_some((field, pattern)));
                        Range::new(field.ty.number(pattern), field.ty.number(pattern))
                    }
                    Formula::Factor(a) if Range::of(a.ty).fits(NUMBER) => {
                        plain.push((field, factors.insert_full(a).0));
                        Range::of(a.ty)
                    }
                    Formula::Product(both) => {
                        let [a, b] = both.map(|factor| factors.insert_full(factor).0);
                        let (a, b) = (a.min(b), a.max(b));
                        let (tile, _) = tiles.insert_full([a / TILE, b / TILE]);
                        products.push((field, (tile * TILE + a % TILE) * TILE + b % TILE));
                        Range::of(both[0].ty).apply(Arith::Mul, Range::of(both[1].ty))
                    }
                    _ => return None,
                };
                ranges[leaf] = ranges[leaf].hull(range);
            }
        }
        let gains = products.len() > MIN_PRODUCTS_PER_FACTOR * factors.len();
        (gains && adds(reduce, &ranges)).then_some(Gram {
            template,
            factors,
            tiles,
            products,
            plain,
            counts,
        })
    }

    pub(super) fn map(&self, records: Span, shape: &Shape, mut take: impl FnMut(&[u8])) {
        let mut matrix = Matrix::zeros(self.factors.len(), records.count.min(BLOCK_RECORDS));
        let mut pairs = self.template.clone();
        for records in records.blocks(MAX_RECORDS, shape) {
            let mut totals = vec![Sums::default(); self.tiles.len()];
            let mut plain_totals = vec![0; self.plain.len()];
            for block in records.blocks(BLOCK_RECORDS, shape) {
                self.fill(&mut matrix, block, shape);
                for (totals, &[a, b]) in totals.iter_mut().zip(&self.tiles) {
                    let sums = tile::multiply(matrix.tile(a), matrix.tile(b));
                    let totals = totals.as_flattened_mut().iter_mut();
                    totals.zip(sums.as_flattened()).for_each(|(total, part)| *total += part);
                }
                for (total, &(_, row)) in plain_totals.iter_mut().zip(&self.plain) {
                    *total += sum(matrix.row_mut(row));
                }
            }
            let totals = totals.as_flattened().as_flattened();
            let products = self.products.iter().map(|&(field, at)| (field, totals[at]));
            let plain = self.plain.iter().map(|leaf| leaf.0).zip(plain_totals);
            for (field, total) in products.chain(plain) {
                field.write(&mut pairs, total as u128 & field.ty.mask());
            }
            for &(field, each) in &self.counts {
                field.write(&mut pairs, each.wrapping_mul(records.count as u128) & field.ty.mask());
            }
            take(&pairs);
        }
    }

    fn fill(&self, matrix: &mut Matrix, records: Span, shape: &Shape) {
        for (number, part) in records.blocks(GATHERED_RECORDS, shape).enumerate() {
            for (row, factor) in self.factors.iter().enumerate() {
                let places = &mut matrix.row_mut(row)[number * GATHERED_RECORDS..];
                factor.gather(part, shape, places, 1);
            }
        }
        for (row, factor) in self.factors.iter().enumerate() {
            let (places, padding) = matrix.row_mut(row).split_at_mut(records.count);
            cut_all(factor.ty, places);
            padding.fill(0);
        }
    }
}

/// Whether `reduce` only adds leaf to leaf, without overflow, while it folds the values of up to
/// [`MAX_RECORDS`] records. Each record's leaves are in these ranges.
fn adds(reduce: &Kernel, ranges: &[Range]) -> bool {
    let mut build = Builder::default();
    let mut arguments = Vec::new();
    for (&ty, &range) in reduce.inputs.iter().zip(ranges.iter().cycle()) {
        let total = range.apply(Arith::Mul, Range::new(0, MAX_RECORDS as u64));
        if !total.fits(ty) {
            return false;
        }
        arguments.push(if total.low == total.high {
            build.constant(ty, 0)
        } else {
            let narrow = build.input(total.narrowest());
            build.cast(narrow, ty)
        });
    }
    let outputs = build.inline(reduce, &arguments, Unroll::All);
    let (left, right) = arguments.split_at(ranges.len());
    outputs.iter().zip(left.iter().zip(right)).all(|(&output, (&a, &b))| {
        match *build.kernel().op(output) {
            Op::Const(0) => build.known(a) == Some(0),
            Op::Binary(BinaryOp::Wrapping(Arith::Add) | BinaryOp::Exact(Arith::Add), x, y) => {
                [x, y] == [a, b] || [x, y] == [b, a]
            }
            _ => false,
        }
    })
}
