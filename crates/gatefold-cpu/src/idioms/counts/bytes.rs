//! Counts how often each value of a byte occurs.

use std::array::from_fn;

#[cfg(target_arch = "x86_64")]
use super::bitmaps::Bitmaps;

pub(super) const VALUES: usize = 1 << u8::BITS;

/// Bytes take turns among so many copies of the counters. Otherwise each would wait for the one before
/// if they were equal, as they often are in an image.
const COPIES: usize = 8;
/// Counters that are a multiple of 4 KiB apart also wait for each other, so each copy has this many more.
const PADDING: usize = 16;

/// The counts of fewer than 2<sup>32</sup> bytes.
pub(super) struct ByteCounts {
    copies: [[u32; VALUES + PADDING]; COPIES],
    /// Where there are some, they take most bytes.
    #[cfg(target_arch = "x86_64")]
    bitmaps: Option<Box<Bitmaps>>,
}

impl ByteCounts {
    pub(super) fn new() -> ByteCounts {
        ByteCounts {
            copies: [[0; _]; _],
            #[cfg(target_arch = "x86_64")]
            bitmaps: Bitmaps::new(),
        }
    }

    /// Counts `count` bytes, each of which is `stride` after the one before.
    pub(super) fn add(&mut self, bytes: &[u8], stride: usize, count: usize) {
        // A constant stride lets the bytes be picked out in vectors, or at least without checks of bounds.
        let done = match stride {
            1 => self.add_most::<1>(bytes, count),
            2 => self.add_most::<2>(bytes, count),
            3 => self.add_most::<3>(bytes, count),
            4 => self.add_most::<4>(bytes, count),
            _ => 0,
        };
        for record in done..count {
            self.copies[record % COPIES][usize::from(bytes[record * stride])] += 1;
        }
    }

    /// Returns each value's count, and starts again.
    pub(super) fn take(&mut self) -> [u64; VALUES] {
        let mut counts = [0; VALUES];
        for copy in std::mem::replace(&mut self.copies, [[0; _]; _]) {
            counts = from_fn(|value| counts[value] + u64::from(copy[value]));
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(bitmaps) = &mut self.bitmaps {
            bitmaps.drain(&mut counts);
        }
        counts
    }

    /// Counts the first byte of all but the last few records, and returns how many it did.
    fn add_most<const STRIDE: usize>(&mut self, bytes: &[u8], count: usize) -> usize {
        let all = bytes.as_chunks::<STRIDE>().0;
        let all = &all[..count.min(all.len())];
        let records = all;
        #[cfg(target_arch = "x86_64")]
        let records = self.bitmaps.as_mut().map_or(records, |bitmaps| bitmaps.add(records));
        let (turns, rest) = records.as_chunks::<COPIES>();
        for turn in turns {
            for (counts, record) in self.copies.iter_mut().zip(turn) {
                counts[usize::from(record[0])] += 1;
            }
        }
        all.len() - rest.len()
    }
}

#[test]
fn bitmaps_and_counters_both_give_the_counts() {
    let mut random = fastrand::Rng::with_seed(1);
    let plain = ByteCounts {
        #[cfg(target_arch = "x86_64")]
        bitmaps: None,
        ..ByteCounts::new()
    };
    let mut both = [plain, ByteCounts::new()];
    for (case, values) in
        [0..=255, 0..=0, 255..=255, 110..=130].into_iter().cycle().take(80).enumerate()
    {
        let (stride, count) = (1 + case % 5, [0, 7, 4096, 20_077][case / 20]);
        let length = usize::saturating_sub(count * stride, stride - 1);
        let bytes = Vec::from_iter((0..length).map(|_| random.u8(values.clone())));
        let mut expected = [0; VALUES];
        bytes.iter().step_by(stride).for_each(|&byte| expected[usize::from(byte)] += 2);
        for counts in &mut both {
            (0..2).for_each(|_| counts.add(&bytes, stride, count));
            assert_eq!(counts.take(), expected);
        }
    }
}
