//! Holds one thread's pairs, and hands them on when they are too many.

use std::cell::RefCell;

use crate::Program;
use crate::long_words::LongWords;
use crate::native::FusedTable;
use crate::sorted::{Batch, Sorter};
use crate::table::Table;

/// So many keys show whether a table pays. Pairs that go straight to sorting go so many at a time.
const TRIAL_KEYS: usize = 1 << 19;
/// Pairs that the outlet only sets aside go to it so many bytes at a time, while they are in cache.
const CACHED_BYTES: usize = 64 << 10;
/// After so many times the pairs of a trial have been set aside, the table gets another trial.
const TRIAL_INTERVAL: usize = 64;
/// Fewer pairs than this wait for those of the next chunk.
const MIN_CHUNK_KEYS: usize = 1 << 11;
/// The table numbers its entries in 32 bits.
const MAX_KEYS: usize = 1 << 30;

/// Takes pairs that have no room, and returns how many keys they have, unless it only sets them aside.
pub(crate) type Outlet<'a> = Box<dyn FnMut(&mut Batch) -> Option<usize> + Send + 'a>;

/// Whether pairs are folded before they reach the outlet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Combining {
    Always,
    Never,
    /// The outlet folds them too, and does it faster if few keys come again.
    WhereItPays,
    /// The same, but the outlet is also faster than a table that has outgrown the processor's cache.
    WhileCached,
}

pub(crate) struct SpillBuffer<'a> {
    table: Table<'a>,
    outlet: Outlet<'a>,
    combining: Combining,
    has_local_keys: bool,
    /// Whether pairs are now folded into the table, or only kept there.
    folds: bool,
    /// The pairs taken since the table was empty.
    pairs: usize,
    /// The pairs that the outlet has set aside since the last trial.
    set_aside: usize,
    most_keys: usize,
    /// At so many keys it decides whether to go on.
    next_look: usize,
    entry_bytes: usize,
}

impl<'a> SpillBuffer<'a> {
    pub(crate) fn new(
        program: &'a Program,
        bytes: usize,
        combining: Combining,
        outlet: Outlet<'a>,
    ) -> Self {
        let entry_bytes = program.shape.pair.bytes;
        let key_bytes = entry_bytes + Table::BYTES_PER_KEY + Sorter::BYTES_PER_ENTRY;
        let most_keys = (bytes / key_bytes).clamp(1, MAX_KEYS);
        let (table, has_local_keys) = (Table::new(program), program.job.local_keys);
        let folds = match combining {
            Combining::WhereItPays | Combining::WhileCached => !has_local_keys,
            Combining::Always => true,
            Combining::Never => false,
        };
        let next_look = most_keys.min(TRIAL_KEYS);
        SpillBuffer {
            table,
            outlet,
            combining,
            has_local_keys,
            folds,
            pairs: 0,
            set_aside: 0,
            most_keys,
            next_look,
            entry_bytes,
        }
    }

    /// Takes pairs whose keys may name these long words.
    pub(crate) fn take(&mut self, pairs: &[u8], words: &RefCell<LongWords>) {
        match self.folds {
            true => self.table.fold(pairs),
            false => self.table.append(pairs),
        }
        self.pairs = self.pairs.saturating_add(pairs.len() / self.entry_bytes);
        let keys = self.table.len();
        if keys < self.next_look {
            return;
        }
        if self.folds && keys < self.most_keys && self.pays(keys) {
            self.next_look = self.most_keys.min(2 * keys);
        } else {
            self.flush(&words.borrow());
        }
    }

    /// Whether the outlet accepts pairs that were folded.
    pub(crate) fn may_fold(&self) -> bool {
        self.combining != Combining::Never
    }

    /// Notes the end of a chunk. If keys follow the position in the input, a chunk's are mostly in order
    /// already, and no other chunk has them. They are then cheapest to hand on while they are in cache.
    pub(crate) fn end_chunk(&mut self, words: &LongWords) {
        if self.has_local_keys && !self.folds && self.table.len() >= MIN_CHUNK_KEYS {
            self.flush(words);
        }
    }

    pub(crate) fn lend(&mut self) -> FusedTable<'_> {
        if self.folds { self.table.lend() } else { FusedTable::Nothing }
    }

    /// Notes how many pairs were reduced into the table while it was lent.
    pub(crate) fn count_folded(&mut self, pairs: usize) {
        self.pairs = self.pairs.saturating_add(pairs);
    }

    /// Takes its last pairs, of which few have the same key.
    pub(crate) fn take_distinct(&mut self, pairs: &[u8], words: &RefCell<LongWords>) {
        self.folds &= self.combining == Combining::Always;
        self.take(pairs, words);
    }

    /// Hands on all that it holds.
    pub(crate) fn flush(&mut self, words: &LongWords) {
        let mut batch = self.take_all(words);
        let (held, trial_keys) = (batch.entries().len(), self.most_keys.min(TRIAL_KEYS));
        let keys = (self.outlet)(&mut batch);
        self.table.reuse(batch.entries);
        self.set_aside = if self.folds { 0 } else { self.set_aside.saturating_add(held) };
        self.folds = match keys {
            Some(keys) => self.pays(keys),
            // A few very common keys are worth a table, however many others there are.
            None if self.folds => self.pays(held) || self.pairs - held > held / 2,
            None => self.set_aside / TRIAL_INTERVAL >= trial_keys,
        };
        let is_set_aside = keys.is_none() && !self.folds;
        let cached_keys = CACHED_BYTES / self.entry_bytes;
        self.next_look = if is_set_aside { trial_keys.min(cached_keys) } else { trial_keys };
        self.pairs = 0;
    }

    pub(crate) fn take_all(&mut self, words: &LongWords) -> Batch {
        Batch {
            entries: self.table.take_entries(),
            entry_bytes: self.entry_bytes,
            words: words.list(),
        }
    }

    /// Among n keys, k draws repeat about k * k / 2n times. So this guesses whether all would fit.
    fn pays(&self, keys: usize) -> bool {
        let [repeats, keys, most] =
            [self.pairs.saturating_sub(keys), keys, self.most_keys].map(|n| n as u128);
        match self.combining {
            Combining::WhereItPays => 2 * repeats * most >= keys * keys,
            Combining::WhileCached => 2 * repeats * most.min(TRIAL_KEYS as u128) >= keys * keys,
            Combining::Always => true,
            Combining::Never => false,
        }
    }
}
