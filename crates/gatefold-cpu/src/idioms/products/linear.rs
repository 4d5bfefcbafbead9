//! Multiplies records by a matrix of weights.

use std::ops::Range;
use std::sync::Arc;

use gatefold_ir::Field;
use indexmap::IndexMap;

use super::limbs::{Limbs, Matrix, TILE, cut, cut_all};
use super::tile;
use crate::idioms::factor::{Factor, number};
use crate::idioms::trace::Formula;
use crate::idioms::{Idiom, IdiomMapper, Take};
use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// About how many bytes a block's factors and pairs take: few enough to stay in a core's own cache.
const BLOCK_BYTES: usize = 256 << 10;

/// With fewer terms in a sum, adding up a vector's lanes costs what was saved.
const MIN_TERMS: usize = 32;
/// With fewer sums, cutting the factors does.
const MIN_SUMS: usize = 4;

/// A `map` whose leaves are known, are factors, or are weighted sums of the same list of factors.
pub(crate) struct Linear {
    pairs_per_record: usize,
    /// One record's pairs, with zeros for the leaves that it decides.
    template: Vec<u8>,
    /// The leaves that are factors.
    copies: IndexMap<Factor, Vec<Field>>,
    /// The leaves that are sums.
    sums: Vec<Field>,
    /// All have one type.
    factors: Vec<Factor>,
    /// See [`array()`].
    array: Option<Range<usize>>,
    /// It has a row for each sum, and a column for each factor.
    weights: Matrix,
}

impl Linear {
    pub(crate) fn new(pairs: &[Vec<Formula>], shape: &Shape) -> Option<Linear> {
        let mut template = vec![0; pairs.len() * shape.pair.bytes];
        let (mut copies, mut sums, mut rows) =
            (IndexMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (number, pair) in pairs.iter().enumerate() {
            for (formula, field) in pair.iter().zip(&shape.pair.fields) {
                let field = Field { offset: number * shape.pair.bytes + field.offset, ..*field };
                match formula {
                    Formula::Known(pattern) => field.write(&mut template, *pattern),
                    Formula::Factor(factor) => copies.entry(*factor).or_default().push(field),
                    Formula::Sum(terms) => {
                        sums.push(field);
                        rows.push(terms);
                    }
                    _ => return None,
                }
            }
        }
        let factors = Vec::from_iter(rows.first()?.iter().map(|term| term.0));
        let is_alike = rows.iter().all(|row| row.iter().map(|term| &term.0).eq(&factors))
            && factors.iter().all(|factor| factor.ty == factors[0].ty);
        if !is_alike || factors.len() < MIN_TERMS || rows.len() < MIN_SUMS {
            return None;
        }
        let mut weights = Matrix::zeros(rows.len(), factors.len());
        for (at, terms) in rows.into_iter().enumerate() {
            let places = weights.row_mut(at).iter_mut();
            places.zip(terms.iter()).for_each(|(place, term)| *place = cut(term.1));
        }
        Some(Linear {
            pairs_per_record: pairs.len(),
            template,
            copies,
            sums,
            array: array(&factors, shape),
            factors,
            weights,
        })
    }

    /// Fills a row for each record with patterns whose low bits are its factors.
    fn gather(&self, records: Span, shape: &Shape, matrix: &mut Matrix) {
        if let (Some(array), Leaves::Packed(bytes)) = (&self.array, records.leaves) {
            for (row, record) in bytes.chunks(shape.stride).take(records.count).enumerate() {
                let words = record[array.clone()].as_chunks().0;
                matrix
                    .row_mut(row)
                    .iter_mut()
                    .zip(words)
                    .for_each(|(to, &word)| *to = u64::from_le_bytes(word));
            }
            return;
        }
        for (column, factor) in self.factors.iter().enumerate() {
            let (places, step) = matrix.column_mut(column);
            factor.gather(records, shape, places, step);
        }
    }
}

impl Idiom for Linear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn pairs_per_record(&self) -> usize {
        self.pairs_per_record
    }

    fn folds(&self) -> bool {
        false
    }

    fn start(self: Arc<Self>) -> Box<dyn IdiomMapper> {
        let record_bytes = self.template.len() + self.factors.len() * size_of::<Limbs>();
        let records = (BLOCK_BYTES / record_bytes + 1).next_multiple_of(TILE);
        Box::new(LinearMapper {
            matrix: Matrix::zeros(records, self.factors.len()),
            pairs: self.template.repeat(records),
            copied: vec![0; records],
            linear: self,
        })
    }
}

/// Its buffers each have room for a block of records.
struct LinearMapper {
    linear: Arc<Linear>,
    matrix: Matrix,
    pairs: Vec<u8>,
    copied: Vec<u64>,
}

impl IdiomMapper for LinearMapper {
    fn map(&mut self, records: Span, shape: &Shape, take: Take) {
        let LinearMapper { linear, matrix, pairs, copied } = self;
        let size = linear.template.len();
        for block in records.blocks(copied.len(), shape) {
            let pairs = &mut pairs[..block.count * size];
            linear.gather(block, shape, matrix);
            (0..block.count).for_each(|row| cut_all(linear.factors[0].ty, matrix.row_mut(row)));
            for (tile, fields) in linear.sums.chunks(TILE).enumerate() {
                let weights = linear.weights.tile(tile);
                for first in (0..block.count).step_by(TILE) {
                    let sums = tile::multiply(matrix.tile(first / TILE), weights);
                    for (record, sums) in (first..block.count).zip(&sums) {
                        for (field, &sum) in fields.iter().zip(sums) {
                            field.write(&mut pairs[record * size..], sum as u128 & field.ty.mask());
                        }
                    }
                }
            }
            for (factor, fields) in &linear.copies {
                factor.gather(block, shape, copied, 1);
                for (pairs, &pattern) in pairs.chunks_mut(size).zip(&*copied) {
                    let value = number(factor.ty, pattern);
                    let value =
                        if factor.ty.signed { value as u128 } else { (value as u64).into() };
                    fields.iter().for_each(|field| field.write(pairs, value & field.ty.mask()));
                }
            }
            take(pairs);
        }
    }
}

/// The bytes of a packed record that hold the factors, if those are consecutive 64-bit leaves.
fn array(factors: &[Factor], shape: &Shape) -> Option<Range<usize>> {
    let fields = factors.iter().map(|factor| shape.record.fields[factor.input]);
    let start = fields.clone().next()?.offset;
    let is_array =
        fields.enumerate().all(|(at, field)| field.bytes == 8 && field.offset == start + 8 * at);
    is_array.then_some(start..start + 8 * factors.len())
}
