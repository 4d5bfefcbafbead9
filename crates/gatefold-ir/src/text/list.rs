//! The texts of one column of a batch.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use crate::{LeafColumn, Type};

/// Numbered texts in one buffer. A line end follows each, so a file's lines are a list as they lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextList {
    bytes: Vec<u8>,
    /// Where each text starts, and then the size of the buffer.
    starts: Vec<u32>,
    /// Whether a carriage return comes before each line feed that follows a text.
    has_crlf: bool,
    /// Whether it is known that no text holds a line end.
    are_lines: bool,
}

/// A list in which only the empty text has a number, 0. That is what a missing value holds.
impl Default for TextList {
    fn default() -> TextList {
        TextList { bytes: vec![b'\n'], starts: vec![0, 1], has_crlf: false, are_lines: false }
    }
}

#[expect(clippy::len_without_is_empty, reason = "a list always has a text")]
impl TextList {
    /// The list of some lines. `starts` is 0 and then the place after each line feed. With `has_crlf`, a
    /// carriage return comes before each of those. There is no other.
    pub fn of_lines(bytes: Vec<u8>, starts: Vec<u32>, has_crlf: bool) -> TextList {
        assert_eq!(starts.last().map(|&end| end as usize), Some(bytes.len()));
        TextList { bytes, starts, has_crlf, are_lines: true }
    }

    /// Adds a text to a list that is not of a file's lines. Returns its number, unless the list would
    /// then pass 4 GiB.
    #[inline]
    pub fn push(&mut self, text: &[u8]) -> Option<u32> {
        let end = u32::try_from(self.bytes.len() + text.len() + 1).ok()?;
        self.bytes.extend_from_slice(text);
        self.bytes.push(b'\n');
        self.starts.push(end);
        Some(self.len() as u32 - 1)
    }

    /// How many texts it has.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The whole buffer.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where a text lies in the buffer.
    #[inline]
    pub fn span(&self, number: usize) -> Range<usize> {
        self.starts[number] as usize
            ..self.starts[number + 1] as usize - 1 - usize::from(self.has_crlf)
    }

    /// The text with this number.
    #[inline]
    pub fn get(&self, number: usize) -> &[u8] {
        &self.bytes[self.span(number)]
    }

    /// Whether its only line feeds are those that follow its texts.
    pub(super) fn has_only_lines(&self) -> bool {
        self.are_lines || memchr::memchr_iter(b'\n', &self.bytes).count() == self.len()
    }

    pub(super) fn has_crlf(&self) -> bool {
        self.has_crlf
    }

    /// The place after each text's line feed.
    pub(super) fn ends(&self) -> &[u32] {
        &self.starts[1..]
    }

    /// A column whose rows are the texts from this one on.
    pub fn into_column(self, first: u32) -> LeafColumn {
        let numbers = Vec::from_iter((first..self.len() as u32).map(u32::to_le_bytes));
        LeafColumn {
            texts: Some(Arc::new(self)),
            ..LeafColumn::new(Type::U32, numbers.into_flattened())
        }
    }
}

/// A view of a column as the texts of its rows.
#[derive(Clone, Copy)]
pub struct TextColumn<'a> {
    /// The texts, which may be many more than the rows have, as a dictionary's are.
    pub list: &'a TextList,
    numbers: &'a [[u8; 4]],
}

impl<'a> TextColumn<'a> {
    /// Views the column of a `Str` field. One without a list has only missing values.
    pub fn of(column: &'a LeafColumn) -> TextColumn<'a> {
        static NO_TEXTS: LazyLock<TextList> = LazyLock::new(TextList::default);
        let list = column.texts.as_deref().unwrap_or(&NO_TEXTS);
        TextColumn { list, numbers: column.bytes.as_chunks().0 }
    }

    /// The number of each row's text.
    #[inline]
    pub fn numbers(self) -> impl ExactSizeIterator<Item = usize> + 'a {
        self.numbers.iter().map(|&number| u32::from_le_bytes(number) as usize)
    }

    /// Each row's text.
    #[inline]
    pub fn texts(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.numbers().map(|number| self.list.get(number))
    }

    /// One row's text.
    #[inline]
    pub fn get(self, row: usize) -> &'a [u8] {
        self.list.get(u32::from_le_bytes(self.numbers[row]) as usize)
    }
}
