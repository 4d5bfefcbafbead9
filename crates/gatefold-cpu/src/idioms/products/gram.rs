//! Adds up products of a record's own numbers over many records, which gives a Gram matrix.

use std::sync::Arc;

use gatefold_ir::{Arith, Field, Kernel, Range};
use gatefold_tools::with_wide_vectors;
use indexmap::IndexSet;

use super::limbs::{LANES, Matrix, NUMBER, Rows, TILE, cut_all, sum};
use super::tile::{self, MAX_TERMS, Sums};
use super::uncut::Uncut;
use crate::idioms::adding::{adds, range_of};
use crate::idioms::factor::Factor;
use crate::idioms::trace::Formula;
use crate::idioms::{Idiom, IdiomMapper, Take};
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
    pairs_per_record: usize,
    /// One record's pairs, with zeros for their values.
    template: Vec<u8>,
    /// The rows of a matrix that has a column for each record.
    factors: IndexSet<Factor>,
    /// If there is one, that matrix holds whole numbers and not limbs.
    uncut: Option<Uncut>,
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
    pub(crate) fn new(pairs: &[Vec<Formula>], reduce: &Kernel, shape: &Shape) -> Option<Gram> {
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
                        range_of(field.ty, pattern)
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
        (gains && adds(reduce, &ranges, MAX_RECORDS)).then_some(Gram {
            pairs_per_record: pairs.len(),
            template,
            uncut: Uncut::new(factors.iter().map(|factor| factor.ty)),
            factors,
            tiles,
            products,
            plain,
            counts,
        })
    }

    fn fill(&self, matrix: &mut Matrix, records: Span, shape: &Shape) {
        matrix.set_columns(records.count);
        for (number, part) in records.blocks(GATHERED_RECORDS, shape).enumerate() {
            for (row, factor) in self.factors.iter().enumerate() {
                let places = &mut matrix.row_mut(row)[number * GATHERED_RECORDS..];
                let mask = factor.ty.mask() as u64;
                factor.gather_as(part, shape, places, 1, |pattern| pattern & mask);
            }
        }
        for (row, factor) in self.factors.iter().enumerate() {
            let (places, padding) = matrix.row_mut(row).split_at_mut(records.count);
            if self.uncut.is_none() {
                cut_all(factor.ty, places);
            }
            padding.fill(0);
        }
    }

    fn multiply(&self, left: Rows, right: Rows) -> Sums {
        self.uncut.map_or_else(|| tile::multiply(left, right), |uncut| uncut.multiply(left, right))
    }

    fn sum(&self, row: &mut [u64]) -> i128 {
        match self.uncut {
            Some(_) => with_wide_vectors(
                #[inline(always)]
                || row.iter().sum::<u64>().into(),
            ),
            None => sum(row),
        }
    }
}

impl Idiom for Gram {
    fn name(&self) -> &'static str {
        "gram"
    }

    fn pairs_per_record(&self) -> usize {
        self.pairs_per_record
    }

    fn start(self: Arc<Self>) -> Box<dyn IdiomMapper> {
        let (matrix, pairs) =
            (Matrix::zeros(self.factors.len(), BLOCK_RECORDS), self.template.clone());
        Box::new(GramMapper { gram: self, matrix, pairs })
    }
}

struct GramMapper {
    gram: Arc<Gram>,
    matrix: Matrix,
    pairs: Vec<u8>,
}

impl IdiomMapper for GramMapper {
    fn map(&mut self, records: Span, shape: &Shape, take: Take) {
        let GramMapper { gram, matrix, pairs } = self;
        for records in records.blocks(MAX_RECORDS, shape) {
            let mut totals = vec![Sums::default(); gram.tiles.len()];
            let mut plain_totals = vec![0; gram.plain.len()];
            for block in records.blocks(BLOCK_RECORDS, shape) {
                gram.fill(matrix, block, shape);
                for (totals, &[a, b]) in totals.iter_mut().zip(&gram.tiles) {
                    let sums = gram.multiply(matrix.tile(a), matrix.tile(b));
                    let totals = totals.as_flattened_mut().iter_mut();
                    totals.zip(sums.as_flattened()).for_each(|(total, part)| *total += part);
                }
                for (total, &(_, row)) in plain_totals.iter_mut().zip(&gram.plain) {
                    *total += gram.sum(matrix.row_mut(row));
                }
            }
            let totals = totals.as_flattened().as_flattened();
            let products = gram.products.iter().map(|&(field, at)| (field, totals[at]));
            let plain = gram.plain.iter().map(|leaf| leaf.0).zip(plain_totals);
            for (field, total) in products.chain(plain) {
                field.write(pairs, total as u128 & field.ty.mask());
            }
            for &(field, each) in &gram.counts {
                field.write(pairs, each.wrapping_mul(records.count as u128) & field.ty.mask());
            }
            take(pairs);
        }
    }
}
