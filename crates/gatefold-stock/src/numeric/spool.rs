//! A table's rows as a job's records, in a temporary file that every pass reads again.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use gatefold_input::{Batch, Chunk, read_at};
use gatefold_ir::{Origin, Records};

use super::dataset::Dataset;
use super::limbs;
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

    /// Spools each number as 64 bits: its units at its column's decimal place, minus the column's
    /// offset.
    pub(crate) fn of_units(
        data: &Dataset,
        places: &[i32],
        offsets: &[i64],
        chunk_bytes: usize,
    ) -> Result<Spool> {
        let scale = |batch: &Batch| {
            let mut leaves: Vec<_> =
                batch.units(places).into_iter().map(i64::to_le_bytes).collect();
            for row in leaves.chunks_mut(offsets.len()) {
                for (leaf, &offset) in row.iter_mut().zip(offsets) {
                    *leaf = i64::from_le_bytes(*leaf).wrapping_sub(offset).to_le_bytes();
                }
            }
            (leaves.into_flattened(), ())
        };
        Spool::new(data, size_of::<i64>() * places.len(), chunk_bytes, scale, |_, ()| {})
    }

    /// Spools the limbs that `split` makes, `count` to a record.
    pub(crate) fn of_limbs(
        data: &Dataset,
        count: usize,
        chunk_bytes: usize,
        split: impl Fn(&Batch) -> Vec<i64> + Sync,
    ) -> Result<Spool> {
        let scale = |batch: &Batch| (limbs::bytes(split(batch)), ());
        Spool::new(data, size_of::<i64>() * count, chunk_bytes, scale, |_, ()| {})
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
