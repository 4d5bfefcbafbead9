//! A stable sort of items by their leading number. No input makes it worse than linear.
//!
//! It orders the items by a few more of their highest bits than it takes to tell them apart, and then
//! moves the few that agree in all of those.

/// Eight bytes of an entry.
pub(super) type Word = [u8; 8];

/// A little-endian number, and the words that go with it.
pub(super) type Item<const WORDS: usize> = [Word; WORDS];

/// So few items are sorted by insertion.
const FEW: usize = 32;
/// Up to this many bytes of items stay in cache while they are sorted.
const CACHED_BYTES: usize = 2 << 20;
/// More are first dealt into as many buckets as the cache can write to at once.
const WIDE_BITS: u32 = 7;
/// With so many bits more than their number has, few items agree in all.
const SPARE_BITS: u32 = 5;
/// The most bits that one pass orders by.
const PASS_BITS: u32 = 11;

#[inline]
pub(super) fn rank<const WORDS: usize>(item: &Item<WORDS>) -> u64 {
    u64::from_le_bytes(item[0])
}

/// The least and the greatest of some numbers.
#[inline(always)]
pub(super) fn bounds(numbers: impl Iterator<Item = u64>) -> (u64, u64) {
    numbers.fold((u64::MAX, 0), |(low, high), number| (low.min(number), high.max(number)))
}

/// Room to sort in, which is kept from one sort to the next.
#[derive(Default)]
pub(super) struct Radix {
    spare: Vec<Word>,
}

impl Radix {
    pub(super) fn sort<const WORDS: usize>(&mut self, items: &mut [Item<WORDS>]) {
        assert!(u32::try_from(items.len()).is_ok(), "a tableful is far smaller");
        let words = items.len() * WORDS;
        if self.spare.len() < words {
            self.spare.resize(words, [0; 8]);
        }
        sort(items, self.spare[..words].as_chunks_mut().0);
    }
}

fn sort<const WORDS: usize>(items: &mut [Item<WORDS>], spare: &mut [Item<WORDS>]) {
    if items.len() <= FEW {
        return (1..items.len()).for_each(|next| _ = insert(items, next));
    } else if items.is_sorted_by_key(rank) {
        return;
    }
    let (low, high) = bounds(items.iter().map(rank));
    let all_bits = (high - low).ilog2() + 1;
    let is_wide = size_of_val(items) > CACHED_BYTES;
    let wanted_bits = (items.len().ilog2() + SPARE_BITS).min(2 * PASS_BITS);
    let bits = all_bits.min(if is_wide { WIDE_BITS } else { wanted_bits });
    let prefix = |item: &Item<WORDS>| ((rank(item) - low) >> (all_bits - bits)) as usize;
    if bits <= PASS_BITS {
        let mut places = vec![0; 1 << bits];
        items.iter().for_each(|item| places[prefix(item)] += 1);
        deal(items, spare, &mut places, prefix);
        if is_wide {
            let mut start = 0;
            for end in places.into_iter().map(|end| end as usize) {
                sort(&mut spare[start..end], &mut items[start..end]);
                items[start..end].copy_from_slice(&spare[start..end]);
                start = end;
            }
            return;
        }
        items.copy_from_slice(spare);
    } else {
        let lower = |item: &Item<WORDS>| prefix(item) & ((1 << (bits / 2)) - 1);
        let upper = |item: &Item<WORDS>| prefix(item) >> (bits / 2);
        let mut places = vec![0; (1 << (bits / 2)) + (1 << bits.div_ceil(2))];
        let (lower_places, upper_places) = places.split_at_mut(1 << (bits / 2));
        for item in &*items {
            lower_places[lower(item)] += 1;
            upper_places[upper(item)] += 1;
        }
        deal(items, spare, lower_places, lower);
        deal(spare, items, upper_places, upper);
    }
    if bits < all_bits {
        order_ties(items, spare, prefix);
    }
}

/// Copies items to their buckets. `places` has each bucket's size, and is left with its end.
#[inline(always)]
fn deal<T: Copy>(from: &[T], to: &mut [T], places: &mut [u32], bucket: impl Fn(&T) -> usize) {
    let mut start = 0;
    places.iter_mut().for_each(|place| (*place, start) = (start, start + *place));
    for item in from {
        let place = &mut places[bucket(item)];
        to[*place as usize] = *item;
        *place += 1;
    }
}

/// Sorts items that are in order of their prefixes.
#[inline(always)]
fn order_ties<const WORDS: usize>(
    items: &mut [Item<WORDS>],
    spare: &mut [Item<WORDS>],
    prefix: impl Fn(&Item<WORDS>) -> usize,
) {
    let mut next = 1;
    while next < items.len() {
        // An item that moves far shows that too many have its prefix for insertion.
        if rank(&items[next - 1]) > rank(&items[next]) && insert(items, next) > FEW {
            let own = prefix(&items[next]);
            let start = items[..next].partition_point(|item| prefix(item) < own);
            next += items[next..].partition_point(|item| prefix(item) == own);
            sort(&mut items[start..next], &mut spare[start..next]);
        } else {
            next += 1;
        }
    }
}

/// Moves an item to its place among those before it, which are sorted. Returns how many it passed.
#[inline(always)]
fn insert<const WORDS: usize>(items: &mut [Item<WORDS>], next: usize) -> usize {
    let (item, mut at) = (items[next], next);
    while at > 0 && rank(&items[at - 1]) > rank(&item) {
        items[at] = items[at - 1];
        at -= 1;
    }
    items[at] = item;
    next - at
}

#[test]
fn every_size_and_spread_sorts_as_the_library_does() {
    let (mut random, mut radix) = (fastrand::Rng::with_seed(1), Radix::default());
    const CACHED: usize = CACHED_BYTES / size_of::<Item<2>>();
    for length in [0, 1, FEW, FEW + 1, 100, 1000, CACHED, CACHED + 1] {
        let spreads: [fn(u64) -> u64; 5] =
            [|x| x, |x| x % 3, |x| x >> (x % 64), |x| !(x % 5000), |x| (x % 2) << 63 | x >> 40];
        for spread in spreads {
            let item = |at: usize| [spread(random.u64(..)), at as u64].map(u64::to_le_bytes);
            let mut items: Vec<Item<2>> = (0..length).map(item).collect();
            let mut expected = items.clone();
            expected.sort_by_key(rank);
            radix.sort(&mut items);
            assert!(items == expected, "{length} items");
        }
    }
}
