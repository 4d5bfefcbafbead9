//! Sorts items by their leading number, highest bits first. No input makes it worse than linear.

/// A little-endian number, and the words that go with it.
pub(super) type Item<const WORDS: usize> = [[u8; 8]; WORDS];

/// So few items are sorted by insertion.
const FEW: usize = 32;
/// Up to this many bytes of items are in cache, and are dealt into more buckets than there are items.
const CACHED_BYTES: usize = 512 << 10;
/// Others are dealt into as many buckets as the cache can write to at once.
const WIDE_BITS: u32 = 7;

#[inline]
pub(super) fn rank<const WORDS: usize>(item: &Item<WORDS>) -> u64 {
    u64::from_le_bytes(item[0])
}

/// Room to sort in, which is kept from one sort to the next.
#[derive(Default)]
pub(super) struct Radix {
    spare: Vec<[u8; 8]>,
    /// The counts of every level of buckets under way.
    counts: Vec<u32>,
}

impl Radix {
    pub(super) fn sort<const WORDS: usize>(&mut self, items: &mut [Item<WORDS>]) {
        assert!(u32::try_from(items.len()).is_ok(), "a tableful is far smaller");
        if items.is_sorted_by_key(rank) {
            return;
        }
        let words = items.len() * WORDS;
        if self.spare.len() < words {
            self.spare.resize(words, [0; 8]);
        }
        sort(items, self.spare[..words].as_chunks_mut().0, false, &mut self.counts);
    }
}

/// Leaves the sorted items in `spare` if asked to, and otherwise where they were.
fn sort<const WORDS: usize>(
    items: &mut [Item<WORDS>],
    spare: &mut [Item<WORDS>],
    into_spare: bool,
    counts: &mut Vec<u32>,
) {
    let bounds = |(low, high): (u64, u64), rank: u64| (low.min(rank), high.max(rank));
    let (low, high) = items.iter().map(rank).fold((u64::MAX, 0), bounds);
    if items.len() <= FEW || low == high {
        insert_each(items);
        if into_spare {
            spare.copy_from_slice(items);
        }
        return;
    }
    let is_wide = size_of_val(items) > CACHED_BYTES;
    let bits = if is_wide { WIDE_BITS } else { items.len().ilog2() + 2 };
    let shift = ((high - low).ilog2() + 1).saturating_sub(bits);
    let bucket = |item: &Item<WORDS>| ((rank(item) - low) >> shift) as usize;
    let (first, buckets) = (counts.len(), ((high - low) >> shift) as usize + 1);
    counts.resize(first + buckets, 0);
    let places = &mut counts[first..];
    items.iter().for_each(|item| places[bucket(item)] += 1);
    let (mut start, mut largest) = (0, 0);
    for place in &mut *places {
        largest = largest.max(*place);
        (*place, start) = (start, start + *place);
    }
    for item in &*items {
        let place = &mut places[bucket(item)];
        spare[*place as usize] = *item;
        *place += 1;
    }
    let mut start = 0;
    for level in
        (first..first + buckets).take_while(|_| is_wide || shift > 0 && largest as usize > FEW)
    {
        let range = start..counts[level] as usize;
        start = range.end;
        if is_wide || range.len() > FEW {
            sort(&mut spare[range.clone()], &mut items[range], is_wide && !into_spare, counts);
        }
    }
    counts.truncate(first);
    if !is_wide {
        // Each item is already near its place, or in it if every number had a bucket of its own.
        if shift > 0 {
            insert_each(spare);
        }
        if !into_spare {
            items.copy_from_slice(spare);
        }
    }
}

fn insert_each<const WORDS: usize>(items: &mut [Item<WORDS>]) {
    for next in 1..items.len() {
        let (item, mut at) = (items[next], next);
        while at > 0 && rank(&items[at - 1]) > rank(&item) {
            items[at] = items[at - 1];
            at -= 1;
        }
        items[at] = item;
    }
}

#[test]
fn every_size_and_spread_sorts_as_the_library_does() {
    let (mut random, mut radix) = (fastrand::Rng::with_seed(1), Radix::default());
    const CACHED: usize = CACHED_BYTES / size_of::<Item<2>>();
    for length in [0, 1, FEW, FEW + 1, 1000, CACHED, CACHED + 1, 3 * CACHED] {
        let spreads: [&dyn Fn(u64) -> u64; 5] =
            [&|x| x, &|x| x % 3, &|x| x >> (x % 64), &|x| !(x % 5000), &|x| {
                (x % 2) << 63 | x >> 40
            }];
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
