//! Decodes some columns of a row group, for whichever threads ask.
//!
//! A column's pages can only be decoded in order, but its neighbours' meanwhile. So each few columns
//! have a decoder with a lock, and the threads that hold successive pieces follow one another from
//! decoder to decoder.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use parquet::errors::Result;

use super::claims::refuse;
use super::row_group::{ColumnSet, Reader, RowGroup};
use crate::table::arrow::Leaf;

pub(super) struct Decoder {
    group: RowGroup,
    columns: Arc<ColumnSet>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reader: Option<Reader>,
    /// How many pieces have been decoded, and those of them that no thread has taken yet.
    decoded: usize,
    waiting: HashMap<usize, Vec<Leaf>>,
    /// What is wrong with the next piece.
    failure: Option<String>,
}

impl Decoder {
    pub(super) fn new(group: RowGroup, columns: Arc<ColumnSet>) -> Decoder {
        Decoder { group, columns, state: Mutex::default() }
    }

    /// The piece with this number. Any earlier ones are decoded first, and kept for their threads.
    pub(super) fn take(&self, piece: usize) -> Result<Vec<Leaf>, String> {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        while state.decoded <= piece && state.failure.is_none() {
            state.failure = self.group.table.file.decode(|| self.decode_next(state)).err();
        }
        state.waiting.remove(&piece).ok_or_else(|| state.failure.clone().unwrap_or_default())
    }

    fn decode_next(&self, state: &mut State) -> Result<()> {
        let RowGroup { rows, piece_rows, .. } = self.group;
        let mut reader = match state.reader.take() {
            Some(reader) => reader,
            None => self.group.reader(&self.columns)?,
        };
        let left = rows - state.decoded * piece_rows;
        let (count, leaves) = reader.read()?;
        if count < left.min(piece_rows) {
            return refuse("a column has fewer values than there are rows".to_owned());
        } else if left > piece_rows {
            state.reader = Some(reader);
        } else if count > left || !matches!(reader.read(), Ok((0, _))) {
            return refuse("a column has more values than there are rows".to_owned());
        }
        state.waiting.insert(state.decoded, leaves);
        state.decoded += 1;
        Ok(())
    }
}
