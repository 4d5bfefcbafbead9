//! What is left when all pairs are folded.

use std::io;

use gatefold_tools::in_order;

use super::run::Run;
use super::{Batch, Memory, Order, Runs, Sorter, StoredBatch};

/// Each key with its value, in order. Some may lie on disk.
#[derive(Debug)]
pub struct Totals {
    pub(super) run: Run,
    order: Order,
    pub(super) memory: Memory,
    threads: usize,
}

impl Totals {
    pub(crate) fn of(runs: &Runs) -> io::Result<Totals> {
        let (order, memory) = (runs.order.clone(), runs.memory.clone());
        Ok(Totals { run: runs.finish()?, order, memory, threads: runs.threads })
    }

    /// Adds totals whose keys all come after these.
    pub(crate) fn append(&mut self, later: Totals) {
        self.run.append(later.run);
    }

    /// The number of keys.
    pub fn len(&self) -> u64 {
        self.run.entries
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Their order.
    pub fn order(&self) -> &Order {
        &self.order
    }

    /// How many threads are worth starting to go through them.
    pub fn threads(&self) -> usize {
        let batches = self.len() * self.run.entry_bytes as u64 / self.memory.batch_bytes() as u64;
        self.threads.min(usize::try_from(batches / 2).unwrap_or(usize::MAX))
    }

    /// All entries, in batches that threads can read side by side.
    pub fn stored_batches(&self) -> &[StoredBatch] {
        &self.run.batches
    }

    /// All entries, some at a time.
    pub fn batches(&self) -> impl Iterator<Item = io::Result<Batch>> {
        self.run.batches.iter().map(StoredBatch::read)
    }

    /// The same, for a reader that keeps them.
    pub fn into_batches(self) -> impl Iterator<Item = io::Result<Batch>> {
        self.run.into_batches()
    }

    /// Replaces each batch's entries by those that `rewrite` returns, which have this size, only
    /// the batch's keys, and its words. Of several errors, the earliest batch's is returned.
    pub fn rewritten<E: From<io::Error> + Send>(
        self,
        entry_bytes: usize,
        rewrite: impl Fn(&Batch) -> Result<Vec<u8>, E> + Sync,
    ) -> Result<Totals, E> {
        let (threads, mut run) = (self.threads(), Run::new(entry_bytes));
        let rewrite = |(): &mut (), old: StoredBatch| {
            let old = { old }.read()?;
            let new = Batch { entries: rewrite(&old)?, entry_bytes, words: old.words };
            Ok::<_, E>(StoredBatch::new(&new, &self.memory)?)
        };
        let batches = self.run.batches.into_iter();
        in_order(threads, batches, || (), rewrite, |new| new.map(|new| run.push(new)))?;
        Ok(Totals { run, ..self })
    }

    /// The same entries in another order. Any after the first `top` may be left out.
    pub fn sorted(self, order: Order, top: usize) -> io::Result<Totals> {
        let (entry_bytes, word_offsets) = (self.run.entry_bytes, order.word_offsets.clone());
        let share =
            self.memory.for_tables() / (entry_bytes + Sorter::BYTES_PER_ENTRY) * entry_bytes;
        let runs = Runs::new(order, None, entry_bytes, self.memory, self.threads);
        let (mut sorter, mut unsorted) = (runs.sorter(), Batch::new(entry_bytes));
        // The last of the first `top` entries so far, alone in its batch.
        let mut bound: Option<Batch> = None;
        for batch in self.run.into_batches() {
            let batch = batch?;
            match &bound {
                None => unsorted.adopt(&batch.entries, &batch, &word_offsets),
                Some(last) => (runs.order.before(&batch, (&last.entries, last)))
                    .for_each(|entry| unsorted.adopt(entry, &batch, &word_offsets)),
            }
            if unsorted.bytes() >= share.min(1 << 30) {
                runs.add(&mut unsorted, &mut sorter)?;
                unsorted.clear();
            } else if unsorted.len() / 4 > top {
                let mut first = Batch::new(entry_bytes);
                sorter.sort(&mut unsorted, &mut |batch| {
                    let wanted = (top.max(1) - first.len()).min(batch.len());
                    first.adopt(&batch.entries[..wanted * entry_bytes], batch, &word_offsets);
                });
                bound = Some(first.only(first.len() - 1, &word_offsets));
                unsorted = first;
            }
        }
        runs.add(&mut unsorted, &mut sorter)?;
        drop((sorter, unsorted));
        Totals::of(&runs)
    }
}
