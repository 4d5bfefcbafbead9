//! Sealed jobs: the owner seals a bundle, the host runs its tasks, and the owner opens the results.

mod host;
mod notes;
mod open;
mod rounds;
mod seal;
mod target;

pub use host::{BuildCaching, Host};
pub use open::Owner;
pub use rounds::BundleRounds;
pub use seal::{fill, seal};
pub use target::BundleTarget;
