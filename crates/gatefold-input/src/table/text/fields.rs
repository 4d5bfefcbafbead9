//! The fields of one row of text.

use crate::table::cell::Written;

/// Fields that have one byte between them, and lie in a longer text.
#[derive(Clone, Copy)]
pub(in crate::table) struct Fields<'a> {
    pub(super) text: &'a [u8],
    /// Where each starts, and where one more would.
    pub(super) starts: &'a [u32],
    pub(super) quotes: FieldQuotes,
}

/// Whether the fields that were in quotes still are. It fills a word, as copying the padding beside a
/// single byte stalls the processor once for every row.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub(super) enum FieldQuotes {
    Removed,
    Kept,
}

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn len(self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        (0..self.len()).filter_map(move |position| self.written(position)).map(Written::text)
    }

    pub(super) fn are_blank(self) -> bool {
        self.iter().all(|field| field.trim_ascii_start().is_empty())
    }

    /// Whether a field was in quotes. The byte after it says so, in a [`Copied`] row too.
    pub(super) fn is_quoted(self, position: usize) -> bool {
        self.written(position).is_some_and(|field| field.rest.get(field.length) == Some(&b'"'))
    }

    /// A field without its quotes, but with any spaces around it.
    #[inline(always)]
    pub(super) fn written(self, position: usize) -> Option<Written<'a>> {
        let &[start, next] = self.starts.get(position..)?.first_chunk()?;
        let (rest, length) = (self.text.get(start as usize..)?, (next - start - 1) as usize);
        let quotes =
            usize::from((self.quotes == FieldQuotes::Kept) & (rest.first() == Some(&b'"')));
        Some(Written { rest: &rest[quotes..], length: length - 2 * quotes })
    }
}

/// The fields of a row that could not stay where they were.
pub(super) struct Copied {
    text: Vec<u8>,
    starts: Vec<u32>,
}

impl Copied {
    pub(super) fn new() -> Copied {
        Copied { text: Vec::new(), starts: vec![0] }
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.starts.truncate(1);
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn push(&mut self, field: &[u8]) {
        self.end_field(field, b'\n');
    }

    /// Adds what stood between a field's quotes, where each quote is doubled.
    pub(super) fn push_quoted(&mut self, mut field: &[u8]) {
        while let Some(quote) = memchr::memchr(b'"', field) {
            self.text.extend_from_slice(&field[..=quote]);
            field = &field[quote + 2..];
        }
        self.push_unescaped(field);
    }

    /// Adds a field that was in quotes, and has no escapes any more.
    pub(super) fn push_unescaped(&mut self, field: &[u8]) {
        self.end_field(field, b'"');
    }

    fn end_field(&mut self, rest: &[u8], after: u8) {
        self.text.extend_from_slice(rest);
        self.text.push(after);
        self.starts.push(self.text.len() as u32);
    }

    /// Ends the row.
    pub(super) fn fields(&mut self) -> Fields<'_> {
        self.text.extend([0; Written::READ_AHEAD]);
        self.view()
    }

    /// The fields so far.
    pub(super) fn view(&self) -> Fields<'_> {
        Fields { text: &self.text, starts: &self.starts, quotes: FieldQuotes::Removed }
    }
}
