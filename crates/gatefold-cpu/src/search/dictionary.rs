//! Searches for any number of patterns, in little more memory than their list.
//!
//! A *head* is the first bytes at an offset, as many as the shortest pattern has and at most 16.
//! A Bloom filter of the patterns' heads rules most offsets out. For any other, a binary search goes
//! through the patterns with that head.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use gatefold_ir::PatternList;

use super::method::{Found, Method};

const HEAD_BYTES: usize = size_of::<u128>();
/// The size of the filter. About one offset in a thousand then passes it by chance.
const FILTER_BITS_PER_HEAD: usize = 128;

pub(super) struct Dictionary {
    patterns: Arc<PatternList>,
    /// Ones in the bytes of a head.
    mask: u128,
    /// A head sets two bits in one of these words, whose number is a power of two.
    filter: Vec<u32>,
    /// The places of the patterns with each head.
    places: HashMap<u128, Range<usize>>,
}

impl Dictionary {
    pub(super) fn new(patterns: Arc<PatternList>) -> Dictionary {
        let mask = u128::MAX >> (128 - 8 * patterns.lengths().fold(HEAD_BYTES, usize::min));
        let mut places = HashMap::default();
        for (place, pattern) in patterns.iter().enumerate() {
            places.entry(first_bytes(&pattern.bytes) & mask).or_insert(place..place).end += 1;
        }
        let words = (places.len() * FILTER_BITS_PER_HEAD / u32::BITS as usize).next_power_of_two();
        let mut filter = vec![0; words];
        for &head in places.keys() {
            let (word, bits) = hash(head);
            filter[word & (words - 1)] |= bits;
        }
        Dictionary { patterns, mask, filter, places }
    }

    /// The place of the longest pattern that `text` starts with.
    #[inline(never)]
    fn look_up(&self, text: &[u8]) -> Option<usize> {
        let places = self.places.get(&(first_bytes(text) & self.mask))?;
        let before = self.patterns[places.clone()].partition_point(|it| *it.bytes <= *text);
        self.patterns.longest_prefix(before.checked_sub(1).map(|at| places.start + at), text)
    }
}

impl Method for Dictionary {
    fn find(&self, text: &[u8], offsets: usize, found: &mut [Found]) -> usize {
        let (filter, last_word) = (&self.filter[..], self.filter.len() - 1);
        let mut count = 0;
        for offset in 0..offsets {
            let (word, bits) = hash(first_bytes(&text[offset..]) & self.mask);
            if filter[word & last_word] & bits == bits
                && let Some(pattern) = self.look_up(&text[offset..])
            {
                found[count] = Found { offset: offset as u32, pattern: pattern as u32 };
                count += 1;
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
