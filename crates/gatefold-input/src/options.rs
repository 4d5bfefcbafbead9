//! What a reader is told about its inputs.

use std::sync::Arc;

use gatefold_ir::Kernel;

use crate::{Encoding, Error, Spellings, TableFormat, TableOptions};

/// How to read the files.
#[derive(Clone, Debug)]
pub struct Options {
    /// The encoding of files without a byte-order mark; UTF-8 if none is given.
    pub encoding: Option<Encoding>,
    /// What separates a table's fields; found from each file's first rows if none is given.
    pub delimiter: Option<u8>,
    /// The size to aim for in a chunk. One grows to hold a longer record.
    pub chunk_bytes: usize,
    /// Whether each chunk's start must be exact, and sequences' names kept. Text and tables are
    /// then prepared by the reader itself, on one thread.
    pub origins: bool,
    /// How many threads decode images, or parse a table for [`crate::Numbers`].
    pub threads: usize,
    /// The columns that [`Format::Numbers`] takes; all, if none are given.
    pub columns: Vec<String>,
    /// What text must not hold, if its windows are searched for patterns.
    pub spellings: Option<Arc<Spellings>>,
    /// The kernel that takes a table's rows, if rows for which it can neither emit nor fault may be
    /// left out. None are if there are `origins`.
    pub map: Option<Arc<Kernel>>,
    /// The rest of what is said about tables.
    pub tables: TableOptions,
}

impl Options {
    /// Whether the user has said that a file's bytes mean nothing but themselves.
    pub fn is_raw(&self) -> bool {
        self.tables.format == Some(TableFormat::Raw)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(0 | b'"' | b'\n' | b'\r' | 0x80..) = self.delimiter {
            let rule = "the delimiter must be an ASCII character other than a quote or a line end";
            return Err(Error::Option(rule.to_owned()));
        }
        Ok(())
    }
}

impl Default for Options {
    fn default() -> Options {
        // Small enough to stay in a core's own cache from reading to counting.
        Options {
            encoding: None,
            delimiter: None,
            chunk_bytes: 256 << 10,
            origins: false,
            threads: 1,
            columns: Vec::new(),
            spellings: None,
            map: None,
            tables: TableOptions::default(),
        }
    }
}
