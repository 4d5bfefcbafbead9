//! Format 1: what bundles, job key files and board projects hold. docs/reference/format.md specifies it.
//!
//! Every later release must read these files. Designs are in postcard, which stores a field or a
//! variant by its position, and the rest is JSON, which stores it by its name. So nothing here may be
//! renamed or reordered, a new variant goes last, and a new field of a JSON type needs a default.

pub mod design;
mod ids;
pub mod ir;
pub mod job;
mod json;
pub mod key_file;
mod manifest;
pub mod notes;
pub mod project;
mod stages;
mod table_list;

pub use ids::{Fingerprint, TaskId};
pub use manifest::{Manifest, Task, TaskRole};
pub use stages::{Partitioning, Reducers, Stages};
