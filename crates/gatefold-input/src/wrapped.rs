//! Reads FASTQ whose bases and qualities run over several lines or end in blanks, which needletail refuses.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use crate::Error;
use crate::sequence_lines::{Appended, Extras, NO_AT, TRUNCATED, append_line, name_of};

/// Whether the start of a FASTQ file has a record of other than four lines, or blanks after bases
/// or qualities, which would count towards their number.
pub(crate) fn is_unusual(start: &[u8]) -> bool {
    let mut lines = start.trim_ascii_end().split(|&byte| byte == b'\n').enumerate();
    lines.any(|(number, line)| match number % 4 {
        0 => false,
        2 => !line.starts_with(b"+"),
        _ => matches!(line.strip_suffix(b"\r").unwrap_or(line), [.., b' ' | b'\t']),
    })
}

pub(crate) struct Wrapped {
    file: Arc<str>,
    stream: BufReader<Box<dyn Read + Send>>,
    /// The line last read, and its number.
    text: Vec<u8>,
    line: u64,
    /// How many bases the record under way has had.
    length: Option<usize>,
}

impl Wrapped {
    /// `stream` starts after `line` lines of the file.
    pub(crate) fn new(file: Arc<str>, stream: impl Read + Send + 'static, line: u64) -> Wrapped {
        Wrapped {
            file,
            stream: BufReader::new(Box::new(stream)),
            text: Vec::new(),
            line,
            length: None,
        }
    }

    /// Adds a line of a record's bases.
    pub(crate) fn append(
        &mut self,
        Extras { name, mut qualities }: Extras,
        bases: &mut Vec<u8>,
    ) -> Result<Appended, Error> {
        if self.length.is_none() {
            if !self.advance()? {
                return Ok(Appended::Nothing);
            }
            let heading = self.text.strip_prefix(b"@").ok_or_else(|| self.error(NO_AT))?;
            if let Some(name) = name {
                *name = name_of(heading).map_err(|cause| self.error(&cause))?;
            }
        }
        let (length, before) = (self.length.take().unwrap_or(0), bases.len());
        if !self.expect_line()?.starts_with(b"+") {
            append_line(&self.text, bases).map_err(|cause| self.error(&cause))?;
            self.length = Some(length + bases.len() - before);
            return Ok(Appended::Some);
        }
        // Qualities may start with `@` or `+`, so only their number tells where they end.
        let mut count = 0;
        while count < length {
            let line = self.expect_line()?.trim_ascii_end();
            qualities.iter_mut().for_each(|qualities| qualities.extend_from_slice(line));
            count += line.len();
        }
        if count > length {
            let cause = format!("sequence length is {length} but quality length is {count}");
            return Err(self.error(&cause));
        }
        Ok(Appended::Last)
    }

    /// Reads the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.text.clear();
            if self.stream.read_until(b'\n', &mut self.text).map_err(Error::at(&self.file))? == 0 {
                return Ok(false);
            }
            self.line += 1;
            if !self.text.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    fn expect_line(&mut self) -> Result<&[u8], Error> {
        if self.advance()? { Ok(&self.text) } else { Err(self.error(TRUNCATED)) }
    }

    fn error(&self, cause: &str) -> Error {
        Error::Row { file: self.file.to_string(), line: self.line, cause: cause.to_owned() }
    }
}
