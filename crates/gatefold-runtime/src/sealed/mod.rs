//! Sealed jobs: the owner seals a bundle, the host runs its tasks, and the owner opens the results.

mod host;
mod notes;
mod open;
mod seal;

pub use host::{BuildCaching, Host, Limits, SILENCE, connect};
pub use open::Owner;
pub use seal::{fill, seal};
