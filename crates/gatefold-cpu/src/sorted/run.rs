//! Batches in a row: in memory while there is room, and otherwise on disk.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::store::{Store, Stored};
use super::{Batch, Words};

/// A batch on disk leaves part of its last page unused.
const PAGES_PER_BATCH: usize = 4;

/// The memory that a run's keys may take. Clones share it.
#[derive(Clone, Debug)]
pub struct Memory {
    bytes: usize,
    /// By batches, now.
    held: Arc<AtomicUsize>,
    /// Takes the batches that it has no room for.
    store: Arc<Store>,
}

impl Memory {
    /// The size that a user gets without asking. A board has 512 MB for everything.
    pub const DEFAULT_BYTES: usize = if usize::BITS > 32 { 1 << 30 } else { 128 << 20 };

    /// So many bytes.
    pub fn new(bytes: usize) -> Memory {
        Memory {
            bytes,
            held: Arc::default(),
            store: Store::new(batch_bytes(bytes) / PAGES_PER_BATCH),
        }
    }

    /// Its size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// What all threads' tables may take together, with the room to sort them.
    pub(crate) fn for_tables(&self) -> usize {
        self.bytes / 4
    }

    pub(super) fn batch_bytes(&self) -> usize {
        batch_bytes(self.bytes)
    }

    /// Batches get three eighths: while they are merged, the allocator may keep as much again.
    fn lease(&self, bytes: usize) -> Option<Lease> {
        let before = self.held.fetch_add(bytes, Ordering::Relaxed);
        let lease = Lease { bytes, held: self.held.clone() };
        (before + bytes <= self.bytes / 8 * 3).then_some(lease)
    }
}

/// Merging holds a batch of each run, and its work for each batch grows with their number.
fn batch_bytes(memory_bytes: usize) -> usize {
    (memory_bytes >> 12).clamp(4 << 10, 256 << 10)
}

impl Default for Memory {
    fn default() -> Memory {
        Memory::new(Memory::DEFAULT_BYTES)
    }
}

#[derive(Debug)]
struct Lease {
    bytes: usize,
    held: Arc<AtomicUsize>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

#[derive(Debug)]
enum Kept {
    Held {
        batch: Arc<Batch>,
        _lease: Lease,
    },
    /// Its entries, then its words' text and ends; and the sizes of the first two.
    Spilled(Stored, [usize; 2]),
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) entry_bytes: usize,
    pub(super) entries: u64,
    batches: Vec<Kept>,
}

impl Run {
    pub(super) fn new(entry_bytes: usize) -> Run {
        Run { entry_bytes, entries: 0, batches: Vec::new() }
    }

    pub(super) fn push(&mut self, mut batch: Batch, memory: &Memory) -> io::Result<()> {
        if batch.entries.is_empty() {
            return Ok(());
        }
        self.entries += batch.len() as u64;
        let kept = match memory.lease(batch.bytes()) {
            Some(_lease) => {
                batch.shrink();
                Kept::Held { batch: Arc::new(batch), _lease }
            }
            None => Kept::spill(batch, &memory.store).map_err(explain)?,
        };
        self.batches.push(kept);
        Ok(())
    }

    /// The run's batches, of which none is empty.
    pub(super) fn batches(&self) -> impl Iterator<Item = io::Result<Arc<Batch>>> {
        self.batches.iter().map(|kept| kept.read(self.entry_bytes))
    }

    /// As [`Run::batches`], giving up their room one by one.
    pub(super) fn into_batches(self) -> impl Iterator<Item = io::Result<Arc<Batch>>> {
        self.batches.into_iter().map(move |kept| kept.read(self.entry_bytes))
    }
}

impl Kept {
    fn spill(
        Batch { entries: mut bytes, words, .. }: Batch,
        store: &Arc<Store>,
    ) -> io::Result<Kept> {
        let sizes = [bytes.len(), words.text.len()];
        if !words.ends.is_empty() {
            bytes.extend(words.text);
            bytes = postcard::to_extend(&words.ends, bytes).map_err(io::Error::other)?;
        }
        Ok(Kept::Spilled(store.write(&bytes)?, sizes))
    }

    fn read(&self, entry_bytes: usize) -> io::Result<Arc<Batch>> {
        match *self {
            Kept::Held { ref batch, .. } => Ok(batch.clone()),
            Kept::Spilled(ref stored, [own_bytes, text_bytes]) => {
                let mut entries = stored.read().map_err(explain)?;
                let mut text = entries.split_off(own_bytes);
                let ends = match &text.split_off(text_bytes)[..] {
                    [] => Vec::new(),
                    ends => postcard::from_bytes(ends).map_err(io::Error::other)?,
                };
                Ok(Arc::new(Batch { entries, entry_bytes, words: Words { text, ends } }))
            }
        }
    }
}

fn explain(cause: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!(
        "the keys that `--memory` does not hold cannot be kept in {}: {cause}; \
         raise `--memory`, or set TMPDIR to a folder with room",
        folder.display()
    ))
}
