//! Sorts what fits in memory, and folds the entries that have equal keys.

use super::order::Entry;
use super::radix::{self, Radix, rank};
use super::{Batch, Order};
use crate::Program;

/// The digit of an entry that is being sorted by, and the entry's index.
type Item = radix::Item<2>;

/// So few entries are compared, and so are any that agree in so many digits.
const FEW: usize = 8;
const MAX_DIGITS: usize = 32;

/// One thread's means to sort.
pub(crate) struct Sorter<'a> {
    order: Order,
    /// What folds equal keys. Without it there are none.
    program: Option<&'a Program>,
    batch_bytes: usize,
    radix: Radix,
    items: Vec<Item>,
}

impl<'a> Sorter<'a> {
    /// The memory that sorting takes for each entry.
    pub(crate) const BYTES_PER_ENTRY: usize = 2 * size_of::<Item>();

    pub(super) fn new(order: Order, program: Option<&'a Program>, batch_bytes: usize) -> Self {
        Sorter { order, program, batch_bytes, radix: Radix::default(), items: Vec::new() }
    }

    /// Whether it sorts such entries themselves, which is several times as fast as sorting their indices.
    pub(crate) fn moves_entries(&self, entry_bytes: usize) -> bool {
        self.order.sign_of_number.is_some() && (2..=4).contains(&(entry_bytes / 8))
    }

    /// One entry for each key, in order. What `unsorted` then holds is of no use.
    pub(super) fn sort(&mut self, unsorted: &mut Batch) -> Vec<Batch> {
        match (self.program, self.order.sign_of_number, unsorted.entry_bytes / 8) {
            _ if self.order.ascends(unsorted) => self.cut(unsorted),
            (Some(program), Some(sign), 2) => self.sort_whole::<2>(unsorted, sign, program),
            (Some(program), Some(sign), 3) => self.sort_whole::<3>(unsorted, sign, program),
            (Some(program), Some(sign), 4) => self.sort_whole::<4>(unsorted, sign, program),
            _ => {
                let item = |index| [0, index as u64].map(u64::to_le_bytes);
                self.items.clear();
                self.items.extend((0..unsorted.len()).map(item));
                sort_from(0, &mut self.items, unsorted, &self.order, &mut self.radix);
                self.gather(unsorted)
            }
        }
    }

    /// Cuts entries that are in order into batches.
    fn cut(&self, sorted: &Batch) -> Vec<Batch> {
        let batch =
            |entries: &[u8]| Batch { entries: entries.to_vec(), ..Batch::new(sorted.entry_bytes) };
        sorted
            .entries
            .chunks(self.batch_bytes.next_multiple_of(sorted.entry_bytes))
            .map(batch)
            .collect()
    }

    /// Sorts entries whose key is their first word, and is in order once its `sign` bit is flipped.
    fn sort_whole<const WORDS: usize>(
        &mut self,
        unsorted: &mut Batch,
        sign: u64,
        program: &Program,
    ) -> Vec<Batch> {
        let items: &mut [radix::Item<WORDS>] = unsorted.entries.as_chunks_mut().0.as_chunks_mut().0;
        let flip_signs = |items: &mut [radix::Item<WORDS>]| {
            if sign != 0 {
                items.iter_mut().for_each(|item| item[0] = (rank(item) ^ sign).to_le_bytes());
            }
        };
        flip_signs(items);
        self.radix.sort(items);
        let mut batches = self.fold_items(items, program);
        batches
            .iter_mut()
            .for_each(|batch| flip_signs(batch.entries.as_chunks_mut().0.as_chunks_mut().0));
        batches
    }

    /// Folds sorted entries that are their own items, without a branch for each.
    fn fold_items<const WORDS: usize>(
        &self,
        mut items: &[radix::Item<WORDS>],
        program: &Program,
    ) -> Vec<Batch> {
        let entry_bytes = size_of::<radix::Item<WORDS>>();
        let most = (self.batch_bytes / entry_bytes).max(1);
        let (mut repeats, mut targets) = (vec![[[0; 8]; WORDS]; most], vec![0; most]);
        let mut batches: Vec<Batch> = Vec::new();
        while let Some(first) = items.first() {
            // A batch takes every entry of its last key, however many they are.
            let last = rank(&items[most.min(items.len()) - 1]);
            let own = items.split_off(..items.partition_point(|item| rank(item) <= last));
            let own = own.expect("the point lies within the items");
            // One more than there can be keys, as a repeat is written here too.
            let mut kept = vec![*first; most.min(own.len()) + 1];
            let (mut keys, mut previous) = (1, rank(first));
            for part in own[1..].chunks(most) {
                let mut repeated = 0;
                for item in part {
                    let is_new = usize::from(rank(item) != previous);
                    (kept[keys], repeats[repeated]) = (*item, *item);
                    targets[repeated] = keys as u32 - 1;
                    (keys, repeated, previous) = (keys + is_new, repeated + 1 - is_new, rank(item));
                }
                let [entries, repeats] =
                    [&mut kept, &mut repeats].map(|it| it.as_flattened_mut().as_flattened_mut());
                program.reduce(entries, repeats, &targets[..repeated]);
            }
            kept.truncate(keys);
            let entries = kept.into_flattened().into_flattened();
            batches.push(Batch { entries, ..Batch::new(entry_bytes) });
        }
        batches
    }

    /// Copies the entries in the order of the items.
    fn gather(&self, from: &Batch) -> Vec<Batch> {
        let mut batches: Vec<Batch> = Vec::new();
        let mut previous: Option<Entry> = None;
        for (left, item) in (1..=self.items.len()).rev().zip(&self.items) {
            let next = entry(from, item);
            let is_repeat = |previous| self.order.compare(previous, next, 0).is_eq();
            if let (Some(program), Some(batch)) = (self.program, batches.last_mut())
                && previous.replace(next).is_some_and(is_repeat)
            {
                let last = batch.entries.len() - batch.entry_bytes;
                program.reduce(&mut batch.entries[last..], next.0, &[0]);
                continue;
            }
            previous = Some(next);
            let is_full = |batch: &Batch| batch.bytes() >= self.batch_bytes;
            if batches.last().is_none_or(is_full) {
                batches.last_mut().into_iter().for_each(Batch::shrink);
                let room = self.batch_bytes.div_ceil(from.entry_bytes).min(left) * from.entry_bytes;
                batches.push(Batch {
                    entries: Vec::with_capacity(room),
                    ..Batch::new(from.entry_bytes)
                });
            }
            let batch = batches.last_mut().expect("one was just made");
            batch.adopt(next.0, from, &self.order.word_offsets);
        }
        batches
    }
}

#[inline]
fn entry<'a>(batch: &'a Batch, item: &Item) -> Entry<'a> {
    (batch.entry(u64::from_le_bytes(item[1]) as usize), batch)
}

/// Sorts items whose entries agree in so many digits.
fn sort_from(equal: usize, items: &mut [Item], batch: &Batch, order: &Order, radix: &mut Radix) {
    let Some(digit) = order.digits.get(equal) else { return };
    if items.len() <= FEW || equal >= MAX_DIGITS || !digit.is_number() {
        items.sort_by(|a, b| order.compare(entry(batch, a), entry(batch, b), equal));
        return;
    }
    items.iter_mut().for_each(|item| item[0] = digit.of(entry(batch, item)).to_le_bytes());
    radix.sort(items);
    for tied in items.chunk_by_mut(|a, b| a[0] == b[0]).filter(|tied| tied.len() > 1) {
        sort_from(equal + 1, tied, batch, order, radix);
    }
}
