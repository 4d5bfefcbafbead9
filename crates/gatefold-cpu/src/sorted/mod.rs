//! Puts any number of entries in order within a bound on memory, and folds those with equal keys.
//!
//! Each tableful is sorted into a *run* of [`Batch`]es, which go to disk when [`Memory`] is used up.
//! The runs are merged a stretch of keys at a time, by the same sort, so that threads can share the work.

mod batch;
mod float_sums;
mod merge;
mod order;
mod radix;
mod run;
mod runs;
mod sorter;
mod store;
mod totals;

pub use batch::Batch;
pub(crate) use batch::Words;
pub use order::{Order, SortKey};
pub use run::Memory;
pub(crate) use runs::Runs;
pub(crate) use sorter::Sorter;
pub use totals::Totals;
