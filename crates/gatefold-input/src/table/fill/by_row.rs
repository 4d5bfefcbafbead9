//! Fills columns one row at a time, so the first fault that it meets is the file's earliest.

use gatefold_ir::{Column, ColumnBatch};

use super::builder::ColumnBuilder;
use super::{Filled, Filler};
use crate::table::block::{Block, Cells, ColumnSum, Fault, TakeRows};
use crate::table::cell::{self, Cell};
use crate::{Error, Missing};

/// The most room that columns start with. A text may have far more lines than rows.
const MAX_FIRST_BYTES: usize = 4 << 20;

pub(super) fn fill(filler: &Filler, block: &dyn Block) -> Result<Filled, Error> {
    let sizes = filler.leaves.iter().map(|ty| ty.native_bytes());
    let capacity = block.max_rows().min(MAX_FIRST_BYTES / sizes.clone().sum::<usize>().max(1));
    let columns = ColumnBuilder::new(sizes, capacity);
    let mut filling = Filling { filler, columns, rows: 0, skipped: 0 };
    filler.plan.read(block, &mut filling)?;
    let Filling { columns, rows, skipped, .. } = filling;
    Ok((ColumnBatch::new(rows, columns.finish(&filler.leaves, rows)), skipped))
}

/// The rows of a block so far.
struct Filling<'a> {
    filler: &'a Filler,
    columns: ColumnBuilder,
    rows: usize,
    skipped: u64,
}

impl TakeRows for Filling<'_> {
    #[inline(always)]
    fn take<'a>(&mut self, row: impl Cells<'a>) -> Result<(), Fault> {
        self.columns.reserve(self.rows);
        if self.write(row)? {
            self.rows += 1;
        } else {
            self.columns.clear(self.rows);
            self.skipped += u64::from(self.filler.missing == Some(Missing::Skip));
        }
        Ok(())
    }

    fn sum(&self, position: usize, large: f64) -> Option<ColumnSum> {
        self.filler.sum(position, large, |leaf| self.columns.low_words(leaf, self.rows))
    }
}

impl Filling<'_> {
    /// Returns whether the row is kept. A bad value is an error even in one that is not.
    #[inline(always)]
    fn write<'a>(&mut self, row: impl Cells<'a>) -> Result<bool, Fault> {
        let (filler, columns, at) = (self.filler, &mut self.columns, self.rows);
        let (mut is_kept, mut previous) = (true, (None, false));
        for (field, position, spelling) in filler.sources() {
            let has_value = if let Some(written) = row.written(position)
                && let Some(pattern) =
                    cell::quick_pattern(written, field.kind, field.present.is_some(), spelling)
            {
                columns.set(field.leaf, at, pattern);
                true
            } else {
                let set = columns.set_field(field, at, row.cell(position), spelling);
                set.map_err(|cause| Fault::at(position, cause))?
            };
            match field.present {
                // An `Option` of several columns needs all of them or none.
                Some(flag) if previous != (field.present, !has_value) => {
                    columns.set(flag, at, has_value.into());
                }
                None if has_value => {}
                _ if filler.missing == Some(Missing::Skip) => is_kept = false,
                // A spreadsheet's empty row cannot be a record here, so none is lost with it.
                _ if filler.missing.is_some() && row.is_empty() => is_kept = false,
                _ => {
                    let cause = explain_missing(filler, row.cell(position), field);
                    return Err(Fault::at(position, cause));
                }
            }
            previous = (field.present, has_value);
        }
        Ok(is_kept)
    }
}

/// Says that a field's value is missing, and what the user can do about it.
#[cold]
fn explain_missing(filler: &Filler, cell: Cell, field: &Column) -> String {
    let absence = cell.absence();
    let skip = match filler.missing {
        Some(_) => "drop such rows with `--missing skip`",
        None => "fill it in, as dropping a row of a `Table` would move the later ones",
    };
    if filler.is_array {
        format!("{absence}; {skip}")
    } else if field.present.is_some() {
        format!("only some columns of an `Option` have a value; {skip}")
    } else {
        format!("{absence}; make the field `Option<{}>`, or {skip}", field.type_name())
    }
}
