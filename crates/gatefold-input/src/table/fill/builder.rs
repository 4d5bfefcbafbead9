//! The columns of a batch while they are being filled.

use std::sync::Arc;

use bytes::Bytes;
use gatefold_ir::text::TextList;
use gatefold_ir::{Column, ColumnKind, LeafColumn, Type};

use crate::table::cell::{self, Cell, Spelling};
use gatefold_tools::vectors::first_word;

/// The size of the widest leaf. This many spare bytes follow each column.
const LEAF_BYTES: usize = size_of::<u128>();

/// One buffer of zeros with room for every column. Each column is filled in the order of its rows.
pub(super) struct ColumnBuilder {
    bytes: Vec<u8>,
    places: Vec<Place>,
    capacity: usize,
    /// Holds a text of several leaves until it is divided among their columns.
    long_text: Vec<u8>,
    /// For each leaf, the texts that it numbers if it is a `Str` and has any.
    texts: Vec<Option<TextList>>,
}

#[derive(Clone, Copy)]
struct Place {
    start: usize,
    /// The size of one value.
    size: usize,
}

impl ColumnBuilder {
    /// Makes room for `capacity` rows, in columns whose values have these sizes.
    pub(super) fn new(sizes: impl Iterator<Item = usize>, capacity: usize) -> ColumnBuilder {
        let mut end = 0;
        let place = |size| {
            let start = end;
            end += capacity * size + LEAF_BYTES;
            Place { start, size }
        };
        let places: Vec<Place> = sizes.map(place).collect();
        let texts = vec![None; places.len()];
        ColumnBuilder { bytes: vec![0; end], places, capacity, long_text: Vec::new(), texts }
    }

    /// Makes sure that there is room for this row, which follows those so far.
    #[inline(always)]
    pub(super) fn reserve(&mut self, row: usize) {
        if row == self.capacity {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let sizes = self.places.iter().map(|place| place.size);
        let mut larger = ColumnBuilder::new(sizes, (2 * self.capacity).max(1));
        for leaf in 0..self.places.len() {
            let values = self.column(leaf);
            larger.column(leaf)[..values.len()].copy_from_slice(values);
        }
        *self = ColumnBuilder { texts: std::mem::take(&mut self.texts), ..larger };
    }

    /// All the room for a leaf's values.
    pub(super) fn column(&mut self, leaf: usize) -> &mut [u8] {
        let Place { start, size } = self.places[leaf];
        &mut self.bytes[start..][..self.capacity * size]
    }

    /// The [`low_words`] of a leaf's first values.
    pub(super) fn low_words(&self, leaf: usize, rows: usize) -> impl Iterator<Item = u64> {
        let Place { start, size } = self.places[leaf];
        low_words(&self.bytes[start..], size, rows)
    }

    /// Sets one value. A store of constant size is fastest, so it also writes zeros over later rows.
    #[inline(always)]
    pub(super) fn set(&mut self, leaf: usize, row: usize, pattern: u128) {
        let Place { start, size } = self.places[leaf];
        let at = start + row * size;
        self.bytes[at..at + LEAF_BYTES].copy_from_slice(&pattern.to_le_bytes());
    }

    /// Fills a `Str` field with the texts that have been added to a list, one for each row.
    pub(super) fn set_texts(&mut self, leaf: usize, list: TextList) {
        let numbers = self.column(leaf).as_chunks_mut().0.iter_mut().zip(1u32..);
        numbers.for_each(|(place, number)| *place = number.to_le_bytes());
        self.texts[leaf] = Some(list);
    }

    /// Makes the last row zeros again, so that another can take its place.
    pub(super) fn clear(&mut self, row: usize) {
        (0..self.places.len()).for_each(|leaf| self.set(leaf, row, 0));
    }

    /// Sets a field to a cell's value and returns true, or returns false if the value is missing. The
    /// error says why the cell does not suit the field.
    #[inline]
    pub(super) fn set_field(
        &mut self,
        field: &Column,
        row: usize,
        cell: Cell,
        spelling: &Spelling,
    ) -> Result<bool, String> {
        let is_optional = field.present.is_some();
        match field.kind {
            // A text's leaves are little-endian, so together they are its bytes.
            ColumnKind::Text(length @ ..=LEAF_BYTES) => {
                let Place { start, size } = self.places[field.leaf];
                let room = &mut self.bytes[start + row * size..][..length];
                cell::text(cell, is_optional, spelling.na, room)
            }
            ColumnKind::Text(length) => {
                self.long_text.clear();
                self.long_text.resize(length.next_multiple_of(LEAF_BYTES), 0);
                let room = &mut self.long_text[..length];
                let has_value = cell::text(cell, is_optional, spelling.na, room)?;
                for part in 0..length.div_ceil(LEAF_BYTES) {
                    let pattern = u128::from_le_bytes(self.long_text.as_chunks().0[part]);
                    self.set(field.leaf + part, row, pattern);
                }
                Ok(has_value)
            }
            ColumnKind::Str => {
                let list = self.texts[field.leaf].get_or_insert_default();
                let number = cell::listed_text(cell, is_optional, spelling.na, list)?;
                Ok(number.map(|number| self.set(field.leaf, row, number.into())).is_some())
            }
            kind => {
                let pattern = match (kind, &field.enum_type) {
                    (ColumnKind::Enum(leaf), Some(names)) => {
                        cell::variant(cell, (names, leaf), spelling)
                    }
                    _ => cell::pattern(cell, kind, spelling),
                }?;
                Ok(pattern.map(|pattern| self.set(field.leaf, row, pattern)).is_some())
            }
        }
    }

    /// The first rows of each column. They all keep the one buffer.
    pub(super) fn finish(self, leaves: &[Type], rows: usize) -> Vec<LeafColumn> {
        let buffer = Bytes::from(self.bytes);
        let column = |((&ty, Place { start, size }), texts): (_, Option<TextList>)| LeafColumn {
            ty,
            bytes: buffer.slice(start..start + rows * size),
            texts: texts.map(Arc::new),
        };
        leaves.iter().zip(self.places).zip(self.texts).map(column).collect()
    }
}

/// The low 64 bits of each of a column's first values, which have this size. A narrower value has bits
/// of later ones above it.
pub(super) fn low_words(bytes: &[u8], size: usize, rows: usize) -> impl Iterator<Item = u64> {
    (0..rows).map(move |row| first_word(&bytes[row * size..]))
}
