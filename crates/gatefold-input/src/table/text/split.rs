//! Splits a text into rows, and those into fields.

use std::ops::Range;

use memchr::memchr2;

use super::access_log::LogFormat;
use super::fields::{Copied, FieldQuotes, Fields};
use super::index::Index;
use super::{blanks, quoted};

/// What stands between fields, and what quotes mean there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    /// A delimiter, with quotes as RFC 4180 has them.
    Quoted(u8),
    /// A delimiter. A quote is a character like any other.
    Literal(u8),
    /// Tabs between this many columns, with quotes as [`quoted::tabbed_row`] takes them.
    Tabs(usize),
    /// Runs of spaces and tabs.
    Blanks,
    AccessLog(LogFormat),
}

/// How a row's text turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Syntax {
    OneLine,
    /// A quoted field holds a line end.
    SeveralLines,
    /// The line breaks the format's rules, and its fields are only a guess.
    Broken,
}

type EachSplit<'a, E> = &'a mut dyn FnMut(Range<usize>, Fields, Syntax) -> Result<(), E>;

impl Separator {
    pub(super) fn delimiter(self) -> Option<u8> {
        match self {
            Separator::Quoted(delimiter) | Separator::Literal(delimiter) => Some(delimiter),
            Separator::Tabs(_) => Some(b'\t'),
            Separator::Blanks | Separator::AccessLog(_) => None,
        }
    }

    /// Gives `each` every row: its span without the line end, its fields and its syntax. An empty
    /// line is a row too, and so is the gap inside a CRLF.
    #[inline(always)]
    pub(super) fn split<E>(
        self,
        text: &[u8],
        mut each: impl FnMut(Range<usize>, Fields, Syntax) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(index) = self.index(text) else {
            return self.split_row_by_row(text, &mut each);
        };
        split_indexed(
            text,
            &index,
            #[inline(always)]
            |_, span, fields, syntax| each(span, fields, syntax),
        )
    }

    /// All fields at once, where that gives what parsing row by row would.
    #[inline(always)]
    pub(super) fn index(self, text: &[u8]) -> Option<Index> {
        match self {
            Separator::Literal(_) if memchr::memchr(b'"', text).is_some() => None,
            Separator::Tabs(_) => Index::of(text, b'\t')
                .filter(|index| !index.encloses_lines && !index.encloses_delimiters),
            _ => Index::of(text, self.delimiter()?),
        }
    }

    fn split_row_by_row<E>(self, text: &[u8], each: EachSplit<E>) -> Result<(), E> {
        let (mut start, mut fields, mut unescaped) = (0, Copied::new(), Vec::new());
        while start <= text.len() {
            let line = || {
                let length = memchr2(b'\n', b'\r', &text[start..]);
                &text[start..length.map_or(text.len(), |length| start + length)]
            };
            let any_lines = |end: usize| (end, syntax(&text[start..end]));
            let (end, syntax) = match self {
                Separator::Quoted(delimiter) => {
                    match quoted::strict_row(text, start, delimiter, &mut fields) {
                        Some(end) => any_lines(end),
                        None => {
                            let end = quoted::literal_row(text, start, delimiter, &mut fields);
                            (end, Syntax::Broken)
                        }
                    }
                }
                Separator::Literal(delimiter) => {
                    (quoted::literal_row(text, start, delimiter, &mut fields), Syntax::OneLine)
                }
                Separator::Tabs(width) => {
                    any_lines(quoted::tabbed_row(text, start, width, &mut fields))
                }
                Separator::Blanks => {
                    let line = line();
                    fields.clear();
                    blanks::push_fields(line, &mut fields, &mut unescaped);
                    (start + line.len(), Syntax::OneLine)
                }
                Separator::AccessLog(format) => {
                    let line = line();
                    let is_entry = format.split(line, &mut fields, &mut unescaped);
                    (start + line.len(), if is_entry { Syntax::OneLine } else { Syntax::Broken })
                }
            };
            each(start..end, fields.fields(), syntax)?;
            start = end + 1;
        }
        Ok(())
    }
}

/// Works like [`Separator::split`], and first gives `each` the index of the row's first field. The
/// fields are a copy, which has no quotes, only if the row has a doubled quote.
#[inline(always)]
pub(super) fn split_indexed<E>(
    text: &[u8],
    Index { starts, lines, doubled, encloses_lines, .. }: &Index,
    mut each: impl FnMut(u32, Range<usize>, Fields, Syntax) -> Result<(), E>,
) -> Result<(), E> {
    let (mut first, mut doubled, mut copied) = (0, &doubled[..], Copied::new());
    for &next in lines {
        let starts = &starts[first as usize..=next as usize];
        let span = starts[0] as usize..starts[starts.len() - 1] as usize - 1;
        let mut fields = Fields { text, starts, quotes: FieldQuotes::Kept };
        if doubled.first().is_some_and(|&quote| (quote as usize) < span.end) {
            doubled = &doubled[doubled.partition_point(|&quote| (quote as usize) < span.end)..];
            fields = undoubled(fields, &mut copied);
        }
        let syntax = if *encloses_lines { syntax(&text[span.clone()]) } else { Syntax::OneLine };
        each(first, span, fields, syntax)?;
        first = next;
    }
    Ok(())
}

fn syntax(row: &[u8]) -> Syntax {
    memchr2(b'\n', b'\r', row).map_or(Syntax::OneLine, |_| Syntax::SeveralLines)
}

/// A copy of indexed fields, with one quote for each two.
fn undoubled<'a>(fields: Fields, copied: &'a mut Copied) -> Fields<'a> {
    copied.clear();
    for (at, field) in fields.iter().enumerate() {
        if fields.is_quoted(at) { copied.push_quoted(field) } else { copied.push(field) }
    }
    copied.fields()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Rows = Vec<(Range<usize>, Vec<(Vec<u8>, bool)>, Syntax)>;

    fn rows(split: impl FnOnce(EachSplit<()>) -> Result<(), ()>) -> Rows {
        let mut rows = Rows::new();
        let mut each = |span: Range<usize>, fields: Fields, syntax| {
            let marked =
                fields.iter().enumerate().map(|(at, own)| (own.into(), fields.is_quoted(at)));
            rows.push((span, marked.collect(), syntax));
            Ok(())
        };
        split(&mut each).unwrap();
        rows
    }

    #[test]
    fn the_index_gives_the_fields_that_the_parser_does() {
        let (mut random, mut indexed) = (fastrand::Rng::with_seed(1), [0; 2]);
        let fields =
            ["", " ", "a", "long text", "\"\"", "\" \"", "\"a\t\r\n\"", "\"\"\"\"\"a\"\"\""];
        for _ in 0..2000 {
            let mut text = Vec::new();
            for _ in 0..random.usize(..60) {
                text.extend(random.choice(fields).unwrap().bytes());
                text.extend(random.choice(["\t", "\t", "\t", "\n", "\r\n", "\r"]).unwrap().bytes());
            }
            text.truncate(text.len().saturating_sub(random.usize(..3)));
            if random.bool() {
                text.insert(random.usize(..=text.len()), *random.choice(b"\"x ").unwrap());
            }
            let separators = [Separator::Quoted(b'\t'), Separator::Tabs(3)];
            for (separator, indexed) in separators.into_iter().zip(&mut indexed) {
                *indexed += usize::from(separator.index(&text).is_some());
                let found = rows(|each| separator.split(&text, each));
                let expected = rows(|each| separator.split_row_by_row(&text, each));
                assert_eq!(found, expected, "{}", text.escape_ascii());
            }
        }
        assert!(indexed.iter().all(|count| (100..1900).contains(count)), "{indexed:?}");
    }
}
