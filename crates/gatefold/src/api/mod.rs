//! The library's interface. Every later release must keep it, so it shows no type of another crate.

mod job;
mod machine;
mod owner;
mod rows;
mod value;

use std::path::{Path, PathBuf};

pub use job::{Job, Source};
pub use machine::{Machine, provision};
pub use owner::Owner;
pub use rows::Rows;
pub use value::Value;

use crate::Error;

/// Collects paths, of which there must be one at least. `each` is what the error calls one.
fn paths(given: impl IntoIterator<Item: AsRef<Path>>, each: &str) -> Result<Vec<PathBuf>, Error> {
    let paths: Vec<PathBuf> = given.into_iter().map(|path| path.as_ref().to_owned()).collect();
    if paths.is_empty() {
        Err(Error::usage(format!("give at least one {each}")))
    } else {
        Ok(paths)
    }
}

/// Has the allocator keep the memory of one chunk of input for the next, without which a cheap job
/// takes twice as long. The command sets glibc's thresholds for that, but a library must not. glibc
/// raises them by itself when a large block is freed, unless the program has chosen its own.
fn keep_chunks() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}
