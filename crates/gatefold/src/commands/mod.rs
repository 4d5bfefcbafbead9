//! The commands.

mod design;
mod run;
mod start;

pub use design::{build, check};
pub use run::run;
pub use start::{doctor, jobs, new};
