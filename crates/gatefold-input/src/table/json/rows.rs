//! Cuts JSON between its rows, which are lines, the items of one array, or objects one after another.

use std::ops::Range;

use super::parse::{has_nan, push_with_nulls};
use crate::Error;
use crate::error::quoted;
use crate::source::Source;
use crate::table::block::{HEAD_BYTES, MAX_ROW_BYTES, Place};
use crate::table::lines::{Lines, Passage};
use crate::table::scan::filled_lines;

pub(super) enum Rows {
    Lines(Lines),
    /// Rows that may span lines, or share one.
    Bracketed(Source, Scanner),
}

/// Whole rows.
pub(super) enum RowTexts {
    Lines(Passage),
    Bracketed { text: Vec<u8>, spans: Vec<Range<usize>>, first: u64 },
}

impl Rows {
    /// The items of an array, or else objects one after another.
    pub(super) fn bracketed(source: Source, is_array: bool) -> Rows {
        let next = if is_array { Next::Opening } else { Next::Object };
        Rows::Bracketed(source, Scanner { next, row: 0 })
    }

    pub(super) fn file(&self) -> &str {
        match self {
            Rows::Lines(Lines { source, .. }) | Rows::Bracketed(source, _) => &source.name,
        }
    }

    /// The first rows, without taking them: those in [`HEAD_BYTES`], or in more for two rows.
    pub(super) fn head(&mut self) -> Result<RowTexts, Error> {
        let (source, scanner) = match self {
            Rows::Lines(lines) => return lines.head().map(RowTexts::of_lines),
            Rows::Bracketed(source, scanner) => (source, scanner),
        };
        let mut size = HEAD_BYTES;
        loop {
            let text = source.peek(size)?;
            let Scanned { spans, fault, .. } = scanner.clone().scan(&text);
            if spans.len() > 1 || fault.is_some() || text.len() < size || size > MAX_ROW_BYTES {
                return Ok(RowTexts::of_spans(text, spans, 0));
            }
            size = (4 * size).min(MAX_ROW_BYTES + 1);
        }
    }

    /// Takes about `step` bytes, unless none are left.
    pub(super) fn cut(&mut self, step: usize) -> Result<Option<RowTexts>, Error> {
        let (source, scanner) = match self {
            Rows::Lines(lines) => return Ok(lines.cut(step, None)?.map(RowTexts::of_lines)),
            Rows::Bracketed(source, scanner) => (source, scanner),
        };
        source.grow(step.saturating_sub(source.buffer.len()), MAX_ROW_BYTES)?;
        let cause = loop {
            let first = scanner.row;
            let Scanned { spans, length, fault } = scanner.scan(&source.buffer);
            let text = source.take(length);
            match (fault, scanner.next) {
                _ if !spans.is_empty() => return Ok(Some(RowTexts::of_spans(text, spans, first))),
                (Some(cause), _) => break cause,
                _ if source.buffer.len() > MAX_ROW_BYTES => {
                    break format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20);
                }
                _ if !source.ended => source.grow(step, MAX_ROW_BYTES)?,
                (_, Next::Opening | Next::Nothing | Next::Object) if source.buffer.is_empty() => {
                    return Ok(None);
                }
                _ => {
                    break "the JSON is truncated, or a bracket or a quote is not closed"
                        .to_owned();
                }
            }
        };
        Err(Error::Record { file: source.name.to_string(), row: scanner.row, column: None, cause })
    }

    /// Checks that the rest of a file is blank, after no row was found in its head.
    pub(super) fn expect_no_rows(mut self) -> Result<(), Error> {
        if let Rows::Lines(lines) = self {
            return lines.expect_no_rows(None);
        }
        let cause = format!("the first row must end within {} MiB", MAX_ROW_BYTES >> 20);
        self.cut(HEAD_BYTES)?.map_or(Ok(()), |_| Err(Error::of_file(self.file(), cause)))
    }
}

impl RowTexts {
    fn of_lines(mut passage: Passage) -> RowTexts {
        if has_nan(&passage.text) {
            push_with_nulls(&std::mem::take(&mut passage.text), &mut passage.text);
        }
        RowTexts::Lines(passage)
    }

    fn of_spans(mut text: Vec<u8>, mut spans: Vec<Range<usize>>, first: u64) -> RowTexts {
        if has_nan(&text) {
            let written = std::mem::take(&mut text);
            for span in &mut spans {
                let start = text.len();
                push_with_nulls(&written[span.clone()], &mut text);
                *span = start..text.len();
            }
        }
        RowTexts::Bracketed { text, spans, first }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            RowTexts::Lines(Passage { text, .. }) | RowTexts::Bracketed { text, .. } => text.len(),
        }
    }

    pub(super) fn max_rows(&self) -> usize {
        match self {
            RowTexts::Lines(passage) => passage.max_lines(),
            RowTexts::Bracketed { spans, .. } => spans.len(),
        }
    }

    /// Each row, after the mark from which [`RowTexts::place`] finds where it is.
    pub(super) fn rows(&self) -> Box<dyn Iterator<Item = (usize, &[u8])> + '_> {
        match self {
            RowTexts::Lines(passage) => Box::new(filled_lines(&passage.text)),
            RowTexts::Bracketed { text, spans, .. } => {
                Box::new(spans.iter().map(|span| &text[span.clone()]).enumerate())
            }
        }
    }

    pub(super) fn place(&self, mark: usize) -> Place {
        match self {
            RowTexts::Lines(passage) => passage.place(mark),
            RowTexts::Bracketed { first, .. } => Place::Row(first + mark as u64),
        }
    }
}

/// What may come next, outside the rows.
#[derive(Clone, Copy)]
enum Next {
    Opening,
    FirstItem,
    Item,
    Comma,
    Nothing,
    /// Where there is no array around the rows.
    Object,
}

/// Finds rows by their brackets alone, which leaves the parsing to other threads.
#[derive(Clone)]
pub(super) struct Scanner {
    next: Next,
    /// The number of the next row.
    row: u64,
}

struct Scanned {
    spans: Vec<Range<usize>>,
    /// How much of the text was gone through. A row that is not whole, or a fault, may follow.
    length: usize,
    fault: Option<String>,
}

impl Scanner {
    fn scan(&mut self, text: &[u8]) -> Scanned {
        let (mut spans, mut at) = (Vec::new(), 0);
        while let Some(&byte) = text.get(at) {
            (self.next, at) = match (self.next, byte) {
                _ if byte.is_ascii_whitespace() => (self.next, at + 1),
                (Next::Opening, b'[') => (Next::FirstItem, at + 1),
                (Next::FirstItem | Next::Comma, b']') => (Next::Nothing, at + 1),
                (Next::Comma, b',') => (Next::Item, at + 1),
                (Next::FirstItem | Next::Item | Next::Object, b'{' | b'[') => {
                    let Some(length) = row_length(&text[at..]) else { break };
                    spans.push(at..at + length);
                    self.row += 1;
                    (
                        if let Next::Object = self.next { self.next } else { Next::Comma },
                        at + length,
                    )
                }
                (next, _) => {
                    let expected = match next {
                        Next::Opening => "a JSON array starts with `[`",
                        Next::FirstItem | Next::Item => "each row is an object or an array",
                        Next::Object => "each row is an object",
                        Next::Comma => "a comma or `]` follows each row",
                        Next::Nothing => "nothing follows the array",
                    };
                    let fault = format!("{expected}, but here is {}", quoted(&[byte]));
                    return Scanned { spans, length: at, fault: Some(fault) };
                }
            };
        }
        Scanned { spans, length: at, fault: None }
    }
}

/// Up to the bracket that closes the text's first, unless the text ends before it.
fn row_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match text.get(at)? {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            b'"' => loop {
                at += 1;
                match text.get(at)? {
                    b'"' => break,
                    b'\\' => at += 1,
                    _ => {}
                }
            },
            _ => {}
        }
        at += 1;
    }
}
