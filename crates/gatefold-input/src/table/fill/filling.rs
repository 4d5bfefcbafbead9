//! Converts a block's columns, one field after another, into one buffer.

use arrow_buffer::NullBuffer;
use gatefold_ir::text::TextList;
use gatefold_ir::{Column, ColumnKind, LeafColumn, Type, text_leaves};

use super::builder::ColumnBuilder;
use super::primitives::Converter;
use super::written;
use crate::composition::is_plainly_composed;
use crate::quoting::is_missing_text;
use crate::table::array::{Array, ArrayValues, Columns, WrittenColumn};
use crate::table::cell::{self, Cell, Spelling};

/// The columns of a block so far.
pub(super) struct Filling<'a> {
    stored: &'a dyn Columns,
    rows: usize,
    converter: Converter,
    columns: ColumnBuilder,
}

/// Which rows have no value, if any has none.
type Nulls = Option<NullBuffer>;

/// A field, with the position and the spelling of its column.
type Source<'a> = (&'a Column, usize, &'a Spelling);

impl<'a> Filling<'a> {
    /// Makes room for leaves whose values have these sizes.
    pub(super) fn new(
        stored: &'a dyn Columns,
        rows: usize,
        converter: Converter,
        sizes: impl Iterator<Item = usize>,
    ) -> Filling<'a> {
        Filling { stored, rows, converter, columns: ColumnBuilder::new(sizes, rows) }
    }

    pub(super) fn finish(self, leaves: &[Type]) -> Vec<LeafColumn> {
        self.columns.finish(leaves, self.rows)
    }

    /// Fills a field's leaves from the column at a position, unless a value does not suit the field.
    /// `leaf` is the type of its first.
    pub(super) fn convert(
        &mut self,
        field: &Column,
        leaf: Type,
        position: usize,
        spelling: &Spelling,
    ) -> Option<Nulls> {
        let (source, all) = ((field, position, spelling), 0..self.rows);
        if field.kind == ColumnKind::Str
            && let Some(list) = self.plain_texts(field, position)
        {
            self.columns.set_texts(field.leaf, list);
            return Some(None);
        }
        let Some(Array { values, nulls }) = self.stored.array(position) else {
            return self.by_cells(source, all, |_| None);
        };
        let is_valid = |row| nulls.is_none_or(|nulls| nulls.is_valid(row));
        let room = self.columns.column(field.leaf);
        match (values, field.kind) {
            (ArrayValues::Primitives(numbers), kind) => {
                match self.converter.convert(numbers, nulls, kind, room) {
                    Some(()) => Some(nulls.cloned()),
                    None => self.by_cells(source, all, |_| None),
                }
            }
            (ArrayValues::Bools(bools), ColumnKind::Bool) => {
                self.by_cells(source, all, |row| is_valid(row).then(|| bools.value(row).into()))
            }
            (ArrayValues::Views(views), ColumnKind::Text(max_bytes)) => {
                self.by_cells(source, all, |row| {
                    inline_ascii(views[row], max_bytes).filter(|_| is_valid(row))
                })
            }
            (ArrayValues::Written(column), _) => self.read_written(column, leaf, source),
            (ArrayValues::Constant, _) => self.repeat(source),
            _ => self.by_cells(source, all, |_| None),
        }
    }

    /// A list with every row's text, if each is just its cell's bytes. Checking them all at once is
    /// much faster than checking each.
    fn plain_texts(&self, field: &Column, position: usize) -> Option<TextList> {
        let mut list = TextList::default();
        let may_be_missing = |text: &[u8]| {
            text.is_empty()
                || field.present.is_some()
                    && (text.trim_ascii().is_empty() || is_missing_text(text))
        };
        for row in 0..self.rows {
            match self.stored.cell(position, row) {
                Cell::Written(text) if may_be_missing(text) => return None,
                Cell::Written(text) | Cell::String(text) => list.push(text)?,
                _ => return None,
            };
        }
        let all = list.bytes();
        let is_utf8 = || encoding_rs::Encoding::utf8_valid_up_to(all) == all.len();
        (memchr::memchr(0, all).is_none() && is_utf8() && is_plainly_composed(all)).then_some(list)
    }

    /// Reads a text's usual fields many at a time, and the others one by one.
    fn read_written(&mut self, column: WrittenColumn, leaf: Type, source: Source) -> Option<Nulls> {
        let (field, _, spelling) = source;
        let (kind, is_optional) = (field.kind, field.present.is_some());
        let quick = |row| cell::quick_pattern(column.written(row)?, kind, is_optional, spelling);
        let Some(unread) = written::read(column, (field, leaf), spelling, self.converter.numbers())
        else {
            return self.by_cells(source, 0..self.rows, quick);
        };
        // Setting a cell writes zeros over later rows, so the usual ones are stored afterwards.
        let nulls = self.by_cells(source, unread.into_iter(), quick)?;
        self.converter.store(leaf, self.columns.column(field.leaf));
        Some(nulls)
    }

    /// Goes through some rising rows, and reads the cell of each for which `quick` does not give the
    /// first leaf's pattern.
    fn by_cells(
        &mut self,
        (field, position, spelling): Source,
        rows: impl Iterator<Item = usize>,
        quick: impl Fn(usize) -> Option<u128>,
    ) -> Option<Nulls> {
        let mut has_value = Vec::new();
        for row in rows {
            if let Some(pattern) = quick(row) {
                self.columns.set(field.leaf, row, pattern);
                continue;
            }
            let cell = self.stored.cell(position, row);
            if !self.columns.set_field(field, row, cell, spelling).ok()? {
                has_value.resize(self.rows, true);
                has_value[row] = false;
            }
        }
        Some((!has_value.is_empty()).then(|| has_value.into()))
    }

    /// Reads the first row's cell, and gives its value to every row.
    fn repeat(&mut self, (field, position, spelling): Source) -> Option<Nulls> {
        if !self.columns.set_field(field, 0, self.stored.cell(position, 0), spelling).ok()? {
            return Some(Some(NullBuffer::new_null(self.rows)));
        }
        for leaf in field.leaf..field.leaf + leaf_count(field.kind) {
            let room = self.columns.column(leaf);
            let values = room[..room.len() / self.rows].repeat(self.rows);
            room.copy_from_slice(&values);
        }
        Some(None)
    }

    /// Fills the leaf that says whether an `Option` has a value.
    pub(super) fn set_flags(&mut self, leaf: usize, nulls: Option<&NullBuffer>) {
        let flags = self.columns.column(leaf);
        match nulls {
            None => flags.fill(1),
            Some(nulls) => {
                flags.iter_mut().zip(nulls).for_each(|(flag, valid)| *flag = valid.into())
            }
        }
    }
}

/// The text that a view holds within itself, if it fits and has only ASCII other than NUL.
#[inline(always)]
fn inline_ascii(view: u128, max_bytes: usize) -> Option<u128> {
    const MAX_INLINE_BYTES: usize = 12;
    const ONES: u128 = u128::from_le_bytes([1; 16]);
    let length = Some(view as u32 as usize).filter(|&it| it <= max_bytes.min(MAX_INLINE_BYTES))?;
    let (text, mask) = (view >> 32, (1 << (8 * length)) - 1);
    // Subtracting one sets the top bit of a NUL.
    ((text | text.wrapping_sub(ONES)) & ONES << 7 & mask == 0).then_some(text & mask)
}

/// How many leaves hold a field's value.
pub(super) fn leaf_count(kind: ColumnKind) -> usize {
    if let ColumnKind::Text(bytes) = kind { text_leaves(bytes).len() } else { 1 }
}
