//! Reads the rows of a job's `Table` or `Map`.

use std::ops::Deref;
use std::path::Path;

use gatefold_ir::{Column, Layout, Type};

use super::wanted::Wanted;
use super::{Table, Unfound};
use crate::{Error, Options, Progress, files};

/// The leaves of every row, as [`gatefold_ir::TableShape::fill`] takes them.
#[derive(Debug)]
pub struct TableRows {
    leaves: Vec<u128>,
    /// What to tell the user, as [`Progress::notes`] gives it.
    pub notes: Vec<String>,
}

impl Deref for TableRows {
    type Target = [u128];

    fn deref(&self) -> &[u128] {
        &self.leaves
    }
}

/// Reads a file, or a folder of them, but not far past `most_rows`.
///
/// Columns are found by name; or by position, if no name matches and the file has exactly as many.
/// The format is always found from the file, as the one given is that of the job's inputs.
pub fn table_rows(
    path: &Path,
    columns: &[Column],
    leaves: &[Type],
    most_rows: usize,
    options: &Options,
) -> Result<TableRows, Error> {
    options.check()?;
    let mut options = options.clone();
    options.tables.format = None;
    let inputs = files::inputs(&[path.to_owned()])?;
    let (wanted, progress) = (Wanted::lookup(columns, &options.tables), Progress::new(&inputs));
    let (layout, mut found) = (Layout::packed(leaves), Vec::new());
    let mut unfound = Unfound::default();
    for input in &inputs {
        let table = Table::open(input, &wanted, columns, leaves, &options, &progress)?;
        let Some(mut table) = table else { continue };
        while found.len() <= most_rows * leaves.len()
            && let Some(rows) = table.cut(options.chunk_bytes)?
        {
            for row in rows.parse()?.chunks_exact(layout.bytes.max(1)) {
                found.extend(layout.read(row));
            }
        }
        input.check_unchanged()?;
        unfound.add(table.lacks());
    }
    unfound.check()?;
    Ok(TableRows { leaves: found, notes: progress.notes() })
}
