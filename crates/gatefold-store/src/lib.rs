//! Stores files, and publishes them atomically. This crate is internal to Gatefold: its interface may
//! change in any release.
//!
//! A [`Store`] holds named objects, such as a bundle's splits or a job's results. [`LocalFolder`] is
//! its one implementation, and the trait asks for nothing that object storage lacks.
//!
//! Nothing is ever seen half written. It is first a hidden *draft*, a [`DraftFile`] or a
//! [`DraftFolder`], which is renamed into place when it is whole. [`Outputs`] publishes several of a
//! user's files together. A draft is removed when it is dropped or at an [`interruption`].

#![forbid(unsafe_code)]

mod aligned;
mod draft_file;
mod draft_folder;
mod durability;
mod generated;
pub mod interruption;
mod local;
mod outputs;
mod paths;
mod store;
mod sweep;

pub use aligned::AlignedWriter;
pub use draft_file::{DraftFile, PUBLIC_MODE, SECRET_MODE, SyncedFile};
pub use draft_folder::{DraftFolder, OpenFolder, replace_folder};
pub use durability::{sync_files, sync_folder};
pub use local::LocalFolder;
pub use outputs::{Outputs, write_atomically};
pub use paths::{folder_of, is_same_file, real_path};
pub use store::{Object, Store, Upload};
