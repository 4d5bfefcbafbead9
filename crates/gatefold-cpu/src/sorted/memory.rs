//! How `--memory` is divided.
//!
//! Half is for the pages of the store, and a quarter for the threads' tables. An eighth is for dealing
//! entries into partitions and sorting those. The rest is left for the batches that are being merged or
//! printed, and for reading the input.

use std::sync::Arc;

use super::store::Store;

/// A batch leaves part of its last page unused, so it should have many.
const PAGES_PER_BATCH: usize = 32;

/// The memory that a run's keys may take. Clones share it.
#[derive(Clone, Debug)]
pub struct Memory {
    bytes: usize,
    pub(super) store: Arc<Store>,
}

impl Memory {
    /// The size that a user gets without asking. A board has 512 MB for everything.
    pub const DEFAULT_BYTES: usize = if usize::BITS > 32 { 1 << 30 } else { 128 << 20 };

    /// So many bytes.
    pub fn new(bytes: usize) -> Memory {
        let page_bytes = (batch_bytes(bytes) / PAGES_PER_BATCH).next_power_of_two().max(1 << 10);
        Memory { bytes, store: Store::new(page_bytes, bytes / 2) }
    }

    /// Its size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// What all threads' tables may take together, with the room to sort them.
    pub(crate) fn for_tables(&self) -> usize {
        self.bytes / 4
    }

    /// What all threads may take together to fill partitions and to sort them.
    pub(super) fn for_partitioning(&self) -> usize {
        self.bytes / 8
    }

    /// How many bytes of the store the partitions may fill before they are sorted.
    pub(super) fn for_partitions(&self) -> usize {
        self.bytes / 16 * 7
    }

    pub(super) fn batch_bytes(&self) -> usize {
        batch_bytes(self.bytes)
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
