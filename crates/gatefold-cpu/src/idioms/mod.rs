//! Recognises kinds of `map` that library code runs much faster than a record at a time.
//!
//! | Idiom | What the job emits | What runs |
//! |---|---|---|
//! | [`counts`] | Pairs that each depend on one byte of the record | A count of each byte's values |
//! | [`nearest`] | Sums for the table's row that is nearest to the record | A search in floats, with near ties settled exactly |
//! | [`products`] | Products of the record's numbers, or their sums with weights | An exact matrix product |
//!
//! The last two are found by [`trace`], which runs `map` once on an unknown record. No idiom needs
//! rustc, so native code and the vector program gain alike.

mod adding;
mod counts;
mod factor;
mod nearest;
mod products;
#[cfg(test)]
mod tests;
mod trace;

use std::sync::Arc;

use gatefold_ir::{Contents, Job, Splitter};

use self::counts::Counts;
use self::nearest::Nearest;
use self::products::{Gram, Linear};
use crate::shape::Shape;
use crate::span::Span;

/// Takes some pairs.
type Take<'a> = &'a mut dyn FnMut(&[u8]);

/// A job's `map` for one table. It cannot fault.
pub(crate) trait Idiom: Send + Sync {
    /// The name of its kind.
    fn name(&self) -> &'static str;

    /// How many pairs `map` emits for each record.
    fn pairs_per_record(&self) -> usize;

    /// Whether it folds the pairs of several records into one.
    fn folds(&self) -> bool {
        true
    }

    /// Starts one thread's work.
    fn start(self: Arc<Self>) -> Box<dyn IdiomMapper>;
}

/// One thread's means to run an [`Idiom`].
pub(crate) trait IdiomMapper: Send {
    /// Gives `take` the records' pairs, some at a time, or holds them back in order to fold more.
    fn map(&mut self, records: Span, shape: &Shape, take: Take);

    /// Whether it has been faster on the records so far than the job's own `map` would be.
    fn pays(&self) -> bool {
        true
    }

    /// Gives `take` the pairs that it has held back.
    fn drain(&mut self, _shape: &Shape, _take: Take) {}
}

/// Returns `None` unless `map` is of a known kind, and large enough to gain.
pub(crate) fn find(job: &Job, shape: &Shape, table: &Contents) -> Option<Arc<dyn Idiom>> {
    fn shared(idiom: impl Idiom + 'static) -> Arc<dyn Idiom> {
        Arc::new(idiom)
    }
    let Splitter::Rows(_) = job.splitter else { return None };
    Counts::new(job, shape, table).map(shared).or_else(|| {
        let pairs = trace::pairs(&job.map, &shape.memories, table)?;
        (Nearest::new(&pairs, &job.reduce, shape).map(shared))
            .or_else(|| Gram::new(&pairs, &job.reduce, shape).map(shared))
            .or_else(|| Linear::new(&pairs, shape).map(shared))
    })
}
