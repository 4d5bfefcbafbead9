//! Streams the rows of numeric tables, from CSV, TSV and `.npy` files.

mod decimal;
mod delimited;
mod npy;
mod select;

use std::io::Read;
use std::path::PathBuf;

pub use decimal::Decimal;
pub use select::Selection;

use crate::source::Source;
use crate::{Error, Options, Progress, files};

/// How much is read to tell the format.
const STEP: usize = 256 << 10;

/// What reading a numeric table found out about it.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    /// The headings of the columns read. Those of a file without a header count from `0`.
    pub names: Vec<String>,
    /// Whether the first file has a header.
    pub has_header: bool,
    /// The inputs' size after decompression.
    pub input_bytes: u64,
}

/// Takes a row.
type Sink<'a> = &'a mut dyn FnMut(&[Decimal]) -> Result<(), Error>;

impl Numbers {
    /// Gives every row to `each`. The first file decides the columns, which the others must have.
    pub fn read(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        each: Sink,
    ) -> Result<Numbers, Error> {
        options.check()?;
        let (progress, mut first) = (Progress::default(), None::<Numbers>);
        for input in files::inputs(paths)? {
            let mut source = Source::open(&input, options.encoding, &progress)?;
            source.grow(STEP, STEP)?;
            let later = first.as_ref().map(|first| Selection::like(&first.names));
            let selection = later.as_ref().unwrap_or(selection);
            let found = if source.buffer.starts_with(npy::MAGIC) {
                Some(npy::read(source, selection, each)?)
            } else {
                delimited::read(source, selection, options, each)?
            };
            first = first.or(found);
        }
        Ok(Numbers { input_bytes: progress.input_bytes(), ..first.unwrap_or_default() })
    }
}

/// A source, once it is known what it holds.
type Stream = Box<dyn Read>;
