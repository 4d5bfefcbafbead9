//! Temporary files, and what errors call them.

use std::fs::File;
use std::io::{self, BufWriter, Seek};

use anyhow::{Context, Result};
use gatefold_input::Error;

/// What errors call any of these files.
pub(crate) const TEMPORARY: &str = "a temporary file (`TMPDIR` sets their folder)";

pub(crate) fn temporary(cause: io::Error) -> Error {
    Error::Io { file: TEMPORARY.to_owned(), cause }
}

/// A temporary file to write in.
pub(crate) fn draft() -> Result<BufWriter<File>> {
    Ok(BufWriter::new(tempfile::tempfile().context(TEMPORARY)?))
}

/// Such a file, ready to be read from its start.
pub(crate) fn written(draft: BufWriter<File>) -> Result<File> {
    let mut file = draft.into_inner().context(TEMPORARY)?;
    file.rewind().context(TEMPORARY)?;
    Ok(file)
}
