//! A hash table of pairs: open addressing over dense entries.
//!
//! It takes pairs a block at a time. First it finds each pair's entry, and then the program reduces
//! them all in one call.

use std::hash::{BuildHasher, RandomState};

use memchr::memchr;

use crate::Program;
use crate::native::FusedTable;
use crate::shared::{UNSEEDED, home};

/// A slot without an entry, and the target of a pair that needs no reducing.
const NONE: u32 = u32::MAX;

/// How many pairs are looked up before they are reduced, while their entries are still in cache.
const BLOCK_PAIRS: usize = 512;

const FIRST_SLOTS: usize = 1 << 10;

/// Up to this many slots, a mispredicted collision costs more than the memory that avoids it.
const SPARSE_SLOTS: usize = 1 << 17;

/// Beyond this many slots nearly every look-up misses the cache, and those of a block overlap better.
const CACHED_SLOTS: usize = 1 << 19;

/// Eight bytes of a pair.
type Word = [u8; 8];

pub(crate) struct Table<'a> {
    program: &'a Program,
    /// One pair for each key, in order of arrival.
    entries: Vec<u8>,
    len: usize,
    /// Indices of entries. The length is a power of two.
    slots: Vec<u32>,
    /// How many slots it takes once keys collide. Until then fewer do, and stay in a nearer cache.
    full_slots: usize,
    /// For each pair of a block, its entry's index.
    targets: Vec<u32>,
    /// For each pair of a block, 1 if its first slot had its key.
    found: Vec<u8>,
    /// [`UNSEEDED`] for as long as no two keys collide, and otherwise `random_seeds`.
    seeds: [u64; 2],
    /// No input can be made to collide under these.
    random_seeds: [u64; 2],
}

impl<'a> Table<'a> {
    /// The most memory that the slots take for each key.
    pub(crate) const BYTES_PER_KEY: usize = 4 * size_of::<u32>();

    pub(crate) fn new(program: &'a Program) -> Self {
        let random = RandomState::new();
        Table {
            program,
            entries: Vec::new(),
            len: 0,
            slots: Vec::new(),
            full_slots: 0,
            targets: vec![NONE; BLOCK_PAIRS],
            found: vec![0; BLOCK_PAIRS],
            seeds: UNSEEDED,
            random_seeds: [0, 1].map(|which| random.hash_one(which) | 1),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The table as generated code takes it, to reduce the pairs whose first slot has their key.
    pub(crate) fn lend(&mut self) -> FusedTable<'_> {
        match self.slots.len() {
            FIRST_SLOTS..=CACHED_SLOTS => {
                FusedTable::Hashed(&mut self.entries, &self.slots, self.seeds)
            }
            _ => FusedTable::Nothing,
        }
    }

    /// Empties the table.
    pub(crate) fn take_entries(&mut self) -> Vec<u8> {
        (self.len, self.slots, self.full_slots) = (0, Vec::new(), 0);
        std::mem::take(&mut self.entries)
    }

    /// Gives an empty table memory that is already mapped.
    pub(crate) fn reuse(&mut self, mut entries: Vec<u8>) {
        entries.clear();
        self.entries = entries;
    }

    /// Keeps pairs as they are. Nothing may be folded into the table until it is emptied.
    pub(crate) fn append(&mut self, pairs: &[u8]) {
        self.entries.extend_from_slice(pairs);
        self.len += pairs.len() / self.program.shape.pair.bytes;
    }

    pub(crate) fn fold(&mut self, pairs: &[u8]) {
        let shape = &self.program.shape;
        for block in pairs.chunks(BLOCK_PAIRS * shape.pair.bytes) {
            let (words, count) = (block.as_chunks().0, block.len() / shape.pair.bytes);
            self.make_room(count);
            // With a constant length, hashing and comparing a key are a few instructions.
            match shape.key.bytes / size_of::<Word>() {
                1 => self.find_all(words, 1),
                2 => self.find_all(words, 2),
                3 => self.find_all(words, 3),
                4 => self.find_all(words, 4),
                key_words => self.find_all(words, key_words),
            }
            self.program.reduce(&mut self.entries, block, &self.targets[..count]);
        }
    }

    /// Sets each pair's target. Most keys are in the first slot tried, and that case has loops of
    /// its own without a branch on what they load, so that their cache misses overlap.
    #[inline(always)]
    fn find_all(&mut self, pairs: &[Word], key_words: usize) {
        let pair_words = self.program.shape.pair.bytes / size_of::<Word>();
        let keys = pairs.chunks_exact(pair_words).map(|pair| &pair[..key_words]);
        let (slots, entries, seeds) = (&self.slots[..], self.entries.as_chunks().0, self.seeds);
        for (key, target) in keys.clone().zip(&mut self.targets) {
            *target = slots[home(key, seeds, slots.len().ilog2())];
        }
        for ((key, &target), found) in keys.zip(&self.targets).zip(&mut self.found) {
            // On 32 bits `NONE` wraps, to a start that is still past the end.
            let start = (target as usize).wrapping_mul(pair_words);
            *found = (entries.get(start..start + key_words) == Some(key)).into();
        }
        let (count, mut at) = (pairs.len() / pair_words, 0);
        while let Some(skipped) = memchr(0, &self.found[at..count]) {
            at += skipped;
            self.targets[at] = self.probe(&pairs[at * pair_words..][..pair_words], key_words);
            at += 1;
        }
    }

    /// The index of the pair's entry. A pair with a new key becomes an entry instead.
    #[inline(always)]
    fn probe(&mut self, pair: &[Word], key_words: usize) -> u32 {
        let key = &pair[..key_words];
        let mut at = home(key, self.seeds, self.slots.len().ilog2());
        while self.slots[at] != NONE {
            if self.entries.as_chunks().0[self.slots[at] as usize * pair.len()..][..key_words]
                == *key
            {
                return self.slots[at];
            } else if self.seeds == UNSEEDED {
                self.spread_out();
                at = home(key, self.seeds, self.slots.len().ilog2());
            } else {
                at = (at + 1) & (self.slots.len() - 1);
            }
        }
        self.slots[at] = u32::try_from(self.len).expect("its spill_buffer empties it far sooner");
        self.entries.extend_from_slice(pair.as_flattened());
        self.len += 1;
        NONE
    }

    /// Grows the slots, if need be, so that this many more keys leave most of them empty.
    fn make_room(&mut self, keys: usize) {
        let keys = self.len + keys;
        let needed = (keys * 8).min(SPARSE_SLOTS).max(keys * 2).max(FIRST_SLOTS);
        if needed <= self.full_slots {
            return;
        }
        self.full_slots = needed.next_power_of_two();
        // Larger tables are too full for even a range of numbers to have no collision.
        if self.program.shape.key.bytes == size_of::<Word>() && needed <= SPARSE_SLOTS {
            self.place_all((self.full_slots / 4).max(FIRST_SLOTS), UNSEEDED);
        } else {
            self.place_all(self.full_slots, self.random_seeds);
        }
    }

    /// Answers a collision of unseeded keys with more slots, or if it has them all, with the random seeds.
    fn spread_out(&mut self) {
        if self.slots.len() < self.full_slots {
            self.place_all(2 * self.slots.len(), UNSEEDED);
        } else {
            self.place_all(self.full_slots, self.random_seeds);
        }
    }

    /// Gives every entry one of so many slots under these seeds, or spreads out if that is needed.
    #[cold]
    fn place_all(&mut self, count: usize, seeds: [u64; 2]) {
        self.seeds = seeds;
        self.slots.clear();
        self.slots.resize(count, NONE);
        let shape = &self.program.shape;
        // Common keys tend to come first, so in this order they keep the slots that they hash to.
        for (entry, index) in self.entries.chunks_exact(shape.pair.bytes).zip(0..) {
            let mut at = home(entry[..shape.key.bytes].as_chunks().0, seeds, count.ilog2());
            while self.slots[at] != NONE {
                if seeds == UNSEEDED {
                    return self.spread_out();
                }
                at = (at + 1) & (count - 1);
            }
            self.slots[at] = index;
        }
    }
}
