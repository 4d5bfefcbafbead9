//! Batches in a row, each packed and kept in the store.

use std::io;

use super::packing::{pack, unpack};
use super::store::Stored;
use super::{Batch, Memory, Words};

/// A batch that waits in memory or on disk. Any thread can read it.
#[derive(Debug)]
pub struct StoredBatch {
    /// Its packed entries, and then its words' text and ends.
    stored: Stored,
    packed_bytes: usize,
    text_bytes: usize,
    entry_bytes: usize,
    entries: usize,
}

impl StoredBatch {
    pub(super) fn new(batch: &Batch, memory: &Memory) -> io::Result<StoredBatch> {
        let Batch { entry_bytes, ref words, .. } = *batch;
        let mut bytes = Vec::with_capacity(batch.bytes());
        pack(&batch.entries, entry_bytes, &mut bytes);
        let (packed_bytes, text_bytes) = (bytes.len(), words.text.len());
        bytes.extend_from_slice(&words.text);
        let bytes = postcard::to_extend(&words.ends, bytes).map_err(io::Error::other)?;
        let stored = memory.store.write(&bytes)?;
        Ok(StoredBatch { stored, packed_bytes, text_bytes, entry_bytes, entries: batch.len() })
    }

    /// How many entries it has.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// Unpacks it.
    pub fn read(&self) -> io::Result<Batch> {
        let (mut bytes, mut batch) = (Vec::new(), Batch::new(self.entry_bytes));
        self.stored.read(&mut bytes)?;
        let (packed, words) = bytes.split_at(self.packed_bytes);
        unpack(packed, self.entry_bytes, &mut batch.entries);
        let (text, ends) = words.split_at(self.text_bytes);
        let ends = postcard::from_bytes(ends).map_err(io::Error::other)?;
        batch.words = Words { text: text.to_vec(), ends };
        Ok(batch)
    }
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) entry_bytes: usize,
    pub(super) entries: u64,
    /// None of them is empty.
    pub(super) batches: Vec<StoredBatch>,
}

impl Run {
    pub(super) fn new(entry_bytes: usize) -> Run {
        Run { entry_bytes, entries: 0, batches: Vec::new() }
    }

    pub(super) fn append(&mut self, later: Run) {
        self.entries += later.entries;
        self.batches.extend(later.batches);
    }

    pub(super) fn push(&mut self, batch: StoredBatch) {
        self.entries += batch.entries as u64;
        self.batches.extend((batch.entries > 0).then_some(batch));
    }

    /// Reads its batches, and gives up their room one by one.
    pub(super) fn into_batches(self) -> impl Iterator<Item = io::Result<Batch>> {
        self.batches.into_iter().map(|batch| batch.read())
    }
}
