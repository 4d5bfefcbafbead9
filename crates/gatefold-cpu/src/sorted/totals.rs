//! What is left when all pairs are folded.

use std::io;
use std::sync::Arc;

use gatefold_tools::in_order;

use super::run::Run;
use super::{Batch, Memory, Order, Runs, Sorter};

/// Each key with its value, in order. Some may lie on disk.
#[derive(Debug)]
pub struct Totals {
    pub(super) run: Run,
    order: Order,
    pub(super) memory: Memory,
    threads: usize,
}

impl Totals {
    pub(crate) fn of(runs: &Runs, threads: usize) -> io::Result<Totals> {
        let (order, memory) = (runs.order.clone(), runs.memory.clone());
        Ok(Totals { run: runs.finish(threads)?, order, memory, threads })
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

    /// All entries, some at a time.
    pub fn batches(&self) -> impl Iterator<Item = io::Result<Arc<Batch>>> {
        self.run.batches()
    }

    /// The same, for a reader that keeps them.
    pub fn into_batches(self) -> impl Iterator<Item = io::Result<Arc<Batch>>> {
        self.run.into_batches()
    }

    /// Replaces each batch's entries by those that `rewrite` returns, which have this size, the same
    /// keys or fewer, and the batch's words. Of several errors, the earliest batch's is returned.
    pub fn rewritten<E: From<io::Error> + Send>(
        self,
        entry_bytes: usize,
        rewrite: impl Fn(&Batch) -> Result<Vec<u8>, E> + Sync,
    ) -> Result<Totals, E> {
        let (threads, mut run) = (self.threads(), Run::new(entry_bytes));
        let rewrite = |(): &mut (), old: io::Result<Arc<Batch>>| {
            let old = old?;
            rewrite(&old).map(|entries| Batch { entries, entry_bytes, words: old.words.clone() })
        };
        in_order(
            threads,
            self.run.into_batches(),
            || (),
            rewrite,
            |new| Ok::<_, E>(run.push(new?, &self.memory)?),
        )?;
        Ok(Totals { run, ..self })
    }

    /// The same entries in another order. Any after the first `top` may be left out.
    pub fn sorted(self, order: Order, top: usize) -> io::Result<Totals> {
        let (entry_bytes, word_offsets) = (self.run.entry_bytes, order.word_offsets.clone());
        let share =
            self.memory.for_tables() / (entry_bytes + Sorter::BYTES_PER_ENTRY) * entry_bytes;
        let runs = Runs::new(order, None, entry_bytes, self.memory);
        let (mut sorter, mut unsorted) = (runs.sorter(), Batch::new(entry_bytes));
        // The last of the first `top` entries so far, alone in its batch.
        let mut bound: Option<Batch> = None;
        let mut batches = self.run.into_batches().peekable();
        while let Some(batch) = batches.next().transpose()? {
            match &bound {
                None => unsorted.adopt(&batch.entries, &batch, &word_offsets),
                Some(last) => (batch.entries())
                    .filter(|entry| {
                        runs.order.compare((entry, &batch), (&last.entries, last), 0).is_lt()
                    })
                    .for_each(|entry| unsorted.adopt(entry, &batch, &word_offsets)),
            }
            if unsorted.bytes() >= share.min(1 << 30) || batches.peek().is_none() {
                runs.add(&mut unsorted, &mut sorter);
                unsorted = Batch::new(entry_bytes);
            } else if unsorted.len() / 4 > top {
                let (sorted, mut last) = (sorter.sort(&mut unsorted), Batch::new(entry_bytes));
                let entries =
                    sorted.iter().flat_map(|batch| batch.entries().map(move |it| (it, batch)));
                let first = Vec::from_iter(entries.take(top.max(1)));
                unsorted = Batch::new(entry_bytes);
                first
                    .iter()
                    .for_each(|&(entry, batch)| unsorted.adopt(entry, batch, &word_offsets));
                first
                    .last()
                    .into_iter()
                    .for_each(|&(entry, batch)| last.adopt(entry, batch, &word_offsets));
                bound = Some(last);
            }
        }
        Totals::of(&runs, self.threads)
    }
}
