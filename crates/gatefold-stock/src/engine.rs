//! What a stock job asks of whoever runs it.

use anyhow::Result;
use gatefold_input::{Chunk, Progress};
use gatefold_ir::{Contents, TableShape};

/// Runs job files on some back end.
pub trait Engine {
    /// Compiles a job file, with these values for its `const` and `type` items, and makes it the
    /// current one. Returns the shape of its table. The error may be a [`TableTooLarge`].
    fn load(
        &mut self,
        name: &str,
        source: &str,
        defines: &[(&str, String)],
    ) -> Result<Option<TableShape>>;

    /// Runs the current job once. `each` gets the leaves of every key and its value, in key order.
    fn round(
        &mut self,
        table: &Contents,
        chunks: &mut (dyn Iterator<Item = Chunk> + Send),
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()>;

    /// Says which reader the next round's chunks come from, for showing how far it has come.
    fn watch(&mut self, _progress: Progress) {}

    /// Tells the user something. The message begins with `note:` or `warning:`.
    fn tell(&self, message: &str);
}

/// The job's table does not fit the chip.
#[derive(Debug, thiserror::Error)]
#[error("the job's table is too large for the device, where at most {fits} rows fit")]
pub struct TableTooLarge {
    /// The greatest capacity that does.
    pub fits: usize,
}

/// Flags that are wrong together, or wrong for the job.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
