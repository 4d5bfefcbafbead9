//! A table's rows as a job's records, in a temporary file that every pass reads again.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result};
use gatefold_input::{Chunk, Decimal, Error};
use gatefold_ir::{Origin, Records};

use super::dataset::Dataset;
use crate::{Feed, Input, State};

/// What errors call any of these files.
pub(super) const TEMPORARY: &str = "a temporary file (`TMPDIR` sets their folder)";

pub(super) fn temporary(cause: io::Error) -> Error {
    Error::Io { file: TEMPORARY.to_owned(), cause }
}

/// A temporary file to write in.
pub(super) fn draft() -> Result<BufWriter<File>> {
    Ok(BufWriter::new(tempfile::tempfile().context(TEMPORARY)?))
}

/// Such a file, ready to be read from its start.
pub(super) fn written(draft: BufWriter<File>) -> Result<File> {
    let mut file = draft.into_inner().context(TEMPORARY)?;
    file.rewind().context(TEMPORARY)?;
    Ok(file)
}

pub(super) struct Spool {
    file: File,
    rows: u64,
    row_bytes: usize,
    chunk_rows: u64,
}

impl Spool {
    /// Stores the low `leaf_bytes` of what `scale` makes of each number, given its column.
    pub(super) fn new(
        data: &Dataset,
        leaf_bytes: usize,
        chunk_bytes: usize,
        mut scale: impl FnMut(usize, Decimal) -> i64,
    ) -> Result<Spool> {
        let mut writer = draft()?;
        data.scan(|row| {
            row.iter().enumerate().try_for_each(|(column, &number)| {
                let leaf = scale(column, number).to_le_bytes();
                writer.write_all(&leaf[..leaf_bytes]).context(TEMPORARY)
            })
        })?;
        let (file, row_bytes) = (written(writer)?, leaf_bytes * data.names.len());
        let chunk_rows = (chunk_bytes / row_bytes).max(1) as u64;
        Ok(Spool { file, rows: data.rows, row_bytes, chunk_rows })
    }
}

impl Input for Spool {
    fn read(&mut self, _: &mut State, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<()> {
        let mut file = &self.file;
        file.rewind().context(TEMPORARY)?;
        let mut chunks = (0..self.rows).step_by(self.chunk_rows as usize).map(|row| {
            let mut bytes = vec![0; self.chunk_rows.min(self.rows - row) as usize * self.row_bytes];
            let start = Origin { row, ..Origin::default() };
            match file.read_exact(&mut bytes) {
                Ok(()) => Chunk::from(Records { bytes, start, ..Records::default() }),
                Err(cause) => Chunk::from(temporary(cause)),
            }
        });
        take(Feed { chunks: &mut chunks, progress: None })
    }
}
