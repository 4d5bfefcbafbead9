//! A sheet as comma-separated text, with a line for each row and the same columns in all.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};
use std::ops::{ControlFlow, RangeInclusive};
use std::{iter, vec};

use calamine::{Data, Dimensions};
use gatefold_ir::ColumnKind;

use super::ROW_END;
use super::book::{Book, StoredCell};
use super::value::{self, MERGED, UNCALCULATED};
use crate::LineNumbers;
use crate::table::headings::are_alike;
use crate::table::text::SAMPLE_LINES;
use crate::table::wanted::Wanted;

/// Cells can share a long text, so a small file could otherwise fill any memory.
const MAX_BYTES: usize = 1 << 30;

/// The size of the largest sheet in Excel.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

/// The rows of a sheet that have values. Which columns have any is known only at the end, so the
/// empty fields at either end of a row are added as the text is read.
#[derive(Default)]
pub(super) struct Grid {
    /// The fields of each row, from its first value to its last.
    text: Vec<u8>,
    rows: Vec<Row>,
}

struct Row {
    /// It counts from 0.
    number: u32,
    columns: RangeInclusive<u32>,
    /// The length of its part of the text.
    bytes: usize,
}

impl Grid {
    /// Reads a sheet but for the `dropped` rows, which count from 1.
    pub(super) fn read(
        book: &mut Book,
        sheet: &str,
        wanted: &Wanted,
        dropped: &LineNumbers,
    ) -> Result<Grid, String> {
        let merged = book.merged_ranges(sheet)?;
        let built = Builder::new(&merged, wanted, dropped, BTreeSet::new()).read(book, sheet)?;
        // A library that cannot calculate formulas may save 0 for each.
        let doubted = &built.zero_formulas - &built.other_formulas;
        if doubted.is_empty() || !book.awaits_calculation()? {
            return Ok(built.grid);
        }
        drop(built);
        Ok(Builder::new(&merged, wanted, dropped, doubted).read(book, sheet)?.grid)
    }

    pub(super) fn into_text(self) -> impl Read + Send {
        let first = self.rows.iter().map(|row| *row.columns.start()).min().unwrap_or(0);
        let last = self.rows.iter().map(|row| *row.columns.end()).max().unwrap_or(0);
        let (fields, rows) = (Cursor::new(self.text), self.rows.into_iter().peekable());
        Text { fields, rows, columns: first..=last, next_row: 0, line: Cursor::default() }
    }
}

/// Makes a grid of cells that come in order.
struct Builder<'a> {
    grid: Grid,
    dropped: &'a LineNumbers,
    /// If the job has floats, the headings of its other fields, and the columns that have had one.
    /// Every other column may be a float's.
    other_headings: Option<Vec<&'a str>>,
    other_columns: BTreeSet<u32>,
    /// The row that is being read, and its fields by column.
    row: u32,
    fields: BTreeMap<u32, String>,
    /// The last row of each merged range that has several, by the position of its first cell.
    merged: BTreeMap<(u32, u32), u32>,
    /// For each column, the last row of a merged range above, and the field for the rows in it.
    continued: BTreeMap<u32, (u32, String)>,
    /// The columns that have a formula whose value is 0, and those that have one with another value.
    zero_formulas: BTreeSet<u32>,
    other_formulas: BTreeSet<u32>,
    /// The columns whose formulas have not been calculated, whatever their values.
    uncalculated: BTreeSet<u32>,
}

impl<'a> Builder<'a> {
    fn new(
        merged: &[Dimensions],
        wanted: &'a Wanted,
        dropped: &'a LineNumbers,
        uncalculated: BTreeSet<u32>,
    ) -> Self {
        let tall = merged.iter().filter(|range| range.end.0 > range.start.0);
        let is_float = |field| matches!(wanted.kind(field), Some(ColumnKind::Float(_)));
        let others = (0..).zip(&wanted.names).filter(|&(field, _)| !is_float(field));
        let has_floats = (0..wanted.names.len().max(1)).any(is_float);
        Builder {
            other_headings: has_floats.then(|| others.map(|(_, name)| name.as_str()).collect()),
            other_columns: BTreeSet::new(),
            grid: Grid::default(),
            dropped,
            row: 0,
            fields: BTreeMap::new(),
            merged: tall.map(|range| (range.start, range.end.0)).collect(),
            continued: BTreeMap::new(),
            zero_formulas: BTreeSet::new(),
            other_formulas: BTreeSet::new(),
            uncalculated,
        }
    }

    fn read(mut self, book: &mut Book, sheet: &str) -> Result<Self, String> {
        let add = |cell| self.add(cell).map_or_else(ControlFlow::Break, ControlFlow::Continue);
        if let ControlFlow::Break(cause) = book.for_each_cell(sheet, add)? {
            return Err(cause);
        }
        self.end_row()?;
        Ok(self)
    }

    fn add(
        &mut self,
        StoredCell { row, column, value, is_formula }: StoredCell,
    ) -> Result<(), String> {
        if row < self.row || row >= MAX_ROWS || column >= MAX_COLUMNS {
            return Err("its cells are out of order or out of range, so it may be damaged".into());
        }
        if row > self.row {
            self.end_row()?;
            self.row = row;
        }
        if is_formula && value != Data::Empty {
            let is_zero = match &value {
                Data::DateTime(time) => time.as_f64() == 0.0,
                other => *other == 0.0,
            };
            if is_zero { &mut self.zero_formulas } else { &mut self.other_formulas }.insert(column);
        }
        if let (Data::String(text), Some(headings)) = (&value, &self.other_headings)
            && self.grid.rows.len() < SAMPLE_LINES
            && headings.iter().any(|name| are_alike(text, name))
        {
            self.other_columns.insert(column);
        }
        let is_for_float = self.other_headings.is_some() && !self.other_columns.contains(&column);
        let field =
            match is_formula && (value == Data::Empty || self.uncalculated.contains(&column)) {
                true => Some(UNCALCULATED.to_owned()),
                false => value::field(&value, is_for_float),
            };
        let Some(field) = field else { return Ok(()) };
        if let Some(&last_row) = self.merged.get(&(row, column)) {
            // A label holds for each of its rows, but an amount must not count several times.
            let is_number = matches!(value, Data::Int(_) | Data::Float(_));
            let below = if is_number { MERGED.to_owned() } else { field.clone() };
            self.continued.insert(column, (last_row, below));
        }
        self.fields.insert(column, field);
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), String> {
        let (number, mut fields) = (self.row, std::mem::take(&mut self.fields));
        if fields.is_empty() || self.dropped.contains(u64::from(number) + 1) {
            return Ok(());
        }
        self.continued.retain(|_, (last_row, _)| *last_row >= number);
        for (&column, (_, field)) in &self.continued {
            fields.entry(column).or_insert_with(|| field.clone());
        }
        let (text, first) = (&mut self.grid.text, *fields.keys().next().expect("it has a field"));
        let (start, mut last) = (text.len(), first);
        for (column, field) in fields {
            text.extend(iter::repeat_n(b',', (column - last) as usize).chain(field.bytes()));
            last = column;
            if text.len() > MAX_BYTES {
                return Err(format!("it has more than {} GiB of text", MAX_BYTES >> 30));
            }
        }
        self.grid.rows.push(Row { number, columns: first..=last, bytes: text.len() - start });
        Ok(())
    }
}

/// A grid that is being read as text.
struct Text {
    fields: Cursor<Vec<u8>>,
    rows: iter::Peekable<vec::IntoIter<Row>>,
    columns: RangeInclusive<u32>,
    next_row: u32,
    /// What is left of the last row's line.
    line: Cursor<Vec<u8>>,
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 && self.rows.peek().is_some() {
            let commas = |from: u32, to: u32| iter::repeat_n(b',', (to - from) as usize);
            let (first, last) = self.columns.clone().into_inner();
            let empty = Row { number: self.next_row, columns: first..=first, bytes: 0 };
            let row = self.rows.next_if(|row| row.number == empty.number).unwrap_or(empty);
            let mut line = Vec::from_iter(commas(first, *row.columns.start()));
            self.fields.by_ref().take(row.bytes as u64).read_to_end(&mut line)?;
            line.extend(commas(*row.columns.end(), last).chain([ROW_END]));
            (self.line, self.next_row) = (Cursor::new(line), self.next_row + 1);
        }
        self.line.read(buffer)
    }
}
