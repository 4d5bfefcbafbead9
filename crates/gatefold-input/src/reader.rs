//! Goes through the inputs in order, and cuts them into chunks.

use std::path::PathBuf;
use std::sync::Arc;
use std::vec;

use crate::files::{self, Input};
use crate::rows::{Rows, Table};
use crate::source::Source;
use crate::words::Text;
use crate::{Error, Format, Options, Progress, Words};

/// The chunks of a list of inputs. No chunk spans two files.
pub struct Reader {
    waiting: vec::IntoIter<Input>,
    open: Option<Open>,
    format: Format,
    options: Options,
    progress: Progress,
}

enum Open {
    Text(Source, Arc<Words>),
    Table(Table),
}

impl Reader {
    /// Lists the inputs: files, folders, and `-` for standard input. Each is opened in its turn.
    pub fn new(paths: &[PathBuf], format: Format, options: Options) -> Result<Reader, Error> {
        if let Some(0 | b'"' | b'\n' | b'\r' | 0x80..) = options.delimiter {
            let rule = "the delimiter must be an ASCII character other than a quote or a line end";
            return Err(Error::Option(rule.to_owned()));
        }
        let inputs = files::list(paths)?;
        let total = inputs.iter().map(|input| input.size).sum();
        let progress = Progress { total, ..Progress::default() };
        Ok(Reader { waiting: inputs.into_iter(), open: None, format, options, progress })
    }

    /// A view of how much has been read.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    fn open(&self, input: &Input) -> Result<Option<Open>, Error> {
        let source = Source::open(input, self.options.encoding, &self.progress)?;
        Ok(match &self.format {
            Format::Words(words) => Some(Open::Text(source, Arc::new(words.clone()))),
            Format::Rows { columns, leaves } => {
                Table::open(source, columns, leaves, &self.options)?.map(Open::Table)
            }
        })
    }

    fn cut(&mut self) -> Result<Option<Part>, Error> {
        let step = self.options.chunk_bytes;
        loop {
            let part = match &mut self.open {
                Some(Open::Text(source, words)) => Text::cut(source, words, step)?.map(Part::Text),
                Some(Open::Table(table)) => table.cut(step)?.map(Part::Rows),
                None => None,
            };
            if part.is_some() {
                return Ok(part);
            }
            let Some(input) = self.waiting.next() else { return Ok(None) };
            self.open = self.open(&input)?;
        }
    }
}

impl Iterator for Reader {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        let part = self.cut().transpose()?;
        if part.is_err() {
            (self.open, self.waiting) = Default::default();
        }
        Some(Chunk(part))
    }
}

/// Whole records of one file, not yet parsed; or, as a reader's last chunk, why reading failed.
pub struct Chunk(Result<Part, Error>);

enum Part {
    Text(Text),
    Rows(Rows),
}

impl Chunk {
    /// The size of its text, as UTF-8.
    pub fn source_bytes(&self) -> usize {
        match &self.0 {
            Ok(Part::Text(text)) => text.bytes.len(),
            Ok(Part::Rows(rows)) => rows.bytes.len(),
            Err(_) => 0,
        }
    }

    /// Its records, as [`Format`] describes them. This is most of the work of reading.
    pub fn records(self) -> Result<Vec<u8>, Error> {
        match self.0? {
            Part::Text(text) => text.prepare(),
            Part::Rows(rows) => rows.parse(),
        }
    }
}
