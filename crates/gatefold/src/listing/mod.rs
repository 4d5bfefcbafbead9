//! The rows that a run gives, whichever job made them, and the formats that they are written in.

mod batches;
mod cell;
mod columnar;
mod delimited;
mod file_type;
mod heading;
mod npy;
mod print;
mod sort;

pub use batches::{Batches, RowSource};
pub use cell::{Cell, decode};
pub use columnar::{write_arrow, write_parquet};
pub use file_type::FileType;
pub use heading::{Heading, Kind};
pub use npy::write_npy;
pub use print::{PageWriter, Printer, TextFormat};
pub use sort::{first_in_order, sort_keys};
