//! A piece of input, with the work that any thread may do on it.

use std::sync::Arc;

use gatefold_ir::{Arrangement, ColumnBatch, MapInput, Origin, Records};

use crate::lines::Lines;
use crate::table::Rows;
use crate::words::Text;
use crate::{Error, Extent, Texts};

/// Whole records of one file, perhaps not yet parsed; or, as a reader's last, why reading failed.
pub struct Chunk {
    part: Result<Part, Error>,
    source_bytes: usize,
    /// If its records have `Str` fields, those and the name of its file.
    pub(crate) texts: Option<(Texts, Arc<str>)>,
}

pub(crate) enum Part {
    /// Text that is not yet prepared, and the number of its input.
    Text(Text, u32),
    /// Rows that are not yet parsed, and the number of their input.
    Rows(Rows, u32),
    /// Lines that are not yet parsed, and the number of their input.
    Lines(Lines, u32),
    Ready(Records),
    /// Rows that the reader has parsed itself, in order to count them.
    Columns(ColumnBatch),
    /// The size of some records, and the function that makes them on any thread.
    Deferred(usize, Box<dyn FnOnce() -> Result<Records, Error> + Send>),
}

impl Part {
    pub(crate) fn source_bytes(&self) -> usize {
        match self {
            Part::Text(text, _) => text.bytes.len(),
            Part::Rows(rows, _) => rows.source_bytes(),
            Part::Lines(lines, _) => lines.bytes.len(),
            Part::Columns(batch) => batch.columns().iter().map(|column| column.bytes.len()).sum(),
            Part::Deferred(bytes, _) => *bytes,
            Part::Ready(records) if records.tail => 0,
            Part::Ready(records) => records.bytes.len().saturating_sub(records.repeated),
        }
    }

    fn decode(self) -> Result<MapInput, Error> {
        let start_of = |input| Origin { input, ..Origin::default() };
        Ok(match self {
            Part::Text(text, input) => {
                let (bytes, start) = (text.prepare()?.whole(), start_of(input));
                Records { bytes, start, ..Records::default() }.into()
            }
            Part::Rows(rows, input) => rows.parse(start_of(input))?,
            Part::Lines(lines, input) => MapInput::Columns(lines.parse(start_of(input))?),
            Part::Ready(records) => records.into(),
            Part::Columns(batch) => MapInput::Columns(batch),
            Part::Deferred(_, make) => make()?.into(),
        })
    }
}

impl From<MapInput> for Part {
    fn from(decoded: MapInput) -> Part {
        match decoded {
            MapInput::Packed(records) => Part::Ready(records),
            MapInput::Columns(batch) => Part::Columns(batch),
        }
    }
}

impl Chunk {
    pub(crate) fn new(part: Part, source_bytes: usize) -> Chunk {
        Chunk { part: Ok(part), source_bytes, texts: None }
    }

    /// A chunk whose records, of this many bytes, are made by the thread that asks for them.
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

    /// The arrangement that [`Chunk::decode`] gives.
    pub fn arrangement(&self) -> Arrangement {
        match &self.part {
            Ok(Part::Rows(rows, _)) => rows.arrangement(),
            Ok(Part::Columns(_) | Part::Lines(..)) => Arrangement::Columns,
            _ => Arrangement::Packed,
        }
    }

    /// Groups chunks into series that are best decoded by one thread, such as those of a row group of
    /// Parquet. Most series have one chunk.
    pub fn series(mut chunks: impl Iterator<Item = Chunk>) -> impl Iterator<Item = Vec<Chunk>> {
        let is_continued =
            |chunk: &Chunk| matches!(&chunk.part, Ok(Part::Rows(rows, _)) if rows.is_continued());
        std::iter::from_fn(move || {
            let mut series = vec![chunks.next()?];
            while series.last().is_some_and(is_continued)
                && let Some(next) = chunks.next()
            {
                series.push(next);
            }
            Some(series)
        })
    }

    /// Its records, as [`crate::Format`] describes them. This is most of the work of reading.
    ///
    /// A table's come in columns, unless its file already holds the job's packed rows.
    pub fn decode(self) -> Result<MapInput, Error> {
        let mut decoded = self.part?.decode()?;
        if let (MapInput::Columns(batch), Some((texts, file))) = (&mut decoded, self.texts) {
            texts.complete(batch, &file)?;
        }
        Ok(decoded)
    }

    /// Where its packed records lie in a file, with the origin of the first, if they have not been
    /// read and need no parsing. A consumer can then read them into a buffer of its own.
    pub fn extent(&self) -> Option<(Extent, Origin)> {
        let Ok(Part::Rows(rows, input)) = &self.part else { return None };
        Some((rows.extent()?.clone(), Origin { input: *input, ..Origin::default() }))
    }

    /// The same records as a stream, for a consumer that takes a table's rows packed.
    pub fn records(self) -> Result<Records, Error> {
        self.decode().map(MapInput::into_records)
    }
}

impl From<Records> for Chunk {
    fn from(records: Records) -> Chunk {
        let part = Part::Ready(records);
        Chunk { source_bytes: part.source_bytes(), part: Ok(part), texts: None }
    }
}

impl From<Error> for Chunk {
    fn from(error: Error) -> Chunk {
        Chunk { part: Err(error), source_bytes: 0, texts: None }
    }
}
