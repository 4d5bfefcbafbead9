//! Cuts raw bytes into overlapping parts.

use std::sync::Arc;

use gatefold_ir::{Origin, Records};

use crate::Error;
use crate::chunk::Part;
use crate::source::Source;
use crate::spellings::Spellings;

/// A file whose every offset starts a window.
pub(crate) struct Windows {
    source: Source,
    overlap: usize,
    /// The last bytes given out: `overlap` at most.
    last: Vec<u8>,
    spellings: Option<Arc<Spellings>>,
    /// The last bytes given out, as far back as the spellings reach.
    behind: Vec<u8>,
}

impl Windows {
    pub(crate) fn new(source: Source, width: usize, spellings: Option<Arc<Spellings>>) -> Windows {
        Windows { source, overlap: width - 1, last: Vec::new(), spellings, behind: Vec::new() }
    }

    /// Takes about `step` new bytes; after the last of them, the tail.
    pub(crate) fn cut(
        &mut self,
        step: usize,
        input: u32,
        origins: bool,
    ) -> Result<Option<Part>, Error> {
        // The new bytes are read in behind the repeated ones, so that they need no copy.
        let (repeated, offset) = (self.last.len(), self.source.offset);
        self.source.buffer.splice(..0, self.last.drain(..));
        self.source.grow(step.max(self.overlap), isize::MAX as usize)?;
        let bytes = std::mem::take(&mut self.source.buffer);
        let count = bytes.len() - repeated;
        let start =
            Origin { input, row: 0, offset: if origins { offset - repeated as u64 } else { 0 } };
        if count == 0 {
            let tail = Records { bytes, start, repeated: 0, tail: true };
            return Ok((repeated > 0).then_some(Part::Ready(tail)));
        }
        self.source.offset += count as u64;
        self.last = end_of(&bytes, self.overlap).to_vec();
        let records = Records { bytes, start, repeated, tail: false };
        let Some(spellings) = self.spellings.clone() else { return Ok(Some(Part::Ready(records))) };

        let (before, file) = (std::mem::take(&mut self.behind), self.source.name.clone());
        let seen = [&before, end_of(&records.bytes[repeated..], spellings.reach())].concat();
        self.behind = end_of(&seen, spellings.reach()).to_vec();
        let check = move || match spellings.fault(&before, &records.bytes[repeated..]) {
            None => Ok(records),
            Some((at, cause)) => {
                let offset = offset - before.len() as u64 + at as u64;
                Err(Error::Text { file: file.to_string(), offset, cause })
            }
        };
        Ok(Some(Part::Deferred(count, Box::new(check))))
    }
}

fn end_of(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}
