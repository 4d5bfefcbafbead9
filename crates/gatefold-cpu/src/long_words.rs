//! Keeps the words that are too long for a key, each under a handle.

use std::mem;
use std::sync::{PoisonError, RwLock};

use indexmap::IndexSet;

/// The long words of a run. All of its threads share them, so that their keys agree.
#[derive(Default)]
pub(crate) struct LongWords(RwLock<IndexSet<Box<[u8]>>>);

impl LongWords {
    /// The word's handle, counted from 1, unless there are none left.
    pub(crate) fn handle(&self, word: &[u8]) -> Option<u32> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get_index_of(word);
        let index = known.unwrap_or_else(|| {
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert_full(word.into()).0
        });
        u32::try_from(index + 1).ok()
    }

    /// Removes the words, in the order of their handles.
    pub(crate) fn take(&self) -> Vec<Box<[u8]>> {
        let mut words = self.0.write().unwrap_or_else(PoisonError::into_inner);
        mem::take(&mut *words).into_iter().collect()
    }
}
