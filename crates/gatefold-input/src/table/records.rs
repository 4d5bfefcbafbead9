//! Cuts a table into pieces, from which any thread makes a job's records.

use std::sync::Arc;

use gatefold_ir::{
    Arrangement, Column, ColumnKind, Layout, MapInput, Origin, Range, Records, Type,
    always_takes_effect, may_take_effect,
};

use super::absent::AbsentField;
use super::block::{Block, Cutter};
use super::fill::{self, Filler};
use super::open::{Opened, open};
use super::raw::{RawPart, RawRecords};
use super::wanted::{Role, Wanted};
use crate::files::Input;
use crate::{Error, Extent, Missing, Options, Progress};

/// An open table, of which a job reads some columns.
pub(crate) struct Table {
    cutter: Cutting,
    record_bytes: usize,
    /// The fields that have no column so far. One that a later row may still show has its position.
    absent: Vec<(Option<usize>, AbsentField)>,
}

enum Cutting {
    Cells(Box<dyn Cutter>, Arc<Filler>),
    Raw(Box<RawRecords>),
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
        let is_one_of_several = progress.input_count() > 1;
        let wanted = Wanted { is_one_of_several, ..Wanted::rows(columns, &options.tables) };
        Table::open(input, &wanted, columns, leaves, options, progress)
    }

    /// Opens a file with a number of each kind, in [`Options::columns`] or else in all columns.
    pub(crate) fn of_numbers(
        input: &Input,
        kinds: &[ColumnKind],
        leaves: &[Type],
        options: &Options,
        progress: &Progress,
    ) -> Result<Option<Table>, Error> {
        let column = |(leaf, &kind): (usize, _)| Column::new(leaf.to_string(), kind, leaf);
        let columns: Vec<Column> = kinds.iter().enumerate().map(column).collect();
        let wanted = Wanted::new(Role::Array(kinds), options.columns.clone());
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
        let (mut fields, layout) = (columns.to_vec(), Layout::packed(leaves));
        let mut absent = Vec::new();
        let (record_bytes, is_array) = (layout.bytes, matches!(wanted.role, Role::Array(_)));
        let cutter = match open(input, wanted, options, progress)? {
            Opened::Empty => return Ok(None),
            Opened::Raw(source) if is_array && !wanted.names.is_empty() => {
                return Err(Error::of_file(
                    source.name,
                    "raw records have no columns for `--columns` to choose",
                ));
            }
            Opened::Raw(source) => {
                Cutting::Raw(Box::new(RawRecords::new(source, fields, layout, progress)?))
            }
            Opened::Table(mut cutter, plan) => {
                let mut positions = plan.positions.iter();
                for field in 0..wanted.fields().len() {
                    let position =
                        if plan.absent.contains(&field) { None } else { positions.next() };
                    if position.is_none_or(|&at| cutter.awaits(at)) {
                        let error = plan.error(wanted.unknown(field, &plan.headings));
                        absent.push((position.copied(), AbsentField { field, error }));
                    }
                }
                plan.absent.iter().rev().for_each(|&field| _ = fields.remove(field));
                let missing = options.tables.missing.unwrap_or(Missing::Error);
                let missing = Some(missing).filter(|_| !wanted.needs_every_row);
                let (leaves, progress) = (leaves.to_vec(), progress.clone());
                let filler = Filler { plan, fields, leaves, is_array, missing, progress };
                let map = options.map.as_ref().filter(|_| !options.origins);
                if let Some(map) = map.filter(|map| !always_takes_effect(map)) {
                    cutter.skip_where(&|summaries| {
                        let ranges = fill::ranges::of_leaves(&filler, summaries);
                        // No statistics tell what is found in a text.
                        let probes =
                            map.inputs.iter().skip(filler.leaves.len()).map(|&ty| Range::of(ty));
                        ranges.is_some_and(|mut ranges| {
                            ranges.extend(probes);
                            !may_take_effect(map, &ranges)
                        })
                    });
                }
                Cutting::Cells(cutter, Arc::new(filler))
            }
        };
        Ok(Some(Table { cutter, record_bytes, absent }))
    }

    /// Whether more rows can no longer change which fields are absent.
    pub(crate) fn knows_its_columns(&self) -> bool {
        self.absent.iter().all(|(awaited, _)| awaited.is_none())
    }

    /// Takes the `Option` fields for which it has shown no column.
    pub(crate) fn take_absent_fields(&mut self) -> Vec<AbsentField> {
        let Cutting::Cells(cutter, _) = &self.cutter else { return Vec::new() };
        let still_absent =
            self.absent.drain(..).filter(|(at, _)| at.is_none_or(|at| cutter.awaits(at)));
        still_absent.map(|(_, field)| field).collect()
    }

    /// How many rows one of its parsed pieces has.
    pub(crate) fn count(&self, parsed: &MapInput) -> u64 {
        match parsed {
            MapInput::Packed(records) => (records.bytes.len() / self.record_bytes) as u64,
            MapInput::Columns(batch) => batch.rows() as u64,
        }
    }

    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(&mut self, step: usize) -> Result<Option<Rows>, Error> {
        let unparsed = match &mut self.cutter {
            Cutting::Cells(cutter, filler) => {
                cutter.cut(&filler.plan.positions, step)?.map(|block| Unparsed::new(block, filler))
            }
            Cutting::Raw(records) => records.cut(step)?.map(Unparsed::Raw),
        };
        Ok(unparsed.map(Rows))
    }
}

/// A part of a table that holds whole rows.
pub(crate) struct Rows(Unparsed);

enum Unparsed {
    Cells(Box<dyn Block>, Arc<Filler>),
    Raw(RawPart),
    /// Rows that the file stores exactly as the job's packed records, as a NumPy array may.
    Packed(Vec<u8>),
}

impl Unparsed {
    fn new(block: Box<dyn Block>, filler: &Arc<Filler>) -> Unparsed {
        match block.packed_rows() {
            Some((types, bytes)) if filler.takes_unchanged(&types) => {
                // With the block gone, the bytes have one owner and become a vector without a copy.
                drop(block);
                Unparsed::Packed(bytes.into())
            }
            _ => Unparsed::Cells(block, filler.clone()),
        }
    }
}

impl Rows {
    pub(crate) fn source_bytes(&self) -> usize {
        match &self.0 {
            Unparsed::Cells(block, _) => block.bytes(),
            Unparsed::Raw(RawPart::Read(block)) => block.bytes.len(),
            Unparsed::Raw(RawPart::Unread(extent)) => extent.bytes_left(),
            Unparsed::Packed(bytes) => bytes.len(),
        }
    }

    /// See [`Block::is_continued`].
    pub(crate) fn is_continued(&self) -> bool {
        matches!(&self.0, Unparsed::Cells(block, _) if block.is_continued())
    }

    /// The arrangement that [`Rows::parse`] gives.
    pub(crate) fn arrangement(&self) -> Arrangement {
        match self.0 {
            Unparsed::Cells(..) => Arrangement::Columns,
            Unparsed::Raw(_) | Unparsed::Packed(_) => Arrangement::Packed,
        }
    }

    /// Where the job's packed records lie in their file, if they have not been read yet.
    pub(crate) fn extent(&self) -> Option<&Extent> {
        if let Unparsed::Raw(RawPart::Unread(extent)) = &self.0 { Some(extent) } else { None }
    }

    /// The job's records, of which the first has this origin.
    pub(crate) fn parse(self, start: Origin) -> Result<MapInput, Error> {
        let bytes = match self.0 {
            Unparsed::Cells(block, filler) => {
                let mut batch = filler.fill(&*block)?;
                batch.start = start;
                return Ok(MapInput::Columns(batch));
            }
            Unparsed::Raw(RawPart::Read(block)) => block.checked()?,
            Unparsed::Raw(RawPart::Unread(extent)) => extent.into_bytes()?,
            Unparsed::Packed(bytes) => bytes,
        };
        Ok(MapInput::Packed(Records { bytes, start, ..Records::default() }))
    }
}
