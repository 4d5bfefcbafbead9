//! The sealed worker: a job's core between a frame opener and a frame sealer, and the root that
//! gives them their keys. docs/internals/sealed-worker.md describes it.

mod assembly;
mod cipher;
mod root;
mod size;

pub(crate) use assembly::{add_root, logic};
pub use root::root_sources;
pub(crate) use size::{BLOCK_BYTES, area, bills};
