//! Sealed jobs: the owner seals a bundle, the host runs its tasks, and the owner opens the results.

mod host;
mod notes;
mod open;
mod seal;

pub use host::{Host, Launcher, Limits, connect, listen, receive_stand_in};
pub use open::Owner;
pub use seal::{fill, seal};
