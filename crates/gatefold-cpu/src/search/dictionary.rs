//! Searches for any number of patterns, in little more memory than their list.
//!
//! Patterns of about the same length form a *tier*. A *head* is the first bytes at an offset, as many
//! as the tier's shortest pattern has and at most 16. A Bloom filter of the tier's heads rules most
//! offsets out. For any other, a binary search goes through the patterns with that head.
//!
//! With only one tier, a single short pattern would shorten every head, and the filter would pass
//! nearly every offset.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use gatefold_ir::{Pattern, PatternList};

use super::method::{BLOCK_OFFSETS, Found, GROUP, Method};

const HEAD_BYTES: usize = size_of::<u128>();
/// The size of the filter. About one offset in a thousand then passes it by chance.
const FILTER_BITS_PER_HEAD: usize = 128;

pub(super) struct Dictionary {
    patterns: Arc<PatternList>,
    /// The tier of the longest patterns comes first.
    tiers: Vec<Tier>,
}

struct Tier {
    /// Ones in the bytes of a head.
    mask: u128,
    /// A head sets two bits in one of these words, whose number is a power of two.
    filter: Vec<u32>,
    /// The places in the list from the tier's first pattern with each head to its last.
    places: HashMap<u128, Range<usize>>,
}

impl Dictionary {
    pub(super) fn new(patterns: Arc<PatternList>) -> Dictionary {
        let tier = |level| {
            let is_member = |it: &Pattern| it.bytes.len().min(HEAD_BYTES).ilog2() == level;
            Tier::new(patterns.iter().enumerate().filter(move |(_, it)| is_member(it)))
        };
        let tiers = (0..=HEAD_BYTES.ilog2()).rev().filter_map(tier).collect();
        Dictionary { patterns, tiers }
    }

    /// The place of the longest pattern that `text` starts with. `passed` has a bit for each tier
    /// whose filter it passed.
    fn look_up(&self, text: &[u8], passed: u8) -> Option<usize> {
        let mut tiers =
            self.tiers.iter().enumerate().filter(|(number, _)| passed >> number & 1 != 0);
        tiers.find_map(|(_, tier)| {
            let places = tier.places.get(&(first_bytes(text) & tier.mask))?;
            let before = self.patterns[places.clone()].partition_point(|it| *it.bytes <= *text);
            self.patterns.longest_prefix(before.checked_sub(1).map(|at| places.start + at), text)
        })
    }
}

impl Tier {
    /// Returns `None` if there are no members, each of which is a pattern after its place.
    fn new<'a>(members: impl Iterator<Item = (usize, &'a Pattern)> + Clone) -> Option<Tier> {
        let shortest = members.clone().map(|(_, pattern)| pattern.bytes.len()).min()?;
        let mask = u128::MAX >> (8 * HEAD_BYTES.saturating_sub(shortest));
        let mut places = HashMap::default();
        for (place, pattern) in members {
            let head = first_bytes(&pattern.bytes) & mask;
            places.entry(head).or_insert(place..place).end = place + 1;
        }
        let words = (places.len() * FILTER_BITS_PER_HEAD / u32::BITS as usize).next_power_of_two();
        let mut filter = vec![0; words];
        for &head in places.keys() {
            let (word, bits) = hash(head);
            filter[word & (words - 1)] |= bits;
        }
        Some(Tier { mask, filter, places })
    }

    /// Sets `flag` in `passed` for each offset of `text` that passes the filter.
    fn sift(&self, text: &[u8], flag: u8, passed: &mut [u8]) {
        let (filter, last_word) = (&self.filter[..], self.filter.len() - 1);
        for (bytes, passed) in text.windows(HEAD_BYTES).zip(&mut *passed) {
            let (word, bits) = hash(first_bytes(bytes) & self.mask);
            if filter[word & last_word] & bits == bits {
                *passed |= flag;
            }
        }
        // The few offsets that have no whole window all pass.
        let whole = text.windows(HEAD_BYTES).len();
        passed.iter_mut().skip(whole).for_each(|passed| *passed |= flag);
    }
}

impl Method for Dictionary {
    fn find(&self, text: &[u8], offsets: usize, found: &mut [Found]) -> usize {
        let mut passed = [0; BLOCK_OFFSETS];
        for (number, tier) in self.tiers.iter().enumerate() {
            tier.sift(text, 1 << number, &mut passed[..offsets]);
        }
        let mut count = 0;
        let groups = passed[..offsets.next_multiple_of(GROUP)].as_chunks::<GROUP>().0;
        for (first, group) in (0..).step_by(GROUP).zip(groups).filter(|it| *it.1 != [0; GROUP]) {
            for (offset, &passed) in (first..).zip(group).filter(|it| *it.1 != 0) {
                if let Some(pattern) = self.look_up(&text[offset..], passed) {
                    found[count] = Found { offset: offset as u32, pattern: pattern as u32 };
                    count += 1;
                }
            }
        }
        count
    }
}

/// As many bytes as a head can have, padded with zeros.
fn first_bytes(bytes: &[u8]) -> u128 {
    match bytes.first_chunk() {
        Some(&whole) => u128::from_le_bytes(whole),
        None => bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte)),
    }
}

/// A head's word of the filter, before it is wrapped into the filter's size, and its bits there.
fn hash(head: u128) -> (usize, u32) {
    let head = head ^ 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let product = (head >> 64) * u128::from(head as u64);
    let mixed = (product >> 64) as u64 ^ product as u64;
    ((mixed >> 32) as usize, 1 << (mixed % 32) | 1 << (mixed / 32 % 32))
}
