//! Bounds the leaves of a job's record by the summaries of some rows.

use gatefold_ir::{Column, Range};

use super::Filler;
use super::builder::ColumnBuilder;
use super::filling::leaf_count;
use super::primitives::converted_bounds;
use crate::table::summary::{Summaries, Summary};

/// The range of each leaf. Returns none unless the rows are known to have every required value, and
/// all known bounds suit their fields. Such rows must be read, so that their faults are reported.
pub(in crate::table) fn of_leaves(filler: &Filler, summaries: Summaries) -> Option<Vec<Range>> {
    let mut ranges = Vec::from_iter(filler.leaves.iter().map(|&ty| Range::of(ty)));
    for (field, position, spelling) in filler.sources() {
        let is_optional = field.present.is_some();
        match summaries(position)? {
            Summary::Constant(cell) => {
                let leaves = &filler.leaves[field.leaf..][..leaf_count(field.kind)];
                let mut row = ColumnBuilder::new(leaves.iter().map(|ty| ty.native_bytes()), 1);
                let alone = Column { leaf: 0, ..field.clone() };
                row.set_field(&alone, 0, cell, spelling)
                    .ok()
                    .filter(|&is_set| is_set || is_optional)?;
                for (range, leaf) in ranges[field.leaf..].iter_mut().zip(row.finish(leaves, 1)) {
                    let number = leaf.ty.number(leaf.get(0));
                    *range = Range::new(number, number);
                }
            }
            Summary::Varying { may_have_nulls: true, .. } if !is_optional => return None,
            Summary::Varying { bounds: Some((stored, bounds)), may_have_nulls } => {
                let Some(bounds) = converted_bounds(stored, bounds, field.kind) else { continue };
                let [least, greatest] = bounds.ok()?;
                // The leaf of a `None` is zero.
                let missing = if may_have_nulls { 0 } else { least };
                ranges[field.leaf] = Range::new(least.min(missing), greatest.max(missing));
            }
            Summary::Varying { bounds: None, .. } => {}
        }
    }
    Some(ranges)
}
