//! Tables.

mod options;

pub use options::{DateOrder, DecimalMark, Missing, Rename, TableFormat, TableOptions};
