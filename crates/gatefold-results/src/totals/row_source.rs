//! Hands out a run's totals a row at a time.

use std::io;

use gatefold_cpu::Batch;

use super::{Results, RowLayout};
use crate::{Cell, RowSource};

struct Cursor<B> {
    layout: RowLayout,
    batches: B,
    /// The batch under way, and the number of its next entry.
    batch: Option<Batch>,
    next: usize,
}

impl Results {
    pub(crate) fn into_row_source(self) -> impl RowSource {
        Cursor { layout: self.layout, batches: self.totals.into_batches(), batch: None, next: 0 }
    }
}

impl<B: Iterator<Item = io::Result<Batch>>> RowSource for Cursor<B> {
    fn next_row(&mut self, each: &mut dyn FnMut(Cell)) -> io::Result<bool> {
        loop {
            if let Some(batch) = &self.batch
                && let Some(entry) = batch.entries().nth(self.next)
            {
                self.layout.cells(entry, batch).for_each(each);
                self.next += 1;
                return Ok(true);
            }
            (self.batch, self.next) = (self.batches.next().transpose()?, 0);
            if self.batch.is_none() {
                return Ok(false);
            }
        }
    }
}
