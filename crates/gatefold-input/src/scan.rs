//! Finds where a table's rows end, without parsing them.

use memchr::{Memchr3, memchr_iter, memchr3_iter};

/// The positions of the line ends outside quotes. A CRLF is at its CR.
///
/// This follows the parser: a quote opens only at the start of a field, so `5" nail` is plain text.
pub(crate) struct RowEnds<'a> {
    text: &'a [u8],
    delimiters: &'a [u8],
    marks: Memchr3<'a>,
    /// The position of the quote that is open.
    pub(crate) open_quote: Option<usize>,
}

impl<'a> RowEnds<'a> {
    /// `text` starts between two rows.
    pub(crate) fn new(text: &'a [u8], delimiters: &'a [u8]) -> Self {
        let marks = memchr3_iter(b'"', b'\n', b'\r', text);
        RowEnds { text, delimiters, marks, open_quote: None }
    }
}

impl Iterator for RowEnds<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while let Some(at) = self.marks.next() {
            let before = at.checked_sub(1).map_or(b'\n', |before| self.text[before]);
            match (self.text[at], self.open_quote) {
                (b'"', Some(_)) if self.text.get(at + 1) == Some(&b'"') => _ = self.marks.next(),
                (b'"', Some(_)) => self.open_quote = None,
                (b'"', None) if is_line_end(before) || self.delimiters.contains(&before) => {
                    self.open_quote = Some(at);
                }
                (b'\n', None) if before == b'\r' => {}
                (b'\n' | b'\r', None) => return Some(at),
                _ => {}
            }
        }
        None
    }
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// How many lines end in `text`, with LF, CRLF or CR.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}
