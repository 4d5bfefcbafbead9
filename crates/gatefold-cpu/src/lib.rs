//! Runs jobs on the CPU, and folds pairs for every back end. This crate is internal to Gatefold:
//! its interface may change in any release.
//!
//! A [`Program`] holds the two parts that differ between jobs: mapping a block of records to pairs,
//! and reducing a block of pairs into a table's entries. The splitters and the table are
//! library code. A [`Pass`] joins them on many threads, and ends in sorted [`Totals`]. [`work`] runs
//! one task as a hardware worker would, for a sealed job.

mod background;
mod carried;
mod compile;
mod cutter;
mod direct;
mod engine;
mod fusion;
mod generate;
mod guards;
mod idioms;
mod large_pages;
mod long_words;
mod mapper;
mod memories;
mod native;
mod ordered;
mod pipeline;
mod probing;
mod program;
mod repeats;
mod search;
mod shape;
mod shared;
mod sorted;
mod span;
mod spill_buffer;
mod split;
mod table;
mod threads;
mod tokenise;
mod vector;
mod worker;

pub use background::COMPILER_PATIENCE;
pub use cutter::Cutter;
pub use engine::{Allowance, Error, Gathering, Pass};
pub use mapper::Counts;
pub use program::Program;
pub use sorted::{Batch, Memory, Order, SortKey, StoredBatch, Totals};
pub use worker::{Sink, Task, Worked, work};
