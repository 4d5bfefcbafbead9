//! Reads the rows of a job's `Table` or `Map`.

use std::ops::Deref;
use std::path::Path;

use gatefold_ir::{Column, ColumnBatch, MapInput, Origin, Type};
use gatefold_tools::Notice;

use super::wanted::Wanted;
use super::{AlwaysAbsent, Table};
use crate::{Error, Options, Progress, TableOptions, TextCodes, files};

/// The leaves of every row, as [`gatefold_ir::TableShape::fill`] takes them.
#[derive(Debug)]
pub struct TableRows {
    leaves: Vec<u128>,
    count: usize,
    /// What to tell the user, as [`Progress::notes`] gives it.
    pub notes: Vec<Notice>,
}

impl TableRows {
    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.count
    }
}

impl Deref for TableRows {
    type Target = [u128];

    fn deref(&self) -> &[u128] {
        &self.leaves
    }
}

/// A job's `Table` or `Map`.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    /// What options may call it. Messages use the first.
    pub names: &'a [&'a str],
    /// Its fields.
    pub columns: &'a [Column],
    /// The leaves of a row.
    pub leaves: &'a [Type],
    /// Whether a row is found by its key, and not by its place.
    pub is_map: bool,
    /// How many rows it can hold.
    pub max_rows: usize,
    /// The fields of the job's records, whose names the file may have for headings.
    pub record: &'a [Column],
}

impl Lookup<'_> {
    /// What options call a job's only table, whatever its parameter's name.
    pub const ONLY_TABLE: &'static str = "table";
}

/// Reads a file, or a folder of them, but not far past the rows that the table holds.
///
/// Columns are found by name; or by position, if the file has exactly as many and their order cannot
/// be mistaken. The format is always found from the file, as the one given is that of the job's inputs.
/// A `Str` becomes its number in `codes`.
pub fn table_rows(
    path: &Path,
    lookup: Lookup,
    codes: &mut TextCodes,
    options: &Options,
) -> Result<TableRows, Error> {
    let Lookup { names, columns, leaves, is_map, max_rows, record } = lookup;
    options.check()?;
    let tables = TableOptions { format: None, ..options.tables.for_side_table(names) };
    let options = Options { tables, map: None, ..options.clone() };
    let inputs = files::inputs(&[path.to_owned()])?;
    let mut record_names = Wanted::rows(record, &options.tables).names;
    record_names.extend(record.iter().map(|field| field.name.clone()));
    let wanted = Wanted::lookup(names, columns, &options.tables);
    let wanted = Wanted { needs_every_row: !is_map, record_names, ..wanted };
    let progress = Progress::new(&inputs);
    let mut found = Vec::new();
    let mut always_absent = AlwaysAbsent::default();
    for input in &inputs {
        let table = Table::open(input, &wanted, columns, leaves, &options, &progress)?;
        let Some(mut table) = table else { continue };
        while found.len() <= max_rows * leaves.len()
            && let Some(rows) = table.cut(options.chunk_bytes)?
        {
            let mut batch = match rows.parse(Origin::default())? {
                MapInput::Columns(batch) => batch,
                MapInput::Packed(records) => ColumnBatch::unpack(&records, leaves),
            };
            codes.encode(&mut batch, columns);
            let start = found.len();
            found.resize(start + batch.rows() * leaves.len(), 0);
            for (leaf, column) in batch.columns().iter().enumerate() {
                let rows = found[start..].chunks_exact_mut(leaves.len());
                rows.enumerate().for_each(|(number, row)| row[leaf] = column.get(number));
            }
        }
        input.check_unchanged()?;
        always_absent.add(table.take_absent_fields());
    }
    always_absent.check()?;
    Ok(TableRows { count: found.len() / leaves.len(), leaves: found, notes: progress.notes() })
}
