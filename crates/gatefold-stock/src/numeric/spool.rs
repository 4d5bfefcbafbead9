//! A table's rows as a job's records, in a temporary file that every pass reads again.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use gatefold_input::{Batch, Chunk, read_at};
use gatefold_ir::{Origin, Records};

use super::dataset::Dataset;
use super::scratch::{into_reader, temporary_file_error, temporary_writer};
use crate::engine::{Feed, Input};
use crate::state::State;

pub(crate) struct Spool {
    file: Arc<File>,
    rows: u64,
    row_bytes: usize,
    chunk_rows: u64,
}

impl Spool {
    /// Spools the records that `scale` makes of each batch, which are `row_bytes` long. `scale`
    /// runs on any thread. `inspect` then gets each batch's records in order, with the second value
    /// that `scale` returned.
    pub(crate) fn new<T>(
        data: &Dataset,
        row_bytes: usize,
        chunk_bytes: usize,
        scale: impl Fn(&Batch) -> (Vec<u8>, T) + Sync,
        mut inspect: impl FnMut(&[u8], T) + Send,
    ) -> Result<Spool> {
        let (mut writer, mut rows) = (temporary_writer()?, 0);
        data.batches.pass(scale, |(leaves, other)| {
            inspect(&leaves, other);
            rows += (leaves.len() / row_bytes) as u64;
            writer.write_all(&leaves).map_err(temporary_file_error)
        })?;
        let file = Arc::new(into_reader(writer)?);
        let chunk_rows = (chunk_bytes / row_bytes).max(1) as u64;
        Ok(Spool { file, rows, row_bytes, chunk_rows })
    }
}

impl Input for Spool {
    fn read(&mut self, _: &mut State, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<()> {
        let Spool { rows, row_bytes, chunk_rows, .. } = *self;
        let mut chunks = (0..rows).step_by(chunk_rows as usize).map(|row| {
            let (file, size) = (self.file.clone(), chunk_rows.min(rows - row) as usize * row_bytes);
            Chunk::deferred(size, move || {
                let bytes =
                    read_at(&file, row * row_bytes as u64, size).map_err(temporary_file_error)?;
                let start = Origin { row, ..Origin::default() };
                Ok(Records { bytes, start, ..Records::default() })
            })
        });
        take(Feed { chunks: &mut chunks, progress: None, is_repeatable: true })
    }
}
