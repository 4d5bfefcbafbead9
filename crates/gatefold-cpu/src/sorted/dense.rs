//! Folds entries whose keys are numbers close together, with a slot for each number and no sort.

use super::Batch;
use super::radix::{Word, bounds};
use crate::Program;

/// A slot that no entry has.
const NONE: u32 = u32::MAX;
/// With more slots than this for each entry, sorting is faster.
const MAX_SLOTS_PER_ENTRY: u64 = 3;
/// How many entries are reduced in one call.
const BLOCK_ENTRIES: usize = 1 << 10;

/// Room to fold in, which is kept from one fold to the next.
#[derive(Default)]
pub(super) struct Dense {
    /// For each number, first the index of an entry that has it, and then its place in the result.
    slots: Vec<u32>,
    /// For each key, the index of the entry that the others are reduced into.
    owners: Vec<u32>,
    targets: Vec<u32>,
}

impl Dense {
    /// Fills `sorted` with one entry for each key, in order, or returns false if the keys are too far apart.
    /// A key is an entry's first word, and is in order once its `sign` bit is flipped.
    pub(super) fn fold(
        &mut self,
        unsorted: &Batch,
        sign: u64,
        program: &Program,
        sorted: &mut Vec<u8>,
    ) -> bool {
        let (size, count) = (unsorted.entry_bytes, unsorted.len());
        let entries: &[Word] = unsorted.entries.as_chunks().0;
        let words = size / size_of::<Word>();
        let keys = entries.chunks_exact(words).map(|entry| u64::from_le_bytes(entry[0]) ^ sign);
        let are_close = |(low, high): (u64, u64)| {
            high.checked_sub(low).is_some_and(|span| span / MAX_SLOTS_PER_ENTRY < count as u64)
        };
        // The first few keys are nearly always enough to show that they are not.
        if !are_close(bounds(keys.clone().take(64))) {
            return false;
        }
        let Some((low, high)) = Some(bounds(keys.clone())).filter(|&all| are_close(all)) else {
            return false;
        };
        let numbers = keys.map(|key| (key - low) as usize);
        self.slots.clear();
        self.slots.resize((high - low) as usize + 1, NONE);
        let slots = &mut self.slots[..];
        numbers.clone().enumerate().for_each(|(index, number)| slots[number] = index as u32);

        // No branch depends on which slots are taken: each is written as an owner, and only some are kept.
        self.owners.resize(slots.len().min(count) + 1, NONE);
        let (owners, mut key_count) = (&mut self.owners[..], 0);
        for slot in &mut *slots {
            let owner = std::mem::replace(slot, key_count as u32);
            owners[key_count] = owner;
            key_count += usize::from(owner != NONE);
        }
        let owners = &owners[..key_count];
        sorted.clear();
        sorted.resize((key_count + 1) * size, 0);
        match words {
            2 => gather(entries, owners, 2, sorted),
            3 => gather(entries, owners, 3, sorted),
            _ => gather(entries, owners, words, sorted),
        }
        if key_count < count {
            self.targets.clear();
            self.targets.extend(numbers.map(|number| slots[number]));
            // Reducing the owners into one more entry, which is thrown away, is faster than skipping them.
            owners.iter().for_each(|&owner| self.targets[owner as usize] = key_count as u32);
            let blocks = unsorted.entries.chunks(BLOCK_ENTRIES * size);
            for (block, targets) in blocks.zip(self.targets.chunks(BLOCK_ENTRIES)) {
                program.reduce(sorted, block, targets);
            }
        }
        sorted.truncate(key_count * size);
        true
    }
}

/// Copies the entries that have these indices. With a constant length, that is an instruction or two each.
#[inline(always)]
fn gather(entries: &[Word], indices: &[u32], words: usize, to: &mut [u8]) {
    for (entry, &index) in to.as_chunks_mut().0.chunks_exact_mut(words).zip(indices) {
        entry.copy_from_slice(&entries[index as usize * words..][..words]);
    }
}
