//! Undoes what editors do to FASTA and FASTQ, and their parser does not expect.

use std::io::{self, Cursor, Read};

use crate::Error;
use crate::source::Source;

const STEP: usize = 64 << 10;

/// A text whose lines end in line feeds, without spaces and tabs at its very end.
pub(crate) struct Tidied {
    source: Source,
    has_lone_returns: bool,
    ready: Cursor<Vec<u8>>,
}

impl Tidied {
    pub(crate) fn source(mut source: Source) -> Result<Source, Error> {
        let has_lone_returns = {
            let start = source.peek(STEP)?;
            start.trim_ascii_end().contains(&b'\r') && !start.contains(&b'\n')
        };
        let name = source.name.clone();
        Ok(Source::new(name, Tidied { source, has_lone_returns, ready: Cursor::default() }))
    }

    fn next_part(&mut self) -> Result<Vec<u8>, Error> {
        self.source.grow(STEP, 2 * STEP)?;
        let (held, filled) = (self.source.buffer.len(), self.source.buffer.trim_ascii_end().len());
        // Blanks wait until it is known whether anything follows them.
        let mut part =
            self.source.take(if filled > 0 && !self.source.ended { filled } else { held });
        if self.source.ended {
            let blanks = part.split_off(filled);
            part.extend(blanks.into_iter().filter(|byte| b"\r\n".contains(byte)));
        }
        if self.has_lone_returns {
            part.iter_mut().filter(|byte| **byte == b'\r').for_each(|end| *end = b'\n');
        }
        Ok(part)
    }
}

impl Read for Tidied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.ready = Cursor::new(self.next_part().map_err(|error| match error {
                Error::Io { cause, .. } => cause,
                other => io::Error::other(other),
            })?);
        }
        self.ready.read(buffer)
    }
}
