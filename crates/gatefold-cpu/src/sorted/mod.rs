//! Puts any number of entries in order within a bound on memory, and folds those with equal keys.
//!
//! Entries are sorted into *runs* of [`Batch`]es, which are packed, and go to disk when [`Memory`] is used
//! up. A run is made from one tableful, or from the partitions that many tablefuls were dealt into.
//! The runs are merged a stretch of keys at a time, by the same sort, so that threads can share the work.

mod batch;
mod dense;
mod float_sums;
mod indirect;
mod intake;
mod memory;
mod merge;
mod numbering;
mod order;
mod packing;
mod partitions;
mod radix;
mod run;
mod runs;
mod sketch;
mod sorter;
mod store;
mod totals;

pub use batch::Batch;
pub(crate) use batch::Words;
pub(crate) use intake::Intake;
pub use memory::Memory;
pub use order::{Order, SortKey};
pub use run::StoredBatch;
pub(crate) use runs::Runs;
pub(crate) use sorter::Sorter;
pub use totals::Totals;
