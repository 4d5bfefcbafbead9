//! Fills a column batch from a block's cells.
//!
//! [`by_row`] reads any block, and alone reports faults. [`by_column`] is a short cut for the formats
//! that store typed values. It gives the same batch, and leaves any block with a fault to `by_row`.

mod builder;
mod by_column;
mod by_row;
mod primitives;

use gatefold_ir::{Column, ColumnBatch, ColumnKind, Type};

use super::array::Primitive;
use super::block::Block;
use super::cell::Spelling;
use super::plan::Plan;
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
        let (batch, skipped) = match by_column::fill(self, block) {
            Some(filled) => filled,
            None => by_row::fill(self, block)?,
        };
        self.progress.skipped.add(skipped);
        Ok(batch)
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
