//! Fills a column batch from a block's cells.
//!
//! [`by_row`] reads any block, and alone reports faults. [`by_column`] is a short cut for delimited
//! text and for the formats that store typed values. It gives the same batch, and leaves any block with
//! a fault to `by_row`.

mod builder;
mod by_column;
mod by_row;
mod coded;
mod filling;
mod primitives;
pub(super) mod ranges;
mod to_floats;
mod written;

use std::any::Any;

use gatefold_ir::{Column, ColumnBatch, ColumnKind, Type};

use super::array::Primitive;
use super::block::{Block, ColumnSum};
use super::cell::Spelling;
use super::plan::Plan;
use super::text::TextBlock;
use crate::{Error, Missing, Progress};

/// How one file's cells become a job's leaves.
pub(super) struct Filler {
    pub(super) plan: Plan,
    /// The field that each of the plan's positions fills. Any other leaves are zeros, which are `None`.
    pub(super) fields: Vec<Column>,
    pub(super) leaves: Vec<Type>,
    /// Whether the record is an array of numbers, and so has no field that could be an `Option`.
    pub(super) is_array: bool,
    /// What a missing value does, unless every row is needed.
    pub(super) missing: Option<Missing>,
    pub(super) progress: Progress,
}

/// The rows of a block that are kept, and how many were skipped for a missing value.
type Filled = (ColumnBatch, u64);

impl Filler {
    pub(super) fn fill(&self, block: &dyn Block) -> Result<ColumnBatch, Error> {
        let (batch, skipped) = match self.fill_by_column(block)? {
            Some(filled) => filled,
            None => by_row::fill(self, block)?,
        };
        self.progress.skipped.add(skipped);
        Ok(batch)
    }

    /// Returns none if the block must be read by row.
    fn fill_by_column(&self, block: &dyn Block) -> Result<Option<Filled>, Error> {
        let Some(text) = (block as &dyn Any).downcast_ref::<TextBlock>() else {
            let fill = |stored| by_column::fill(self, stored, block.max_rows());
            return Ok(block.columns().and_then(fill));
        };
        let columns = text.index_columns(&self.plan.positions);
        let filled = columns.and_then(|columns| by_column::fill(self, &columns, columns.rows()));
        if let Some((batch, _)) = &filled {
            let low_words = |leaf: usize| {
                let column = &batch.columns()[leaf];
                builder::low_words(&column.bytes, column.ty.native_bytes(), batch.rows())
            };
            text.watch_for_totals(|position, large| self.sum(position, large, low_words))
                .map_err(|fault| self.plan.locate(fault))?;
        }
        Ok(filled)
    }

    /// See [`TakeRows::sum`](super::block::TakeRows::sum). `low_words` gives a leaf's values, each with
    /// any bits above it.
    fn sum<Words: Iterator<Item = u64>>(
        &self,
        position: usize,
        large: f64,
        low_words: impl FnOnce(usize) -> Words,
    ) -> Option<ColumnSum> {
        let (field, ..) = self.sources().find(|source| source.1 == position)?;
        let places = match field.kind {
            ColumnKind::Int(_) => 0,
            ColumnKind::Decimal(places) => places,
            ColumnKind::Float(format) => {
                // A table with a row of totals is written for people, and so has few places.
                let units =
                    low_words(field.leaf).map(|word| (format.number(word) * 1e6).round() as i64);
                return Some(ColumnSum::of(6, large, units));
            }
            _ => return None,
        };
        let ty = self.leaves[field.leaf];
        let spare = 64 - ty.bits.min(64);
        let units = low_words(field.leaf).map(|word| {
            let bits = word << spare;
            if ty.signed { bits as i64 >> spare } else { (bits >> spare) as i64 }
        });
        Some(ColumnSum::of(places, large, units))
    }

    /// Whether packed rows of these types are already the job's records, whatever their values.
    pub(super) fn takes_unchanged(&self, types: &[Primitive]) -> bool {
        let is_same = |(leaf, (field, &stored)): (usize, (&Column, &Primitive))| {
            field.leaf == leaf
                && matches!(field.kind, ColumnKind::Int(ty) if stored == Primitive::whole(ty))
        };
        types.len() == self.leaves.len() && self.fields.iter().zip(types).enumerate().all(is_same)
    }

    /// Each field that the file has, with the position and the spelling of its column.
    #[inline(always)]
    fn sources(&self) -> impl Iterator<Item = (&Column, usize, &Spelling)> {
        let sources = self.fields.iter().zip(&self.plan.positions).zip(&self.plan.spellings);
        sources.map(|((field, &position), spelling)| (field, position, spelling))
    }
}
