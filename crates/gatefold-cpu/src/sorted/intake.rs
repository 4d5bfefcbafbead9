//! One thread's way of adding entries to the runs that all threads share.

use std::io;
use std::sync::Arc;

use super::partitions::Dealer;
use super::{Batch, Runs, Sorter};

/// It may hold some entries back until it is dropped.
pub(crate) struct Intake<'a> {
    runs: Arc<Runs<'a>>,
    sorter: Sorter<'a>,
    dealer: Dealer,
}

impl<'a> Intake<'a> {
    pub(crate) fn new(runs: Arc<Runs<'a>>) -> Self {
        Intake { sorter: runs.sorter(), dealer: Dealer::default(), runs }
    }

    /// Takes entries, which are then of no use. If it sorts them now, it returns how many keys they have.
    /// [`Runs::check`] tells of any failure.
    pub(crate) fn add(&mut self, unsorted: &mut Batch) -> Option<usize> {
        self.try_add(unsorted).map_err(|cause| self.runs.fail(cause)).ok()?
    }

    /// Takes all the entries that `give` gives its argument, and gathers them into batches.
    pub(crate) fn add_all(mut self, give: impl FnOnce(&mut dyn FnMut(&[u8]))) {
        let (mut batch, batch_bytes) =
            (Batch::new(self.runs.entry_bytes), self.runs.memory.batch_bytes());
        give(&mut |entries| {
            if batch.bytes() + entries.len() > batch_bytes {
                self.add(&mut batch);
                batch.clear();
            }
            batch.entries.extend_from_slice(entries);
        });
        self.add(&mut batch);
    }

    fn try_add(&mut self, unsorted: &mut Batch) -> io::Result<Option<usize>> {
        self.runs.check()?;
        let Some(partitions) = self.runs.partitions_for(unsorted) else {
            return self.runs.add(unsorted, &mut self.sorter).map(Some);
        };
        for first in (0..unsorted.len()).step_by(Dealer::STEP) {
            self.runs.make_room(partitions)?;
            self.dealer.deal(unsorted, first, partitions)?;
        }
        Ok(None)
    }
}

impl Drop for Intake<'_> {
    fn drop(&mut self) {
        let (dealer, runs) = (std::mem::take(&mut self.dealer), &self.runs);
        if let Some(partitions) = runs.partitions.get()
            && let Err(cause) = dealer.finish(runs.entry_bytes, partitions)
        {
            runs.fail(cause);
        }
    }
}
