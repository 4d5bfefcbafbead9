//! Decodes some columns of a row group, for whichever threads ask.
//!
//! A column's pages can only be decoded in order, but its neighbours' meanwhile. So each few columns
//! have a decoder with a lock, and the threads that hold successive pieces follow one another from
//! decoder to decoder.

use std::collections::HashMap;
use std::io::BufReader;
use std::iter;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::arrow::FieldLevels;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::claims::{check_pages, refuse};
use crate::table::arrow::Leaf;
use crate::table::seekable::Seekable;

#[derive(Clone)]
pub(super) struct RowGroup {
    pub(super) file: Seekable,
    pub(super) metadata: Arc<ParquetMetaData>,
    pub(super) number: usize,
    pub(super) rows: usize,
    /// How many rows each piece has, but for the last.
    pub(super) piece_rows: usize,
}

pub(super) struct Decoder {
    group: RowGroup,
    levels: Arc<FieldLevels>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reader: Option<ParquetRecordBatchReader>,
    /// How many pieces have been decoded, and those of them that no thread has taken yet.
    decoded: usize,
    waiting: HashMap<usize, Vec<Leaf>>,
    /// What is wrong with the next piece.
    failure: Option<String>,
}

impl Decoder {
    pub(super) fn new(group: RowGroup, levels: Arc<FieldLevels>) -> Decoder {
        Decoder { group, levels, state: Mutex::default() }
    }

    /// The piece with this number. Any earlier ones are decoded first, and kept for their threads.
    pub(super) fn take(&self, piece: usize) -> Result<Vec<Leaf>, String> {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        while state.decoded <= piece && state.failure.is_none() {
            state.failure = self.group.file.decode(|| self.decode_next(state)).err();
        }
        state.waiting.remove(&piece).ok_or_else(|| state.failure.clone().unwrap_or_default())
    }

    fn decode_next(&self, state: &mut State) -> Result<()> {
        let RowGroup { rows, piece_rows, .. } = self.group;
        let mut reader = match state.reader.take() {
            Some(reader) => reader,
            None => ParquetRecordBatchReader::try_new_with_row_groups(
                &self.levels,
                &self.group,
                piece_rows,
                None,
            )?,
        };
        let left = rows - state.decoded * piece_rows;
        let batch = reader.next().transpose()?;
        let Some(batch) = batch.filter(|batch| batch.num_rows() >= left.min(piece_rows)) else {
            return refuse("a column has fewer values than there are rows".to_owned());
        };
        if left > piece_rows {
            state.reader = Some(reader);
        } else if batch.num_rows() > left || reader.next().is_some() {
            return refuse("a column has more values than there are rows".to_owned());
        }
        state.waiting.insert(state.decoded, Leaf::all(batch.columns()));
        state.decoded += 1;
        Ok(())
    }
}

impl RowGroups for RowGroup {
    fn num_rows(&self) -> usize {
        self.rows
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.metadata.row_group(self.number).column(leaf);
        check_pages(&self.file, chunk)?;
        let pages = SerializedPageReader::new(Arc::new(self.file.clone()), chunk, self.rows, None)?;
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.metadata.row_group(self.number)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

impl Length for Seekable {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Seekable {
    type T = BufReader<Seekable>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        Ok(self.bytes(start, length)?.into())
    }
}
