//! Collects the entries of all threads into sorted runs, and merges those when they are many or repeat
//! each other.

use std::io;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use gatefold_tools::in_order;

use super::merge::stretches;
use super::partitions::{Limits, Partition, Partitions};
use super::run::{Run, StoredBatch};
use super::sketch::Sketch;
use super::{Batch, Memory, Order, Sorter};
use crate::Program;

/// The most runs that are kept apart. Merging holds a batch of each.
const MAX_RUNS: usize = 256;
/// Runs are merged when they hold each key about this often.
const MAX_COPIES: u64 = 3;
/// Fewer bytes than this are merged sooner than threads start.
const SHARED_BYTES: u64 = 1 << 20;

pub(crate) struct Runs<'a> {
    pub(super) order: Order,
    /// What folds equal keys. Without it there are none.
    program: Option<&'a Program>,
    pub(super) entry_bytes: usize,
    pub(super) memory: Memory,
    pub(super) threads: usize,
    /// They are started by the first large tableful, and then take all others, unless they prove lopsided.
    pub(super) partitions: OnceLock<Partitions>,
    sketch: Sketch,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    runs: Vec<Run>,
    /// The last entry of the last run, if that may still grow.
    open_end: Option<Batch>,
    /// The entries that the last merge of all runs left, which bounds the work if the sketch misleads.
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
        threads: usize,
    ) -> Self {
        let (partitions, sketch, state) = (OnceLock::new(), Sketch::new(), Mutex::default());
        Runs { order, program, entry_bytes, memory, threads, partitions, sketch, state }
    }

    pub(crate) fn has_words(&self) -> bool {
        !self.order.word_offsets.is_empty()
    }

    /// Whether its entries themselves are sorted, which is several times as fast as sorting their indices.
    pub(crate) fn moves_entries(&self) -> bool {
        self.sorter().moves_entries(self.entry_bytes)
    }

    pub(super) fn sorter(&self) -> Sorter<'a> {
        Sorter::new(self.order.clone(), self.program, self.memory.batch_bytes())
    }

    /// Fails if any keys could not be kept.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.state().failure.clone().map_or(Ok(()), |cause| Err(io::Error::other(cause)))
    }

    /// Notes that keys were lost.
    pub(super) fn fail(&self, cause: io::Error) {
        self.state().failure = Some(cause.to_string());
    }

    /// The partitions, if they are in use or this tableful is a reason to start them.
    pub(super) fn partitions_for(&self, unsorted: &Batch) -> Option<&Partitions> {
        let partitions = self.partitions.get().or_else(|| {
            let limits = Limits::new(&self.memory, self.threads, self.entry_bytes);
            // A long word's handle means nothing outside its batch. Keys that follow the input's order
            // make runs that seldom overlap, and would all fall beyond the partitions' ranges.
            let suits = limits.suit(unsorted.len())
                && !self.has_words()
                && self.program.is_some_and(|program| !program.job.local_keys)
                && !self.order.ascends(unsorted);
            let digit = *self.order.digits.first().filter(|_| suits)?;
            let start = || Partitions::new(digit, unsorted, limits, self.memory.clone());
            Some(self.partitions.get_or_init(start))
        });
        partitions.filter(|partitions| !partitions.is_lopsided())
    }

    /// Sorts the entries into a run, and returns how many keys they have. They are then of no use.
    pub(super) fn add(&self, unsorted: &mut Batch, sorter: &mut Sorter) -> io::Result<usize> {
        if unsorted.entries.is_empty() {
            return Ok(0);
        }
        self.tidy(&mut self.state())?;
        let (mut first, mut last, words) = (None, None, &self.order.word_offsets);
        let batches = self.sort(unsorted, sorter, |batch| {
            self.count_keys(batch);
            first.get_or_insert_with(|| batch.only(0, words));
            last = Some(batch.only(batch.len() - 1, words));
        })?;
        let keys = batches.iter().map(StoredBatch::entries).sum();
        let mut state = self.state();
        // Entries that come after all of the last run's continue it, which spares a merge.
        let follows = |(end, first): (Batch, Batch)| {
            self.order.compare((&end.entries, &end), (&first.entries, &first), 0).is_lt()
        };
        if !std::mem::replace(&mut state.open_end, last).zip(first).is_some_and(follows) {
            state.runs.push(Run::new(self.entry_bytes));
        }
        let run = state.runs.last_mut().expect("one is open");
        batches.into_iter().for_each(|batch| run.push(batch));
        Ok(keys)
    }

    /// Sorts the partitions into a run if they are full. Other threads wait, and new ones use their cores.
    pub(super) fn make_room(&self, partitions: &Partitions) -> io::Result<()> {
        if !partitions.is_full() {
            return Ok(());
        }
        let mut state = self.state();
        if partitions.is_full() {
            state.open_end = None;
            state.runs.push(self.drain(partitions, |batch| self.count_keys(batch))?);
            self.tidy(&mut state)?;
        }
        Ok(())
    }

    /// Makes one run of all.
    pub(super) fn finish(&self) -> io::Result<Run> {
        self.check()?;
        let mut runs = std::mem::take(&mut *self.state()).runs;
        runs.extend(self.partitions.get().map(|own| self.drain(own, |_| ())).transpose()?);
        self.merge(runs)
    }

    /// Merges runs, if that would save much room. The lock on the state is kept meanwhile, or the other
    /// threads would make runs faster than they can be merged.
    fn tidy(&self, state: &mut State) -> io::Result<()> {
        let entries: u64 = state.runs.iter().map(|run| run.entries).sum();
        let keys = self.sketch.keys().max(state.merged_entries);
        let repeat = self.program.is_some() && entries / MAX_COPIES > keys;
        if !repeat && state.runs.len() < MAX_RUNS {
            return Ok(());
        }
        state.open_end = None;
        state.runs.sort_by_key(|run| std::cmp::Reverse(run.entries));
        let merged = self.merge(state.runs.split_off(if repeat { 0 } else { MAX_RUNS / 2 }))?;
        if repeat {
            state.merged_entries = merged.entries;
        }
        state.runs.push(merged);
        Ok(())
    }

    fn drain(&self, partitions: &Partitions, inspect: impl Fn(&Batch) + Sync) -> io::Result<Run> {
        let read = |group: Vec<Partition>, stretch: &mut Batch| {
            stretch.entries.clear();
            group.into_iter().try_for_each(|partition| partition.read(stretch))
        };
        let groups = partitions.take(self.entry_bytes).into_iter();
        self.sort_each(self.threads, groups, read, inspect)
    }

    fn merge(&self, mut runs: Vec<Run>) -> io::Result<Run> {
        if runs.len() <= 1 {
            return Ok(runs.pop().unwrap_or(Run::new(self.entry_bytes)));
        }
        let bytes = runs.iter().map(|run| run.entries).sum::<u64>() * self.entry_bytes as u64;
        self.sort_each(
            if bytes < SHARED_BYTES { 1 } else { self.threads },
            stretches(runs, &self.order, self.memory.batch_bytes())?,
            |taken, stretch| taken.map(|taken| *stretch = taken),
            |_| (),
        )
    }

    /// Makes a run from stretches of keys that follow each other. `read` gives the entries of one.
    fn sort_each<T>(
        &self,
        threads: usize,
        stretches: impl Iterator<Item = T> + Send,
        read: impl Fn(T, &mut Batch) -> io::Result<()> + Sync,
        inspect: impl Fn(&Batch) + Sync,
    ) -> io::Result<Run> {
        let mut run = Run::new(self.entry_bytes);
        in_order(
            threads,
            stretches,
            || (self.sorter(), Batch::new(self.entry_bytes)),
            |(sorter, unsorted), stretch| {
                read(stretch, unsorted)?;
                self.sort(unsorted, sorter, &inspect)
            },
            |sorted| sorted.map(|sorted| sorted.into_iter().for_each(|batch| run.push(batch))),
        )?;
        Ok(run)
    }

    /// Sorts and stores entries. `inspect` sees each sorted batch.
    fn sort(
        &self,
        unsorted: &mut Batch,
        sorter: &mut Sorter,
        mut inspect: impl FnMut(&Batch),
    ) -> io::Result<Vec<StoredBatch>> {
        let mut stored = Vec::new();
        sorter.sort(unsorted, &mut |batch| {
            inspect(batch);
            stored.push(StoredBatch::new(batch, &self.memory));
        });
        stored.into_iter().collect()
    }

    /// Shows the sketch a batch of a new run, if keys can come again.
    fn count_keys(&self, batch: &Batch) {
        if self.program.is_some() {
            self.sketch.add(batch, &self.order);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
