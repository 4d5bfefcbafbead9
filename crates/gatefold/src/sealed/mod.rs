//! Sealed jobs: the owner's two halves, and between them the host with its device.

mod host;
mod notes;
mod open;
mod seal;

pub use host::{BuildCaching, Host};
pub use open::{Opened, Owner};
pub use seal::{Reach, fill, seal};
