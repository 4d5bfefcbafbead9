//! Sorts what fits in memory, and folds the entries that have equal keys.

use gatefold_ir::Field;

use super::dense::Dense;
use super::indirect::{self, Indirect};
use super::numbering::Numbering;
use super::radix::{self, Radix, rank};
use super::{Batch, Order};
use crate::Program;

/// One thread's means to sort.
pub(crate) struct Sorter<'a> {
    order: Order,
    /// What folds equal keys. Without it there are none.
    program: Option<&'a Program>,
    /// The key's leaves, if they are several integers within an entry's first word.
    small_leaves: Option<Vec<Field>>,
    batch_bytes: usize,
    radix: Radix,
    dense: Dense,
    items: Vec<indirect::Item>,
}

/// Takes the batches of a sort, in order.
type Take<'t> = &'t mut dyn FnMut(&Batch);

impl<'a> Sorter<'a> {
    /// The memory that sorting takes for each entry.
    pub(crate) const BYTES_PER_ENTRY: usize = 2 * size_of::<indirect::Item>();

    pub(super) fn new(order: Order, program: Option<&'a Program>, batch_bytes: usize) -> Self {
        let (radix, dense, items) = Default::default();
        let is_short = program.is_some_and(|program| program.shape.key.bytes == 8);
        let small_leaves = order.integer_leaves().filter(|leaves| is_short && leaves.len() > 1);
        Sorter { order, program, small_leaves, batch_bytes, radix, dense, items }
    }

    /// Whether it sorts such entries themselves, which is several times as fast as sorting their indices.
    pub(super) fn moves_entries(&self, entry_bytes: usize) -> bool {
        let is_number = self.order.sign_of_number.is_some() || self.small_leaves.is_some();
        is_number && (2..=5).contains(&(entry_bytes / 8))
    }

    /// Gives `take` one entry for each key, in order. What `unsorted` then holds is of no use.
    pub(super) fn sort(&mut self, unsorted: &mut Batch, take: Take) {
        if self.order.ascends(unsorted) {
            return self.cut(unsorted, take);
        }
        let is_sorted = match (self.program, self.order.sign_of_number, &self.small_leaves) {
            (Some(program), Some(sign), _) => self.sort_numbers(unsorted, sign, program, take),
            (Some(program), _, Some(leaves)) => {
                let numbering = Numbering::new(leaves, unsorted);
                self.sort_numbered(unsorted, &numbering, program, take)
            }
            _ => false,
        };
        if !is_sorted {
            self.sort_by_index(unsorted, take);
        }
    }

    /// Sorts entries whose key is a number, or returns false if they are too long to be moved.
    fn sort_numbers(
        &mut self,
        unsorted: &mut Batch,
        sign: u64,
        program: &Program,
        take: Take,
    ) -> bool {
        let mut folded = Batch::new(unsorted.entry_bytes);
        match unsorted.entry_bytes / 8 {
            _ if self.dense.fold(unsorted, sign, program, &mut folded.entries) => {
                self.cut(&folded, take)
            }
            2 => self.sort_whole::<2>(unsorted, sign, program, take),
            3 => self.sort_whole::<3>(unsorted, sign, program, take),
            4 => self.sort_whole::<4>(unsorted, sign, program, take),
            5 => self.sort_whole::<5>(unsorted, sign, program, take),
            _ => return false,
        }
        true
    }

    /// The same for entries whose keys can be numbered.
    fn sort_numbered(
        &mut self,
        unsorted: &mut Batch,
        numbering: &Numbering,
        program: &Program,
        take: Take,
    ) -> bool {
        let mut restored = Batch::new(unsorted.entry_bytes);
        numbering.apply(unsorted);
        let is_sorted = self.sort_numbers(unsorted, 0, program, &mut |sorted| {
            restored.entries.clone_from(&sorted.entries);
            numbering.undo(&mut restored);
            take(&restored);
        });
        if !is_sorted {
            numbering.undo(unsorted);
        }
        is_sorted
    }

    /// Cuts entries that are in order into batches.
    fn cut(&self, sorted: &Batch, take: Take) {
        let mut batch = Batch::new(sorted.entry_bytes);
        for entries in sorted.entries.chunks(self.batch_bytes.next_multiple_of(sorted.entry_bytes))
        {
            entries.clone_into(&mut batch.entries);
            take(&batch);
        }
    }

    /// Sorts entries whose key is their first word, and is in order once its `sign` bit is flipped.
    fn sort_whole<const WORDS: usize>(
        &mut self,
        unsorted: &mut Batch,
        sign: u64,
        program: &Program,
        take: Take,
    ) {
        let items: &mut [radix::Item<WORDS>] = unsorted.entries.as_chunks_mut().0.as_chunks_mut().0;
        let flip_signs = |items: &mut [radix::Item<WORDS>]| {
            if sign != 0 {
                items.iter_mut().for_each(|item| item[0] = (rank(item) ^ sign).to_le_bytes());
            }
        };
        flip_signs(items);
        self.radix.sort(items);
        flip_signs(items);
        self.fold_items(items, program, take);
    }

    /// Folds sorted entries that are their own items, without a branch for each.
    fn fold_items<const WORDS: usize>(
        &self,
        mut items: &[radix::Item<WORDS>],
        program: &Program,
        take: Take,
    ) {
        /// So many items are looked at before their repeats are reduced.
        const PART: usize = 256;
        let mut batch = Batch::new(size_of::<radix::Item<WORDS>>());
        let most = (self.batch_bytes / batch.entry_bytes).clamp(1, items.len().max(1));
        let (mut repeats, mut targets) = ([[[0; 8]; WORDS]; PART], [0; PART]);
        while let Some(first) = items.first() {
            // A batch takes every entry of its last key, however many they are.
            let (own, later) = items.split_at(most.min(items.len()));
            let more = later.iter().take_while(|item| item[0] == own[own.len() - 1][0]).count();
            let own = items.split_off(..own.len() + more).expect("they lie within the items");
            // One more than there can be keys, as a repeat is written here too.
            batch.entries.resize((most + 1) * batch.entry_bytes, 0);
            let kept: &mut [radix::Item<WORDS>] = batch.entries.as_chunks_mut().0.as_chunks_mut().0;
            kept[0] = *first;
            let (mut keys, mut previous) = (1, rank(first));
            for part in own[1..].chunks(PART) {
                let mut repeated = 0;
                for item in part {
                    let is_new = usize::from(rank(item) != previous);
                    (kept[keys], repeats[repeated % PART]) = (*item, *item);
                    targets[repeated % PART] = keys as u32 - 1;
                    (keys, repeated, previous) = (keys + is_new, repeated + 1 - is_new, rank(item));
                }
                let entries = kept.as_flattened_mut().as_flattened_mut();
                program.reduce(
                    entries,
                    repeats.as_flattened().as_flattened(),
                    &targets[..repeated],
                );
            }
            batch.entries.truncate(keys * batch.entry_bytes);
            take(&batch);
        }
    }

    /// Sorts the indices of entries of any kind, and copies the entries in that order.
    fn sort_by_index(&mut self, from: &Batch, take: Take) {
        let Sorter { ref order, program, batch_bytes, .. } = *self;
        let mut batch = Batch::new(from.entry_bytes);
        let (mut previous, mut repeats, mut targets) = (None::<&[u8]>, Vec::new(), Vec::new());
        let key_bytes = program.map(|program| program.shape.key.bytes);
        let indirect = Indirect { batch: from, order };
        indirect.sort(&mut self.items, &mut self.radix, &mut |items| {
            let reduce = |batch: &mut Batch, repeats: &mut Vec<u8>, targets: &mut Vec<u32>| {
                if let Some(program) = program.filter(|_| !targets.is_empty()) {
                    program.reduce(&mut batch.entries, repeats, targets);
                }
                repeats.clear();
                targets.clear();
            };
            for next in items.iter().map(|item| indirect.entry(item)) {
                // One long word may have several handles.
                let is_repeat = |(previous, bytes): (&[u8], usize)| {
                    previous[..bytes] == next.0[..bytes]
                        || order.compare((previous, from), next, 0).is_eq()
                };
                if previous.replace(next.0).zip(key_bytes).is_some_and(is_repeat) {
                    repeats.extend_from_slice(next.0);
                    targets.push(batch.len() as u32 - 1);
                    continue;
                }
                if batch.bytes() >= batch_bytes {
                    reduce(&mut batch, &mut repeats, &mut targets);
                    take(&batch);
                    batch.clear();
                }
                batch.adopt(next.0, from, &order.word_offsets);
            }
            reduce(&mut batch, &mut repeats, &mut targets);
        });
        if !batch.entries.is_empty() {
            take(&batch);
        }
    }
}
