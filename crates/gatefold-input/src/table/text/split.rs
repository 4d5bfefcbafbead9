//! Splits rows into fields.

use std::borrow::Cow;
use std::ops::Range;

use csv::{ByteRecord, ReaderBuilder};

use crate::table::scan::{RowEnds, filled_lines};

/// What stands between fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Byte(u8),
    /// Runs of spaces and tabs.
    Blanks,
}

impl Separator {
    /// The delimiter, where a quoted field can span lines.
    pub(super) fn delimiter(self) -> Option<u8> {
        if let Separator::Byte(delimiter) = self { Some(delimiter) } else { None }
    }

    /// Gives `each` the span and the fields of every row that is not blank.
    pub(super) fn split<E>(
        self,
        text: &[u8],
        mut each: impl FnMut(Range<usize>, &ByteRecord) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut fields = ByteRecord::new();
        let Separator::Byte(delimiter) = self else {
            let mut unescaped = Vec::new();
            return filled_lines(text).try_for_each(|(start, line)| {
                split_at_blanks(line, &mut fields, &mut unescaped);
                each(start..start + line.len(), &fields)
            });
        };
        let text = unpadded(text, delimiter);
        let mut parser = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(&*text);
        let mut start = 0;
        while parser.read_byte_record(&mut fields).expect("bytes in memory and of any shape parse")
        {
            let end = parser.position().byte() as usize;
            if !fields.as_slice().trim_ascii_start().is_empty() {
                each(start..end, &fields)?;
            }
            start = end;
        }
        Ok(())
    }
}

/// Moves the spaces before an opening quote behind it, or the parser would take it for text.
fn unpadded(text: &[u8], delimiter: u8) -> Cow<'_, [u8]> {
    let mut moved = Cow::Borrowed(text);
    if memchr::memmem::find(text, b" \"").is_some() {
        let mut ends = RowEnds::new(text, Some(delimiter));
        ends.by_ref().for_each(drop);
        ends.padded.into_iter().for_each(|span| moved.to_mut()[span].rotate_right(1));
    }
    moved
}

/// A field in quotes or square brackets stays whole, and loses them.
fn split_at_blanks(line: &[u8], fields: &mut ByteRecord, unescaped: &mut Vec<u8>) {
    fields.clear();
    // Once one is not closed, no later one is, and looking again would take quadratic time.
    let (mut rest, mut quotes_close, mut brackets_close) = (line.trim_ascii(), true, true);
    while let Some(first) = rest.first() {
        let mut enclosed = None;
        if *first == b'"' && quotes_close {
            enclosed = unquote(rest, unescaped).map(|length| (&unescaped[..], length));
            quotes_close = enclosed.is_some();
        } else if *first == b'[' && brackets_close {
            let end = memchr::memchr_iter(b']', rest).find(|&at| ends_field(rest, at));
            enclosed = end.map(|end| (&rest[1..end], end + 1));
            brackets_close = enclosed.is_some();
        }
        let (field, length) = enclosed.unwrap_or_else(|| {
            let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
            (&rest[..length], length)
        });
        fields.push_field(field);
        rest = rest[length..].trim_ascii_start();
    }
}

/// Copies what the quotes at the start hold, and returns the length with them. Servers write a
/// quote inside as `\"`, and pandas as `""`.
fn unquote(text: &[u8], inside: &mut Vec<u8>) -> Option<usize> {
    inside.clear();
    let mut from = 1;
    loop {
        let at = from + memchr::memchr2(b'"', b'\\', &text[from..])?;
        inside.extend(&text[from..at]);
        let length = match text[at..] {
            [b'\\', b'"' | b'\\', ..] | [b'"', b'"', ..] => 2,
            [b'"', ..] if ends_field(text, at) => return Some(at + 1),
            _ => 1,
        };
        from = at + length;
        inside.push(text[from - 1]);
    }
}

fn ends_field(text: &[u8], at: usize) -> bool {
    text.get(at + 1).is_none_or(u8::is_ascii_whitespace)
}
