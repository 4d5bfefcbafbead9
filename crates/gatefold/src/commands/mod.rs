//! The commands.

mod design;
mod host;
mod owner;
mod run;
mod start;

pub use design::{build, check, plan};
pub use host::{exec, provision, tasks};
pub use owner::{open, seal};
pub use run::run;
pub use start::{doctor, jobs, new};
