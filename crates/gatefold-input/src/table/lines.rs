//! Cuts a text between its rows, and counts its lines.

use super::block::{HEAD_BYTES, MAX_ROW_BYTES, Place};
use super::scan::{RowEnds, count_lines, is_line_end};
use super::workbook::ROW_END;
use crate::Error;
use crate::source::Source;

/// What to do about a quote that is out of place.
pub(super) const QUOTE_HINT: &str =
    "give `--quotes none` if quotes are text, or `--quotes backslash` if a backslash escapes them";

/// Finds the end of a row in a text that starts between two rows.
type Border<'a> = &'a dyn Fn(&[u8]) -> Option<usize>;

/// A source, and the number of the line at which it goes on.
pub(super) struct Lines {
    pub(super) source: Source,
    line: u64,
    count: Count,
}

/// Counts the line ends in a text.
type Count = fn(&[u8]) -> u64;

/// Whole rows.
pub(super) struct Passage {
    pub(super) text: Vec<u8>,
    first_line: u64,
    /// How many line ends it has.
    line_ends: u64,
    count: Count,
}

impl Passage {
    fn new(text: Vec<u8>, first_line: u64, count: Count) -> Passage {
        Passage { line_ends: count(&text), text, first_line, count }
    }

    /// The most lines that it can have, blank ones included.
    pub(super) fn max_lines(&self) -> usize {
        self.line_ends as usize + 1
    }

    /// The line of the first row from this position on.
    pub(super) fn line(&self, start: usize) -> u64 {
        let blank = self.text[start..].iter().take_while(|&&byte| is_line_end(byte)).count();
        self.line_at(start + blank)
    }

    pub(super) fn line_at(&self, position: usize) -> u64 {
        let (before, after) = self.text.split_at(position);
        // The shorter part is counted, unless the border splits a CRLF.
        if after.len() < before.len() && !after.starts_with(b"\n") {
            return self.first_line + self.line_ends - (self.count)(after);
        }
        self.first_line + (self.count)(before)
    }

    pub(super) fn followed_by(mut self, next: Passage) -> Passage {
        self.text.extend(next.text);
        self.line_ends += next.line_ends;
        self
    }

    /// Takes the lines at its end that have only blanks and `filler`, with the line end before them.
    pub(super) fn split_off_blank_lines(&mut self, filler: u8) -> Passage {
        let is_content = |&byte: &u8| !byte.is_ascii_whitespace() && byte != filler;
        let filled = self.text.iter().rposition(is_content).map_or(0, |last| last + 1);
        let spaces = self.text[filled..].iter().take_while(|&&byte| !is_line_end(byte)).count();
        let first_line = self.line_at(filled + spaces);
        let blank = Passage::new(self.text.split_off(filled + spaces), first_line, self.count);
        self.line_ends -= blank.line_ends;
        blank
    }

    pub(super) fn place(&self, start: usize) -> Place {
        Place::Line(self.line(start))
    }
}

impl Lines {
    pub(super) fn new(source: Source) -> Lines {
        Lines { source, line: 1, count: count_lines }
    }

    /// The lines of a workbook's sheet are its rows, whatever line breaks its cells hold.
    pub(super) fn of_sheet(source: Source) -> Lines {
        let count: Count = |text| memchr::memchr_iter(ROW_END, text).count() as u64;
        Lines { source, line: 1, count }
    }

    /// The next whole lines, without taking them: [`HEAD_BYTES`], or more for two lines.
    pub(super) fn head(&mut self) -> Result<Passage, Error> {
        let mut size = HEAD_BYTES;
        loop {
            let mut text = self.source.peek(size)?;
            if text.len() == size {
                let whole = memchr::memrchr2(b'\n', b'\r', &text).unwrap_or(0);
                text.truncate(whole);
                if count_lines(text.trim_ascii()) == 0 && size <= MAX_ROW_BYTES {
                    size = (4 * size).min(MAX_ROW_BYTES + 1);
                    continue;
                }
            }
            return Ok(Passage::new(text, self.line, self.count));
        }
    }

    /// Drops the text before a position in the [`Lines::head`], but for the line ends there.
    pub(super) fn skip(&mut self, head: &Passage, position: usize) -> Result<(), Error> {
        let ends = head.text[..position].iter().rev().take_while(|&&byte| is_line_end(byte));
        self.skip_to_line(position - ends.count())
    }

    /// Drops all the text before a position in the [`Lines::head`] that is not inside a CRLF.
    pub(super) fn skip_to_line(&mut self, position: usize) -> Result<(), Error> {
        self.line += (self.count)(&self.source.take_items(1, position)?);
        Ok(())
    }

    /// Whether there is more text after the [`Lines::head`].
    pub(super) fn goes_on(&mut self, head: &Passage) -> Result<bool, Error> {
        Ok(self.source.peek(head.text.len() + 1)?.len() > head.text.len())
    }

    /// Takes about `step` bytes, unless none are left. The last line end stays for the next
    /// passage, which so never starts with what could pass for a byte-order mark.
    pub(super) fn cut(
        &mut self,
        step: usize,
        delimiter: Option<u8>,
    ) -> Result<Option<Passage>, Error> {
        self.cut_with(step, delimiter, None)
    }

    /// Like [`Lines::cut`], where a quote may be text. `border` finds a certain end of a row.
    pub(super) fn cut_leniently(
        &mut self,
        step: usize,
        delimiter: u8,
        border: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Passage>, Error> {
        self.cut_with(step, Some(delimiter), Some(&border))
    }

    fn cut_with(
        &mut self,
        step: usize,
        delimiter: Option<u8>,
        border: Option<Border>,
    ) -> Result<Option<Passage>, Error> {
        if self.source.buffer.len() < step {
            self.source.grow(step - self.source.buffer.len(), MAX_ROW_BYTES)?;
        }
        loop {
            let text = &self.source.buffer;
            if let Some(end) = border.and_then(|border| border(text)) {
                return Ok(self.take(end));
            }
            let mut ends = RowEnds::near_end(text, delimiter);
            let mut end = ends.by_ref().filter(|&end| end > 0).last();
            if end.is_none() {
                ends = RowEnds::new(text, delimiter);
                end = ends.by_ref().filter(|&end| end > 0).last();
            }
            let too_long = text.len() > MAX_ROW_BYTES;
            let (at, cause) = match (end, ends.open_quote) {
                (Some(end), _) => return Ok(self.take(end)),
                (None, open) if self.source.ended && (open.is_none() || border.is_some()) => {
                    return Ok(self.take(text.len()));
                }
                (None, Some(at)) if self.source.ended => {
                    (at, format!("a quote is not closed; {QUOTE_HINT}"))
                }
                (None, Some(at)) if too_long => {
                    (at, format!("a quote is not closed within {} MiB", MAX_ROW_BYTES >> 20))
                }
                (None, None) if too_long => {
                    (text.len(), format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20))
                }
                (None, _) => {
                    self.source.grow(step, MAX_ROW_BYTES)?;
                    continue;
                }
            };
            return Err(self.error(self.line + (self.count)(&text[..at]), cause));
        }
    }

    /// Checks that the rest of a file is blank, after no row was found in its head.
    pub(super) fn expect_no_rows(mut self, delimiter: Option<u8>) -> Result<(), Error> {
        while let Some(passage) = self.cut(HEAD_BYTES, delimiter)? {
            let is_blank =
                |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"' || Some(*byte) == delimiter;
            if let Some(at) = passage.text.iter().position(|byte| !is_blank(byte)) {
                let cause = format!("the first row must end within {} MiB", HEAD_BYTES >> 20);
                return Err(self.error(passage.line(at), cause));
            }
        }
        Ok(())
    }

    fn take(&mut self, length: usize) -> Option<Passage> {
        let passage = Passage::new(self.source.take(length), self.line, self.count);
        self.line += passage.line_ends;
        (length > 0).then_some(passage)
    }

    pub(super) fn error(&self, line: u64, cause: String) -> Error {
        Error::Row { file: self.source.name.to_string(), line, cause }
    }
}
