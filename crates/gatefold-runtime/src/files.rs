//! What goes into users' JSON files.

use std::io::{self, Write};

use serde::Serialize;

/// Fills a file with a value as indented JSON.
pub fn json(value: &impl Serialize) -> impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()> {
    move |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    }
}
