//! Creates the numeric jobs' temporary files, and names them in errors.

use std::fs::File;
use std::io::{self, BufWriter, Seek};

use anyhow::{Context, Result};
use gatefold_input::Error;

/// The kernel takes a file in large pieces faster than in pages.
const BUFFER_BYTES: usize = 256 << 10;

/// What errors call any of these files.
pub(crate) const TEMPORARY_FILE: &str = "a temporary file (`TMPDIR` sets their folder)";

pub(crate) fn temporary_file_error(cause: io::Error) -> Error {
    Error::Io { file: TEMPORARY_FILE.to_owned(), cause }
}

/// Creates a temporary file for writing.
pub(crate) fn temporary_writer() -> Result<BufWriter<File>> {
    Ok(BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile().context(TEMPORARY_FILE)?))
}

/// Flushes a temporary file, and rewinds it for reading.
pub(crate) fn into_reader(writer: BufWriter<File>) -> Result<File> {
    let mut file = writer.into_inner().context(TEMPORARY_FILE)?;
    file.rewind().context(TEMPORARY_FILE)?;
    Ok(file)
}
