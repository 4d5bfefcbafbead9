//! The vector program: a kernel as a list of operations on whole batches of records, with an
//! interpreter for it. It needs no tool, and starts at once.
//!
//! [`lower`] gives each value the narrowest lanes that hold its range, and [`allocate`] a register.
//! Each operation is one of the loops in [`kernels`], which the [`machine`] calls in turn. [`map`] and
//! [`reduce`] connect it to records and tables. Most jobs' `reduce` needs only the loops in [`fold`].

mod allocate;
mod emit;
mod floats;
mod fold;
mod instruction;
mod kernels;
mod lower;
mod machine;
mod map;
mod reduce;
mod registers;
mod sieve;

pub(crate) use map::{Destination, MapMachine, VectorMap};
pub(crate) use reduce::VectorReduce;
