//! A piece of input, with the work that any thread may do on it.

use gatefold_ir::{Origin, Records};

use crate::Error;
use crate::table::Rows;
use crate::words::Text;

/// Whole records of one file, perhaps not yet parsed; or, as a reader's last, why reading failed.
pub struct Chunk {
    part: Result<Part, Error>,
    source_bytes: usize,
}

/// Text and rows come with the number of their input.
pub(crate) enum Part {
    Text(Text, u32),
    Rows(Rows, u32),
    Ready(Records),
    /// The size of records that any thread can make, with their origin.
    Deferred(usize, Box<dyn FnOnce() -> Result<Records, Error> + Send>),
}

impl Part {
    pub(crate) fn source_bytes(&self) -> usize {
        match self {
            Part::Text(text, _) => text.bytes.len(),
            Part::Rows(rows, _) => rows.source_bytes(),
            Part::Deferred(bytes, _) => *bytes,
            Part::Ready(records) if records.tail => 0,
            Part::Ready(records) => records.bytes.len().saturating_sub(records.repeated),
        }
    }

    pub(crate) fn records(self) -> Result<Records, Error> {
        let (bytes, input) = match self {
            Part::Text(text, input) => (text.prepare()?.whole(), input),
            Part::Rows(rows, input) => (rows.parse()?, input),
            Part::Ready(records) => return Ok(records),
            Part::Deferred(_, make) => return make(),
        };
        Ok(Records { bytes, start: Origin { input, ..Origin::default() }, ..Records::default() })
    }
}

impl Chunk {
    pub(crate) fn new(part: Part, source_bytes: usize) -> Chunk {
        Chunk { part: Ok(part), source_bytes }
    }

    /// One whose records, of this many bytes, are made by the thread that asks for them.
    pub fn deferred(
        bytes: usize,
        make: impl FnOnce() -> Result<Records, Error> + Send + 'static,
    ) -> Chunk {
        Chunk::new(Part::Deferred(bytes, Box::new(make)), bytes)
    }

    /// The size of its text as UTF-8, or of its bases or pixels, without what it repeats.
    pub fn source_bytes(&self) -> usize {
        self.source_bytes
    }

    /// Its records, as [`crate::Format`] describes them. This is most of the work of reading.
    pub fn records(self) -> Result<Records, Error> {
        self.part?.records()
    }
}

impl From<Records> for Chunk {
    fn from(records: Records) -> Chunk {
        let part = Part::Ready(records);
        Chunk { source_bytes: part.source_bytes(), part: Ok(part) }
    }
}

impl From<Error> for Chunk {
    fn from(error: Error) -> Chunk {
        Chunk { part: Err(error), source_bytes: 0 }
    }
}
