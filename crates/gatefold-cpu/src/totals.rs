//! What is left when all pairs are folded.

use gatefold_ir::word;

/// Each key with its accumulator, in no particular order.
#[derive(Debug)]
pub struct Totals {
    pub(crate) entries: Vec<u8>,
    pub(crate) key_bytes: usize,
    pub(crate) entry_bytes: usize,
    /// In the order of their handles.
    pub(crate) long_words: Vec<Box<[u8]>>,
}

impl Totals {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.entries.len() / self.entry_bytes
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// A key, in the native layout of the job's key.
    pub fn key(&self, index: usize) -> &[u8] {
        &self.entry(index)[..self.key_bytes]
    }

    /// That key's accumulator, in the native layout of the job's accumulator.
    pub fn accumulator(&self, index: usize) -> &[u8] {
        &self.entry(index)[self.key_bytes..]
    }

    /// The text of the word whose leaf in a key is these 16 bytes.
    pub fn word<'a>(&'a self, key_leaf: &'a [u8]) -> &'a [u8] {
        let long = |handle: u32| self.long_words.get(handle.checked_sub(1)? as usize);
        match word::handle(key_leaf).and_then(long) {
            Some(word) => word,
            None => key_leaf.split(|&byte| byte == 0).next().unwrap_or_default(),
        }
    }

    fn entry(&self, index: usize) -> &[u8] {
        &self.entries[index * self.entry_bytes..][..self.entry_bytes]
    }
}
