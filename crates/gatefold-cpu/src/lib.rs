//! Runs jobs on the CPU, and folds pairs for every back end. This crate is internal to Gatefold:
//! its interface may change in any release.
//!
//! A [`Program`] holds the two parts that differ between jobs: mapping a block of records to pairs,
//! and reducing a block of pairs into a table's entries. The splitters and the table are
//! library code. A [`Folder`] joins them for one thread, and [`run`] for many. [`work`] runs one task
//! as a hardware worker would, for a sealed job.

mod compile;
mod cutter;
mod engine;
mod folder;
mod generate;
mod interpreted;
mod long_words;
mod memories;
mod native;
mod program;
mod shape;
mod split;
mod table;
mod tokenise;
mod totals;
mod worker;

pub use cutter::Cutter;
pub use engine::{Error, run};
pub use folder::{Counts, Folder};
pub use program::Program;
pub use totals::Totals;
pub use worker::{Sink, Task, Worked, work};
