//! Writes users' files so that none is ever seen half written.

use std::path::Path;

use anyhow::Result;
pub use gatefold_stock::write_atomically;

/// Writes a value as indented JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}
