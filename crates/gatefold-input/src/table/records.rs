//! Turns tables into a job's packed records.

use std::sync::Arc;

use gatefold_ir::{Column, ColumnKind, Layout, Type};

use super::block::{Block, Cutter, Fault, Row};
use super::cell::{self, Cell};
use super::open::{Opened, Plan, open};
use super::raw::{RawBlock, RawRecords};
use super::wanted::{Role, Wanted};
use crate::files::Input;
use crate::{Error, Missing, Options, Progress};

/// An open table, of which a job reads some columns.
pub(crate) struct Table {
    cutter: Cutting,
    record_bytes: usize,
}

enum Cutting {
    Cells(Box<dyn Cutter>, Arc<Packer>),
    Raw(RawRecords),
}

impl Table {
    /// Opens a file of rows with these fields, unless it is empty.
    pub(crate) fn of_fields(
        input: &Input,
        columns: &[Column],
        leaves: &[Type],
        options: &Options,
        progress: &Progress,
    ) -> Result<Option<Table>, Error> {
        let wanted = Wanted::rows(columns, &options.tables);
        Table::open(input, &wanted, columns, leaves, options, progress)
    }

    /// Opens a file with an integer for each leaf, in [`Options::columns`] or else in all columns.
    pub(crate) fn of_numbers(
        input: &Input,
        leaves: &[Type],
        options: &Options,
        progress: &Progress,
    ) -> Result<Option<Table>, Error> {
        let column = |(leaf, &ty): (usize, _)| Column {
            name: leaf.to_string(),
            kind: ColumnKind::Int(ty),
            leaf,
            present: None,
        };
        let columns: Vec<Column> = leaves.iter().enumerate().map(column).collect();
        let wanted = Wanted { role: Role::Array(leaves.len()), names: options.columns.clone() };
        Table::open(input, &wanted, &columns, leaves, options, progress)
    }

    pub(super) fn open(
        input: &Input,
        wanted: &Wanted,
        columns: &[Column],
        leaves: &[Type],
        options: &Options,
        progress: &Progress,
    ) -> Result<Option<Table>, Error> {
        let (columns, layout) = (columns.to_vec(), Layout::packed(leaves));
        let (record_bytes, is_array) = (layout.bytes, matches!(wanted.role, Role::Array(_)));
        let cutter = match open(input, wanted, options, progress)? {
            Opened::Empty => return Ok(None),
            Opened::Raw(source) if is_array && !wanted.names.is_empty() => {
                return Err(Error::of_file(
                    source.name,
                    "raw records have no columns for `--columns` to choose",
                ));
            }
            Opened::Raw(source) => Cutting::Raw(RawRecords::new(source, columns, layout)?),
            Opened::Table(cutter, plan) => {
                let skips = options.tables.missing == Some(Missing::Skip);
                let progress = progress.clone();
                Cutting::Cells(
                    cutter,
                    Arc::new(Packer { plan, columns, layout, is_array, skips, progress }),
                )
            }
        };
        Ok(Some(Table { cutter, record_bytes }))
    }

    /// How many of its parsed rows these bytes hold.
    pub(crate) fn count(&self, records: &[u8]) -> u64 {
        (records.len() / self.record_bytes.max(1)) as u64
    }

    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(&mut self, step: usize) -> Result<Option<Rows>, Error> {
        let unparsed = match &mut self.cutter {
            Cutting::Cells(cutter, packer) => {
                let block = cutter.cut(&packer.plan.positions, step)?;
                block.map(|block| Unparsed::Cells(block, packer.clone()))
            }
            Cutting::Raw(records) => records.cut(step)?.map(Unparsed::Raw),
        };
        Ok(unparsed.map(Rows))
    }
}

/// A part of a table that holds whole rows.
pub(crate) struct Rows(Unparsed);

enum Unparsed {
    Cells(Box<dyn Block>, Arc<Packer>),
    Raw(RawBlock),
}

impl Rows {
    pub(crate) fn source_bytes(&self) -> usize {
        match &self.0 {
            Unparsed::Cells(block, _) => block.bytes(),
            Unparsed::Raw(block) => block.bytes.len(),
        }
    }

    pub(crate) fn parse(self) -> Result<Vec<u8>, Error> {
        match self.0 {
            Unparsed::Cells(block, packer) => packer.pack(&*block),
            Unparsed::Raw(block) => block.checked(),
        }
    }
}

/// How one file's cells become records.
struct Packer {
    plan: Plan,
    columns: Vec<Column>,
    layout: Layout,
    is_array: bool,
    skips: bool,
    progress: Progress,
}

impl Packer {
    fn pack(&self, block: &dyn Block) -> Result<Vec<u8>, Error> {
        let (mut records, mut skipped) = (Vec::new(), 0);
        self.plan.read(block, &mut |row| {
            let filled = records.len();
            records.resize(filled + self.layout.bytes, 0);
            if !self.write(row, &mut records[filled..])? {
                records.truncate(filled);
                skipped += 1;
            }
            Ok(())
        })?;
        self.progress.skipped.add(skipped);
        Ok(records)
    }

    /// Returns whether the row is kept. A bad value is an error even in one that is not.
    #[inline]
    fn write(&self, row: Row, record: &mut [u8]) -> Result<bool, Fault> {
        let (Plan { positions, spellings, .. }, fields) = (&self.plan, &self.layout.fields);
        let (mut is_kept, mut before) = (true, (None, false));
        for ((column, &position), spelling) in self.columns.iter().zip(positions).zip(spellings) {
            let (cell, is_optional) = (row(position), column.present.is_some());
            let has_value =
                cell::write(cell, column.kind, is_optional, spelling, &fields[column.leaf], record)
                    .map_err(|cause| Fault::at(position, cause))?;
            match column.present {
                // An `Option` of several columns needs all of them or none.
                Some(present) if before != (column.present, !has_value) => {
                    fields[present].write(record, has_value.into());
                }
                None if has_value => {}
                _ if self.skips => is_kept = false,
                _ => return Err(Fault::at(position, self.absence(cell, column))),
            }
            before = (column.present, has_value);
        }
        Ok(is_kept)
    }

    #[cold]
    fn absence(&self, cell: Cell, column: &Column) -> String {
        let (absence, skip) = (cell.absence(), "drop such rows with `--missing skip`");
        let ty = match column.kind {
            _ if self.is_array => return format!("{absence}; {skip}"),
            _ if column.present.is_some() => {
                return format!("only some columns of an `Option` have a value; {skip}");
            }
            ColumnKind::Int(ty) => ty.to_string(),
            ColumnKind::Bool => "bool".to_owned(),
            ColumnKind::Text(bytes) => format!("Text<{bytes}>"),
            ColumnKind::Word => "Word".to_owned(),
            ColumnKind::Kmer(bases) => format!("Kmer<{bases}>"),
            ColumnKind::Decimal(places) => format!("Decimal<{places}>"),
            ColumnKind::Timestamp => "Timestamp".to_owned(),
        };
        format!("{absence}; make the field `Option<{ty}>`, or {skip}")
    }
}
