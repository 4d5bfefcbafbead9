//! Estimates how many distinct keys there are, from the least of their hashes.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Batch, Order};

/// How many of the least hashes stand for the keys: enough to count them to a tenth.
const SAMPLE: usize = 256;

pub(super) struct Sketch {
    seed: u64,
    least_hashes: Mutex<BTreeSet<u64>>,
}

impl Sketch {
    pub(super) fn new() -> Sketch {
        Sketch { seed: RandomState::new().hash_one(0), least_hashes: Mutex::default() }
    }

    pub(super) fn add(&self, batch: &Batch, order: &Order) {
        let mix = |hash: u64, digit: u64| {
            let product = u128::from(hash ^ digit) * 0x9e37_79b9_7f4a_7c15;
            (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        let (mut least, mut digits) = (vec![self.seed; batch.len()], vec![0; batch.len()]);
        for digit in &order.digits {
            digit.of_each(batch, 0, &mut digits);
            least.iter_mut().zip(&digits).for_each(|(hash, &digit)| *hash = mix(*hash, digit));
        }
        let bound = bound(&self.hashes()).unwrap_or(u64::MAX);
        least.retain(|&hash| hash < bound);
        if least.len() > SAMPLE {
            least.select_nth_unstable(SAMPLE);
        }
        let mut hashes = self.hashes();
        hashes.extend(least.into_iter().take(SAMPLE));
        while hashes.len() > SAMPLE {
            hashes.pop_last();
        }
    }

    /// About how many distinct keys it has seen.
    pub(super) fn keys(&self) -> u64 {
        let hashes = self.hashes();
        let sampled = hashes.len() as u64;
        bound(&hashes).map_or(sampled, |bound| u64::MAX / (bound / sampled).max(1))
    }

    fn hashes(&self) -> MutexGuard<'_, BTreeSet<u64>> {
        self.least_hashes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The greatest hash of a full sample.
fn bound(hashes: &BTreeSet<u64>) -> Option<u64> {
    hashes.last().copied().filter(|_| hashes.len() == SAMPLE)
}
