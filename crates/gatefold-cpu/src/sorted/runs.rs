//! Collects the sorted runs of all threads, and merges them when they are many or repeat each other.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gatefold_tools::in_order;

use super::merge::stretches;
use super::run::Run;
use super::{Batch, Memory, Order, Sorter};
use crate::Program;

/// The most runs that are kept apart. Merging holds a batch of each.
const MAX_RUNS: usize = 256;
/// Runs are merged when they hold each key about this often.
const MAX_COPIES: u64 = 3;
/// How many of the least hashes stand for the keys: enough to count them to a tenth.
const SAMPLE: usize = 256;
/// Fewer bytes than this are merged sooner than threads start.
const SHARED_BYTES: u64 = 1 << 20;

pub(crate) struct Runs<'a> {
    pub(super) order: Order,
    /// What folds equal keys. Without it there are none.
    program: Option<&'a Program>,
    entry_bytes: usize,
    pub(super) memory: Memory,
    seed: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    runs: Vec<Run>,
    least_hashes: BTreeSet<u64>,
    /// The entries that the last merge of all runs left, which bounds the work if the sample misleads.
    merged_entries: u64,
    /// Why keys were lost.
    failure: Option<String>,
}

impl<'a> Runs<'a> {
    pub(crate) fn new(
        order: Order,
        program: Option<&'a Program>,
        entry_bytes: usize,
        memory: Memory,
    ) -> Self {
        let seed = RandomState::new().hash_one(0);
        Runs { order, program, entry_bytes, memory, seed, state: Mutex::default() }
    }

    pub(crate) fn has_words(&self) -> bool {
        !self.order.word_offsets.is_empty()
    }

    pub(crate) fn sorter(&self) -> Sorter<'a> {
        Sorter::new(self.order.clone(), self.program, self.memory.batch_bytes())
    }

    /// Sorts the entries into a run, and returns how many keys they have. They are then of no use.
    pub(crate) fn add(&self, unsorted: &mut Batch, sorter: &mut Sorter) -> usize {
        let added =
            self.check().and_then(|()| self.tidy()).and_then(|()| self.keep(unsorted, sorter));
        added.unwrap_or_else(|error| {
            self.state().failure = Some(error.to_string());
            0
        })
    }

    /// Fails if any keys could not be kept.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.state().failure.clone().map_or(Ok(()), |cause| Err(io::Error::other(cause)))
    }

    fn keep(&self, unsorted: &mut Batch, sorter: &mut Sorter) -> io::Result<usize> {
        let mut run = Run::new(self.entry_bytes);
        for batch in sorter.sort(unsorted) {
            self.sample(&batch);
            run.push(batch, &self.memory)?;
        }
        let keys = run.entries;
        self.state().runs.extend((keys > 0).then_some(run));
        Ok(keys as usize)
    }

    /// Merges runs, if that would save much room.
    fn tidy(&self) -> io::Result<()> {
        let mut state = self.state();
        let entries: u64 = state.runs.iter().map(|run| run.entries).sum();
        let repeat = entries / MAX_COPIES > state.keys().max(state.merged_entries);
        if !repeat && state.runs.len() < MAX_RUNS {
            return Ok(());
        }
        state.runs.sort_by_key(|run| std::cmp::Reverse(run.entries));
        let runs = state.runs.split_off(if repeat { 0 } else { MAX_RUNS / 2 });
        // The lock is kept, or the other threads would make runs faster than one can merge them.
        let merged = self.merge(runs, 1)?;
        if repeat {
            state.merged_entries = merged.entries;
        }
        state.runs.push(merged);
        Ok(())
    }

    /// Makes one run of all.
    pub(super) fn finish(&self, threads: usize) -> io::Result<Run> {
        self.check()?;
        let runs = std::mem::take(&mut self.state().runs);
        self.merge(runs, threads)
    }

    fn merge(&self, mut runs: Vec<Run>, threads: usize) -> io::Result<Run> {
        let mut merged = Run::new(self.entry_bytes);
        if runs.len() <= 1 {
            return Ok(runs.pop().unwrap_or(merged));
        }
        let bytes = runs.iter().map(|run| run.entries).sum::<u64>() * self.entry_bytes as u64;
        in_order(
            if bytes < SHARED_BYTES { 1 } else { threads },
            stretches(runs, &self.order, self.memory.batch_bytes())?,
            || self.sorter(),
            |sorter, stretch| stretch.map(|mut stretch| sorter.sort(&mut stretch)),
            |sorted| sorted?.into_iter().try_for_each(|batch| merged.push(batch, &self.memory)),
        )?;
        Ok(merged)
    }

    fn sample(&self, batch: &Batch) {
        let bound = self.state().bound().unwrap_or(u64::MAX);
        let mix = |hash: u64, digit: u64| {
            let product = u128::from(hash ^ digit) * 0x9e37_79b9_7f4a_7c15;
            (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        let mut least: Vec<u64> = if self.order.sign_of_number.is_some() {
            let number = |entry: &[u8]| u64::from_le_bytes(entry.as_chunks().0[0]);
            batch
                .entries()
                .map(|entry| mix(self.seed, number(entry)))
                .filter(|&it| it < bound)
                .collect()
        } else {
            let (mut hashes, mut digits) = (vec![self.seed; batch.len()], vec![0; batch.len()]);
            for digit in &self.order.digits {
                digit.of_each(batch, 0, &mut digits);
                hashes.iter_mut().zip(&digits).for_each(|(hash, &digit)| *hash = mix(*hash, digit));
            }
            hashes.into_iter().filter(|&it| it < bound).collect()
        };
        if least.len() > SAMPLE {
            least.select_nth_unstable(SAMPLE);
        }
        let hashes = &mut self.state().least_hashes;
        hashes.extend(least.into_iter().take(SAMPLE));
        while hashes.len() > SAMPLE {
            hashes.pop_last();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// The greatest hash of a full sample.
    fn bound(&self) -> Option<u64> {
        self.least_hashes.last().copied().filter(|_| self.least_hashes.len() == SAMPLE)
    }

    /// About how many distinct keys there are.
    fn keys(&self) -> u64 {
        let sampled = self.least_hashes.len() as u64;
        self.bound().map_or(sampled, |bound| u64::MAX / (bound / sampled).max(1))
    }
}
