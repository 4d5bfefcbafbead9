//! Gatefold's stored and wire formats. This crate is internal: its interface may change in any
//! release, but the bytes that it describes may not. It depends on no other crate of Gatefold.
//!
//! The compiler, the driver and the cryptography must agree on these, and none depends on another:
//! the frames of a sealed stream, a worker's output [`stream`] and its [`Register`]s, the register
//! [`map`] of the shell around it, and the [`RsaNumbers`] in its key store.
//!
//! [`v1`] has the types of the files that users keep. Other crates' structs are never serialised into
//! those files. They implement [`Stored`], and so are free to change.

#![forbid(unsafe_code)]

mod convert;
mod frame;
mod key_store;
pub mod map;
mod registers;
mod shell_config;
pub mod socket;
mod source_file;
pub mod stream;
pub mod v1;

pub use convert::Stored;
pub use frame::*;
pub use key_store::RsaNumbers;
pub use registers::{Counters, Register};
pub use shell_config::{ShellConfig, WorkerId, design_id};
pub use source_file::SourceFile;
pub use stream::StreamFormat;
