//! Some entries, with the long words that they name.

use gatefold_ir::word;

/// Long words in the order of their handles, side by side so that sorting finds them in cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    pub(super) text: Vec<u8>,
    pub(super) ends: Vec<usize>,
}

impl Words {
    /// Adds a word, and returns its handle.
    pub(crate) fn push(&mut self, word: &[u8]) -> u32 {
        self.text.extend_from_slice(word);
        self.ends.push(self.text.len());
        self.ends.len() as u32
    }

    #[inline]
    fn get(&self, handle: u32) -> Option<&[u8]> {
        let (&end, earlier) = self.ends.get(..handle as usize)?.split_last()?;
        Some(&self.text[earlier.last().copied().unwrap_or(0)..end])
    }
}

/// Entries of one size. Each is a key and then its value, both in native layout.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) entries: Vec<u8>,
    pub(crate) entry_bytes: usize,
    /// Their handles mean nothing in another batch.
    pub(crate) words: Words,
}

impl Batch {
    pub(crate) fn new(entry_bytes: usize) -> Batch {
        Batch { entries: Vec::new(), entry_bytes, words: Words::default() }
    }

    /// The entries, in order.
    #[inline]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.entries.chunks_exact(self.entry_bytes)
    }

    /// The text of the word or the `Str` whose key is these bytes.
    #[inline]
    pub fn word<'a>(&'a self, leaf: &'a [u8]) -> &'a [u8] {
        match self.long_word(leaf) {
            Some(word) => word,
            None => leaf.split(|&byte| byte == 0).next().unwrap_or_default(),
        }
    }

    #[inline]
    pub(super) fn long_word(&self, leaf: &[u8]) -> Option<&[u8]> {
        self.words.get(word::handle(leaf)?)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len() / self.entry_bytes
    }

    #[inline]
    pub(super) fn entry(&self, index: usize) -> &[u8] {
        &self.entries[index * self.entry_bytes..][..self.entry_bytes]
    }

    /// The memory that its contents take.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.entries.len() + self.words.text.len() + size_of_val(&self.words.ends[..])
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.words.text.clear();
        self.words.ends.clear();
    }

    /// A batch of only one of its entries, which has words at these offsets.
    pub(super) fn only(&self, index: usize, word_offsets: &[usize]) -> Batch {
        let mut only = Batch::new(self.entry_bytes);
        only.adopt(self.entry(index), self, word_offsets);
        only
    }

    /// Adds entries of another batch. They have words at these offsets, which get handles here.
    pub(super) fn adopt(&mut self, entries: &[u8], from: &Batch, word_offsets: &[usize]) {
        let start = self.entries.len();
        self.entries.extend_from_slice(entries);
        if from.words.ends.is_empty() {
            return;
        }
        for entry in self.entries[start..].chunks_exact_mut(self.entry_bytes) {
            let first = self.words.ends.len() as u32 + 1;
            for &offset in word_offsets {
                let Some(word) = from.long_word(&entry[offset..]) else { continue };
                // `finish` compares the words of an entry by their handles.
                let mut own = first..=self.words.ends.len() as u32;
                let handle = own.find(|&handle| self.words.get(handle) == Some(word));
                let handle = handle.unwrap_or_else(|| self.words.push(word));
                word::set_handle(&mut entry[offset..], handle);
            }
        }
    }
}
