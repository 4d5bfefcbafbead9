//! Tables of every format, for every job that reads one.
//!
//! [`open`] tells the format, and a [`plan`] finds the [`wanted`] columns. A [`survey`] of the first
//! rows decides how they spell numbers and dates. The format then cuts the file into [`block`]s. Any
//! thread can go through a block's [`cell`]s, and [`fill`] a job's columns or make [`numbers`] of them.

mod absent;
mod array;
mod arrow;
mod batch;
mod block;
mod cell;
mod choice;
mod decimal;
mod detect;
mod fill;
mod floats;
mod guard;
mod headings;
mod interchange;
mod json;
mod lines;
mod lists;
mod lookup;
mod npy;
mod numbers;
mod open;
mod parquet;
mod partitions;
mod plan;
mod raw;
mod records;
mod renamed;
mod scales;
mod scan;
mod seekable;
mod sequences;
mod summary;
mod survey;
mod text;
mod wanted;
mod widen;
mod workbook;

pub(crate) use absent::AlwaysAbsent;
pub use batch::Batch;
pub use decimal::Decimal;
pub use lookup::{Lookup, TableRows, table_rows};
pub use numbers::{NumberBlock, Numbers};
pub(crate) use records::{Rows, Table};
pub(crate) use renamed::Headers;
pub use wanted::Selection;
