//! Sorts entries of any size and order by their indices, one digit after another.
//!
//! Once sorted by a digit, neighbours lie anywhere in memory. So they are fetched many at a time, and all
//! that is left to do with them is done while they are in cache.

use super::order::Entry;
use super::radix::{self, Radix};
use super::{Batch, Order};

/// The digit of an entry that is being sorted by, and the entry's index.
pub(super) type Item = radix::Item<2>;

/// So few entries are compared, and so are any that agree in so many digits.
const FEW: usize = 8;
const MAX_DIGITS: usize = 32;
/// About so many entries are fetched together.
const WINDOW: usize = 256;

/// Takes the next few items, in order.
type Take<'t> = &'t mut dyn FnMut(&[Item]);

/// The entries to sort, and their order.
#[derive(Clone, Copy)]
pub(super) struct Indirect<'a> {
    pub(super) batch: &'a Batch,
    pub(super) order: &'a Order,
}

impl<'a> Indirect<'a> {
    /// Gives `take` an item for each entry. `items` and `radix` are room to work in.
    pub(super) fn sort(self, items: &mut Vec<Item>, radix: &mut Radix, take: Take) {
        items.clear();
        items.extend((0..self.batch.len() as u64).map(|index| [0, index].map(u64::to_le_bytes)));
        self.sort_far(0, items, radix, take);
    }

    #[inline]
    pub(super) fn entry(self, item: &Item) -> Entry<'a> {
        (self.batch.entry(u64::from_le_bytes(item[1]) as usize), self.batch)
    }

    /// Sorts items whose entries agree in so many digits, and need not be in cache.
    fn sort_far(self, equal: usize, mut items: &mut [Item], radix: &mut Radix, take: Take) {
        if !self.sort_by_digit(equal, items, radix) {
            return items.chunks(WINDOW).for_each(take);
        }
        while let Some(&[digit, _]) = items.first() {
            let ties = items.iter().take_while(|item| item[0] == digit).count();
            if ties >= WINDOW {
                let tied = items.split_off_mut(..ties).expect("they were counted");
                self.sort_far(equal + 1, tied, radix, take);
                continue;
            }
            // A window ends where a digit does.
            let end = items.get(WINDOW).map_or(items.len(), |beyond| {
                items[..WINDOW].partition_point(|item| item[0] != beyond[0])
            });
            let window = items.split_off_mut(..end).expect("it lies within the items");
            self.fetch(window);
            self.sort_ties(equal + 1, window, radix);
            take(window);
        }
    }

    /// Sorts each row of items that have the same digit, and whose entries so agree in `equal` digits.
    fn sort_ties(self, equal: usize, items: &mut [Item], radix: &mut Radix) {
        for tied in items.chunk_by_mut(|a, b| a[0] == b[0]).filter(|tied| tied.len() > 1) {
            if self.sort_by_digit(equal, tied, radix) {
                self.sort_ties(equal + 1, tied, radix);
            }
        }
    }

    /// Sorts items by the digit that follows the equal ones, and returns true; or else by all that are left.
    fn sort_by_digit(self, equal: usize, items: &mut [Item], radix: &mut Radix) -> bool {
        let Some(digit) = self.order.digits.get(equal) else { return false };
        if items.len() <= FEW || equal >= MAX_DIGITS || !digit.is_number() {
            items.sort_by(|a, b| self.order.compare(self.entry(a), self.entry(b), equal));
            return false;
        }
        for window in items.chunks_mut(WINDOW) {
            self.fetch(window);
            window.iter_mut().for_each(|item| item[0] = digit.of(self.entry(item)).to_le_bytes());
        }
        radix.sort(items);
        true
    }

    /// Brings entries into cache. No branch depends on what it reads, so the misses overlap.
    fn fetch(self, items: &[Item]) {
        let ends = |entry: &[u8]| entry[0] ^ entry[entry.len() - 1];
        std::hint::black_box(items.iter().fold(0, |all, item| all ^ ends(self.entry(item).0)));
    }
}
