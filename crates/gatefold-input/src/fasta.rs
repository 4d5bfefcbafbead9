//! Reads FASTA a part at a time, so that a sequence may be of any length.

use gatefold_tools::with_wide_vectors;
use memchr::{memchr, memchr_iter, memrchr};

use crate::Error;
use crate::sequence_lines::{Appended, append_line, check_heading, is_usual, name_of};
use crate::source::Source;

const STEP: usize = 64 << 10;
/// The longest heading or run of blanks. Nothing else is held whole.
const MAX_HELD_BYTES: usize = 64 << 20;

pub(crate) struct Fasta {
    source: Source,
    /// How much of the source's buffer has been read, and the number of the line there.
    at: usize,
    line: u64,
    place: Place,
}

/// What comes next.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Heading,
    /// The start of a line, which holds bases unless it is a heading.
    LineStart,
    WithinLine,
}

impl Fasta {
    /// `source` starts with a heading, after `skipped_lines`.
    pub(crate) fn new(source: Source, skipped_lines: u64) -> Fasta {
        Fasta { source, at: 0, line: skipped_lines + 1, place: Place::Heading }
    }

    /// Adds more of a sequence's bases, and sets its name if these are the first.
    pub(crate) fn append(
        &mut self,
        name: Option<&mut String>,
        bases: &mut Vec<u8>,
    ) -> Result<Appended, Error> {
        if self.place == Place::Heading && !self.read_heading(name)? {
            return Ok(Appended::Nothing);
        }
        loop {
            let rest = &self.source.buffer[self.at..];
            let starts_line = |&at: &usize| match at {
                0 => self.place == Place::LineStart,
                _ => rest[at - 1] == b'\n',
            };
            let end = memchr_iter(b'>', rest).find(starts_line);
            let end = end.or(self.source.ended.then_some(rest.len()));
            // Some white space may only end a line, so it waits for what follows.
            let settled =
                || memrchr(b'\n', rest).map_or(0, |last| last + 1).max(rest.trim_ascii_end().len());
            let text = &rest[..end.unwrap_or_else(settled)];
            if end.is_none() && text.is_empty() {
                self.read_more()?;
                continue;
            }
            append_lines(text, &mut self.line, bases).map_err(|cause| self.error(cause))?;
            self.at += text.len();
            self.place = match (end, text.last()) {
                (Some(_), _) => Place::Heading,
                (None, Some(b'\n')) => Place::LineStart,
                (None, _) => Place::WithinLine,
            };
            return Ok(if end.is_some() { Appended::Last } else { Appended::Some });
        }
    }

    /// Returns false at the end of the file.
    fn read_heading(&mut self, name: Option<&mut String>) -> Result<bool, Error> {
        let length = loop {
            let rest = &self.source.buffer[self.at..];
            match memchr(b'\n', rest) {
                Some(end) => break end + 1,
                None if self.source.ended => break rest.len(),
                None => self.read_more()?,
            }
        };
        let [_, heading @ ..] = &self.source.buffer[self.at..][..length] else { return Ok(false) };
        check_heading(heading).map_err(|cause| self.error(cause))?;
        if let Some(name) = name {
            *name = name_of(heading).map_err(|cause| self.error(cause))?;
        }
        (self.at, self.line, self.place) = (self.at + length, self.line + 1, Place::LineStart);
        Ok(true)
    }

    fn read_more(&mut self) -> Result<(), Error> {
        self.source.buffer.drain(..std::mem::take(&mut self.at));
        if self.source.buffer.len() > MAX_HELD_BYTES {
            let most = MAX_HELD_BYTES >> 20;
            return Err(
                self.error(format!("a heading or a run of blanks is longer than {most} MiB"))
            );
        }
        self.source.grow(STEP, MAX_HELD_BYTES)
    }

    fn error(&self, cause: String) -> Error {
        Error::Row { file: self.source.name.to_string(), line: self.line, cause }
    }
}

/// Counts the lines that end, up to any with a fault.
fn append_lines(text: &[u8], line: &mut u64, bases: &mut Vec<u8>) -> Result<(), String> {
    let is_plain = |byte: &u8| is_usual(*byte) | (*byte == b'\n');
    let are_plain = with_wide_vectors(
        #[inline(always)]
        || text.iter().fold(true, |all, byte| all & is_plain(byte)),
    );
    let mut start = 0;
    for end in memchr_iter(b'\n', text).chain([text.len()]) {
        if are_plain {
            bases.extend_from_slice(&text[start..end]);
        } else {
            append_line(&text[start..end], bases)?;
        }
        *line += u64::from(end < text.len());
        start = end + 1;
    }
    Ok(())
}
