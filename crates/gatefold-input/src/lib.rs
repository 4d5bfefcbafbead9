//! Turns users' files into record streams. This crate is internal to Gatefold: its interface may
//! change in any release.
//!
//! A [`Reader`] does only what must be done in order: it decompresses, decodes, and cuts each file
//! between two records. The rest is left to [`Chunk::records`], which any thread may run.

mod cell;
mod character;
mod error;
mod files;
mod header;
mod options;
mod progress;
mod reader;
mod rows;
mod scan;
mod source;
mod words;

pub use error::Error;
pub use options::{Encoding, Format, Options};
pub use progress::Progress;
pub use reader::{Chunk, Reader};
pub use words::Words;
