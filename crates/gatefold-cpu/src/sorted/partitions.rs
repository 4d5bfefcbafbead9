//! Deals unsorted entries into ranges of keys, each of which can later be sorted within the cache.
//!
//! All entries of a key meet in one partition. So each entry is sorted once, and the sorted partitions
//! follow each other without a merge. The ranges are guessed from the first entries. If the guess is bad,
//! one partition fills early, and they are given up.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::order::Digit;
use super::packing::{pack, unpack};
use super::radix::Word;
use super::store::Stored;
use super::{Batch, Memory, Sorter};

/// The cache can write to about so many places at once.
const MAX_PARTITIONS: usize = 1 << 10;
/// Fewer would not repay the dealing.
const MIN_PARTITIONS: usize = 1 << 4;
/// A thread packs so many entries of a partition at a time.
const BLOCK_ENTRIES: usize = 256;
/// Fewer entries than this are sorted within the cache as they are.
const MIN_ENTRIES: usize = 1 << 16;
/// How many keys the ranges are guessed from.
const SAMPLE: usize = 256;
/// So many of the sample's least and greatest keys may lie far from the rest.
const OUTLIERS: usize = 4;
/// If one partition has more than one in so many entries, threads cannot share the sorting.
const MAX_SHARE: usize = 8;

/// How many partitions there is memory for, and how large each may grow.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    partitions: usize,
    entries: usize,
}

impl Limits {
    pub(super) fn new(memory: &Memory, threads: usize, entry_bytes: usize) -> Limits {
        let share = memory.for_partitioning() / threads.max(1);
        let partitions = (share / 4 / (BLOCK_ENTRIES * entry_bytes)).min(MAX_PARTITIONS);
        // A partition is held both unsorted and sorted.
        let entries = share / 4 * 3 / (2 * entry_bytes + Sorter::BYTES_PER_ENTRY);
        Limits { partitions, entries: entries.min(1 << 24) }
    }

    /// Whether a tableful of so many entries is a reason to start partitions.
    pub(super) fn suit(&self, entries: usize) -> bool {
        self.partitions >= MIN_PARTITIONS && entries >= self.entries.min(MIN_ENTRIES)
    }
}

/// The partitions that all threads fill.
pub(super) struct Partitions {
    ranges: Ranges,
    all: Vec<Mutex<Partition>>,
    max_entries: usize,
    memory: Memory,
    stored_bytes: AtomicUsize,
    is_full: AtomicBool,
    is_lopsided: AtomicBool,
}

/// Packed blocks of entries, one after another.
#[derive(Default)]
pub(super) struct Partition {
    pages: Vec<Stored>,
    /// The bytes that do not yet fill a page.
    tail: Vec<u8>,
    entries: usize,
}

/// Cuts the values of the keys' first digit into equal ranges. The two at the ends take all that lie beyond.
#[derive(Clone, Copy)]
struct Ranges {
    digit: Digit,
    low: u64,
    span: u64,
    /// Scales a distance from `low` to 32 bits.
    shift: u32,
    /// The number of partitions for each step of that distance, times two to the power 32.
    factor: u64,
}

/// One thread's entries that do not yet fill a block.
#[derive(Default)]
pub(super) struct Dealer {
    blocks: Vec<Word>,
    /// How many entries each partition's block has.
    lengths: Vec<u8>,
    digits: Vec<u64>,
    packed: Vec<u8>,
}

impl Ranges {
    fn guess(digit: Digit, batch: &Batch, partitions: usize) -> Ranges {
        let entry = |at: usize| batch.entry((at as u64 * batch.len() as u64 / SAMPLE as u64) as _);
        let mut sample: [u64; SAMPLE] = std::array::from_fn(|at| digit.of((entry(at), batch)));
        sample.sort_unstable();
        let (low, high) = (sample[OUTLIERS], sample[SAMPLE - 1 - OUTLIERS]);
        // Keys often thin out towards the ends of their range.
        let margin = (high - low) / 8;
        let (low, high) = (low.saturating_sub(margin), high.saturating_add(margin));
        let span = high - low;
        let shift = u32::BITS.saturating_sub(span.leading_zeros());
        let factor = (((partitions as u64) << 32) - 1) / ((span >> shift) + 1);
        Ranges { digit, low, span, shift, factor }
    }

    #[inline(always)]
    fn partition(&self, digit: u64) -> usize {
        let distance = digit.saturating_sub(self.low).min(self.span) >> self.shift;
        ((distance * self.factor) >> 32) as usize
    }
}

impl Partitions {
    /// Empty partitions for entries like those of this batch, which has some.
    pub(super) fn new(digit: Digit, batch: &Batch, limits: Limits, memory: Memory) -> Partitions {
        Partitions {
            ranges: Ranges::guess(digit, batch, limits.partitions),
            all: (0..limits.partitions).map(|_| Mutex::default()).collect(),
            max_entries: limits.entries,
            memory,
            stored_bytes: AtomicUsize::new(0),
            is_full: AtomicBool::new(false),
            is_lopsided: AtomicBool::new(false),
        }
    }

    /// Whether they must be emptied before they take more.
    pub(super) fn is_full(&self) -> bool {
        self.is_full.load(Ordering::Relaxed)
    }

    /// Whether their ranges have proved a bad guess.
    pub(super) fn is_lopsided(&self) -> bool {
        self.is_lopsided.load(Ordering::Relaxed)
    }

    /// Empties them, and returns them in order, in groups of about a batch or more.
    pub(super) fn take(&self, entry_bytes: usize) -> Vec<Vec<Partition>> {
        let (mut groups, mut room) = (Vec::<Vec<_>>::new(), 0usize);
        for partition in self.all.iter().map(|own| std::mem::take(&mut *lock(own))) {
            if room == 0 {
                groups.push(Vec::new());
                room = self.memory.batch_bytes();
            }
            room = room.saturating_sub(partition.entries * entry_bytes);
            groups.last_mut().expect("one was made").push(partition);
        }
        let sizes = groups.iter().flatten().map(|partition| partition.entries);
        let is_lopsided = sizes.clone().max() > Some(sizes.sum::<usize>() / MAX_SHARE);
        self.is_lopsided.fetch_or(is_lopsided, Ordering::Relaxed);
        self.stored_bytes.store(0, Ordering::Relaxed);
        self.is_full.store(false, Ordering::Relaxed);
        groups
    }

    /// Adds a packed block of so many entries.
    fn append(&self, number: usize, packed: &[u8], entries: usize) -> io::Result<()> {
        let (store, partition) = (&self.memory.store, &mut *lock(&self.all[number]));
        partition.entries += entries;
        let (mut is_full, mut rest) = (partition.entries >= self.max_entries, packed);
        partition.tail.reserve_exact(store.page_bytes - partition.tail.len());
        while let Some(part) = rest.split_off(..store.page_bytes - partition.tail.len()) {
            partition.tail.extend_from_slice(part);
            partition.pages.push(store.write(&partition.tail)?);
            partition.tail.clear();
            let stored_bytes = self.stored_bytes.fetch_add(store.page_bytes, Ordering::Relaxed);
            is_full |= stored_bytes >= self.memory.for_partitions();
        }
        partition.tail.extend_from_slice(rest);
        if is_full {
            self.is_full.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl Partition {
    /// Appends its entries to a batch.
    pub(super) fn read(self, batch: &mut Batch) -> io::Result<()> {
        let page_bytes = self.tail.capacity();
        let mut packed = Vec::with_capacity((self.pages.len() + 1) * page_bytes);
        self.pages.into_iter().try_for_each(|page| page.read(&mut packed))?;
        packed.extend_from_slice(&self.tail);
        batch.entries.reserve_exact(self.entries * batch.entry_bytes);
        unpack(&packed, batch.entry_bytes, &mut batch.entries);
        Ok(())
    }
}

impl Dealer {
    /// How many entries it deals at a time. A partition may grow by so many after it is full.
    pub(super) const STEP: usize = 1 << 10;

    /// Deals a step's entries of a batch, from this one on.
    pub(super) fn deal(&mut self, batch: &Batch, first: usize, to: &Partitions) -> io::Result<()> {
        let words = batch.entry_bytes / size_of::<Word>();
        self.blocks.resize(to.all.len() * BLOCK_ENTRIES * words, [0; 8]);
        self.lengths.resize(to.all.len(), 0);
        self.digits.resize(Dealer::STEP.min(batch.len() - first), 0);
        to.ranges.digit.of_each(batch, first, &mut self.digits);
        let entries = &batch.entries.as_chunks().0[first * words..];
        // With a constant length, copying an entry is an instruction or two.
        match words {
            2 => self.deal_each(entries, 2, to),
            3 => self.deal_each(entries, 3, to),
            4 => self.deal_each(entries, 4, to),
            5 => self.deal_each(entries, 5, to),
            _ => self.deal_each(entries, words, to),
        }
    }

    #[inline(always)]
    fn deal_each(&mut self, entries: &[Word], words: usize, to: &Partitions) -> io::Result<()> {
        let (blocks, lengths, ranges) = (&mut self.blocks[..], &mut self.lengths[..], to.ranges);
        for (entry, &digit) in entries.chunks_exact(words).zip(&self.digits) {
            let number = ranges.partition(digit);
            let (first, length) = (number * BLOCK_ENTRIES, usize::from(lengths[number]));
            blocks[(first + length) * words..][..words].copy_from_slice(entry);
            lengths[number] = ((length + 1) % BLOCK_ENTRIES) as u8;
            if length + 1 == BLOCK_ENTRIES {
                let block = &blocks[first * words..][..BLOCK_ENTRIES * words];
                hand_on(block, words, &mut self.packed, number, to)?;
            }
        }
        Ok(())
    }

    /// Hands on the entries that it still has.
    pub(super) fn finish(mut self, entry_bytes: usize, to: &Partitions) -> io::Result<()> {
        let words = entry_bytes / size_of::<Word>();
        let blocks = self.blocks.chunks_exact(BLOCK_ENTRIES * words).zip(&self.lengths);
        for (number, (block, &length)) in blocks.enumerate().filter(|(_, (_, length))| **length > 0)
        {
            hand_on(&block[..usize::from(length) * words], words, &mut self.packed, number, to)?;
        }
        Ok(())
    }
}

#[inline(never)]
fn hand_on(
    block: &[Word],
    words: usize,
    packed: &mut Vec<u8>,
    number: usize,
    to: &Partitions,
) -> io::Result<()> {
    packed.clear();
    pack(block.as_flattened(), words * size_of::<Word>(), packed);
    to.append(number, packed, block.len() / words)
}

fn lock(partition: &Mutex<Partition>) -> MutexGuard<'_, Partition> {
    partition.lock().unwrap_or_else(PoisonError::into_inner)
}
