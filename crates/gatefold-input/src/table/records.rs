//! Turns tables into a job's packed records.

use std::sync::Arc;

use gatefold_ir::{Column, ColumnKind, Layout, Type};

use super::block::{Block, Cells, ColumnSum, Cutter, Fault, TakeRows};
use super::cell::{self, Cell};
use super::open::{Opened, open};
use super::plan::Plan;
use super::raw::{RawBlock, RawRecords};
use super::unfound::Lack;
use super::wanted::{Role, Wanted};
use crate::files::Input;
use crate::{Error, Missing, Options, Progress};

/// How many bytes of records are cleared at a time.
const ZEROED_BYTES: usize = 16 << 10;

/// An open table, of which a job reads some columns.
pub(crate) struct Table {
    cutter: Cutting,
    record_bytes: usize,
    /// The fields without a column, and those whose column at a position is awaited.
    lacks: Vec<(Option<usize>, Lack)>,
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
        let wanted = Wanted::new(Role::Array(leaves.len()), options.columns.clone());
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
        let (mut columns, layout) = (columns.to_vec(), Layout::packed(leaves));
        let mut lacks = Vec::new();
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
                let (absent, mut positions) =
                    (wanted.absent(&plan.headings), plan.positions.iter());
                for field in 0..wanted.fields().len() {
                    let position = if absent.contains(&field) { None } else { positions.next() };
                    if position.is_none_or(|&at| cutter.awaits(at)) {
                        let error = plan.error(wanted.unknown(field, &plan.headings));
                        lacks.push((position.copied(), (field, error)));
                    }
                }
                // A record starts as zeros, which are `None`.
                absent.iter().rev().for_each(|&field| _ = columns.remove(field));
                let missing = options.tables.missing.unwrap_or(Missing::Error);
                let missing = Some(missing).filter(|_| !wanted.needs_every_row);
                let progress = progress.clone();
                let are_in_order = columns.is_sorted_by_key(|column| column.leaf);
                let packer =
                    Packer { plan, columns, layout, are_in_order, is_array, missing, progress };
                Cutting::Cells(cutter, Arc::new(packer))
            }
        };
        Ok(Some(Table { cutter, record_bytes, lacks }))
    }

    /// Whether more rows can no longer change what it [lacks](Table::lacks).
    pub(crate) fn knows_its_columns(&self) -> bool {
        self.lacks.iter().all(|(awaited, _)| awaited.is_none())
    }

    /// Takes the `Option` fields for which it has shown no column.
    pub(crate) fn lacks(&mut self) -> Vec<Lack> {
        let Cutting::Cells(cutter, _) = &self.cutter else { return Vec::new() };
        let lacks = self.lacks.drain(..);
        lacks
            .filter_map(|(at, lack)| at.is_none_or(|at| cutter.awaits(at)).then_some(lack))
            .collect()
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
    /// Whether each column lies after those before it, so that zeros may be written past its end.
    are_in_order: bool,
    is_array: bool,
    /// What a missing value does, unless every row is needed.
    missing: Option<Missing>,
    progress: Progress,
}

/// The records of a block so far, then zeros.
struct Packing<'a> {
    packer: &'a Packer,
    records: Vec<u8>,
    filled: usize,
    skipped: u64,
}

impl TakeRows for Packing<'_> {
    #[inline(always)]
    fn take<'a>(&mut self, row: impl Cells<'a>) -> Result<(), Fault> {
        let end = self.filled + self.packer.layout.bytes;
        if self.records.len() < end + size_of::<u128>() {
            self.records.resize(end + ZEROED_BYTES, 0);
        }
        if self.packer.write(row, &mut self.records[self.filled..])? {
            self.filled = end;
        } else {
            self.records[self.filled..end].fill(0);
            self.skipped += u64::from(self.packer.missing == Some(Missing::Skip));
        }
        Ok(())
    }

    fn sum(&self, position: usize, large: f64) -> Option<ColumnSum> {
        let Packer { plan, columns, layout, .. } = self.packer;
        let column = &columns[plan.positions.iter().position(|&at| at == position)?];
        let places = match column.kind {
            ColumnKind::Int(_) => 0,
            ColumnKind::Decimal(places) => places,
            _ => return None,
        };
        let field = &layout.fields[column.leaf];
        // Zeros follow the last record, so eight bytes can be read anywhere. A wider field gives its low ones.
        let spare = 64 - field.ty.bits.min(64);
        let units = (0..self.filled).step_by(layout.bytes).map(|record| {
            let bytes = self.records[record + field.offset..].first_chunk();
            let bits = u64::from_le_bytes(*bytes.expect("zeros follow")) << spare;
            if field.ty.signed { bits as i64 >> spare } else { (bits >> spare) as i64 }
        });
        Some(ColumnSum::of(places, large, units))
    }
}

impl Packer {
    fn pack(&self, block: &dyn Block) -> Result<Vec<u8>, Error> {
        let mut packing = Packing { packer: self, records: Vec::new(), filled: 0, skipped: 0 };
        self.plan.read(block, &mut packing)?;
        self.progress.skipped.add(packing.skipped);
        packing.records.truncate(packing.filled);
        Ok(packing.records)
    }

    /// Returns whether the row is kept. A bad value is an error even in one that is not.
    #[inline(always)]
    fn write<'a>(&self, row: impl Cells<'a>, record: &mut [u8]) -> Result<bool, Fault> {
        let (Plan { positions, spellings, .. }, fields) = (&self.plan, &self.layout.fields);
        let (mut is_kept, mut before) = (true, (None, false));
        for ((column, &position), spelling) in self.columns.iter().zip(positions).zip(spellings) {
            let (field, is_optional) = (&fields[column.leaf], column.present.is_some());
            let has_value = if self.are_in_order
                && let Some(written) = row.written(position)
                && let Some(pattern) =
                    cell::quick_pattern(written, column.kind, is_optional, spelling)
            {
                record[field.offset..][..size_of::<u128>()].copy_from_slice(&pattern.to_le_bytes());
                true
            } else {
                cell::write(row.cell(position), column.kind, is_optional, spelling, field, record)
                    .map_err(|cause| Fault::at(position, cause))?
            };
            match column.present {
                // An `Option` of several columns needs all of them or none.
                Some(present) if before != (column.present, !has_value) => {
                    fields[present].write(record, has_value.into());
                }
                None if has_value => {}
                _ if self.missing == Some(Missing::Skip) => is_kept = false,
                // A spreadsheet's empty row cannot be a record here, so none is lost with it.
                _ if self.missing.is_some() && row.is_empty() => is_kept = false,
                _ => return Err(Fault::at(position, self.absence(row.cell(position), column))),
            }
            before = (column.present, has_value);
        }
        Ok(is_kept)
    }

    #[cold]
    fn absence(&self, cell: Cell, column: &Column) -> String {
        let absence = cell.absence();
        let skip = match self.missing {
            Some(_) => "drop such rows with `--missing skip`",
            None => "fill it in, as dropping a row of a `Table` would move the later ones",
        };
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
