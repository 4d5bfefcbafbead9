//! Reads the rows of a job's `Table` or `Map`.

use std::path::Path;

use gatefold_ir::{Column, ColumnBatch, Entries, MapInput, Origin, Type};
use gatefold_tools::Notice;

use super::wanted::Wanted;
use super::{AlwaysAbsent, Table};
use crate::{Error, Options, Progress, TableOptions, TextCodes, files};

/// The rows of a job's `Table` or `Map`.
#[derive(Debug)]
pub struct TableRows {
    /// One for each leaf, as [`gatefold_ir::TableShape::fill_by_column`] takes them.
    pub columns: Vec<Entries>,
    /// What to tell the user, as [`Progress::notes`] gives it.
    pub notes: Vec<Notice>,
}

impl TableRows {
    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.columns.first().map_or(0, Entries::len)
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
    let mut found = TableRows {
        columns: leaves.iter().copied().map(Entries::new).collect(),
        notes: Vec::new(),
    };
    let mut always_absent = AlwaysAbsent::default();
    for input in &inputs {
        let table = Table::open(input, &wanted, columns, leaves, &options, &progress)?;
        let Some(mut table) = table else { continue };
        while found.count() <= max_rows
            && let Some(rows) = table.cut(options.chunk_bytes)?
        {
            let mut batch = match rows.parse(Origin::default())? {
                MapInput::Columns(batch) => batch,
                MapInput::Packed(records) => ColumnBatch::unpack(&records, leaves),
            };
            codes.encode(&mut batch, columns);
            found.columns.iter_mut().zip(batch.columns()).for_each(|(all, more)| all.append(more));
        }
        input.check_unchanged()?;
        always_absent.add(table.take_absent_fields());
    }
    always_absent.check()?;
    Ok(TableRows { notes: progress.notes(), ..found })
}
