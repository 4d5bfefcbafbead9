//! A run's results: its totals as finished, ordered rows, and the formats that rows are written in.
//! This crate is internal to Gatefold: its interface may change in any release.
//!
//! [`Results`] checks a job's totals and applies its `finish`. A [`Table`] holds those, or the rows
//! that a stock job makes itself, and writes them in a [`Format`].

mod batches;
mod cell;
mod columnar;
mod delimited;
mod file_type;
mod heading;
mod npy;
mod print;
mod side_output;
mod sort;
mod spelling;
mod table;
mod totals;

pub use batches::RowSource;
pub use cell::{Cell, decode};
pub use file_type::{FileType, Format};
pub use heading::{Heading, Kind};
pub use side_output::write_side_output;
pub use sort::{first_in_order, sort_keys};
pub use table::{Rows, Table};
pub use totals::Results;
