//! Reads a matrix that is stored column by column, one band of rows at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use bytes::Bytes;

/// The size of a band. Each column costs a seek for it.
const BAND_BYTES: usize = 8 << 20;

pub(super) struct Bands {
    file: File,
    rows: u64,
    columns: usize,
    row_bytes: usize,
    current: Band,
}

/// Some rows of every column, still one column after another.
#[derive(Default)]
pub(super) struct Band {
    pub(super) rows: Range<u64>,
    pub(super) bytes: Bytes,
}

impl Bands {
    pub(super) fn new(file: File, rows: u64, columns: usize, row_bytes: usize) -> Bands {
        Bands { file, rows, columns, row_bytes, current: Band::default() }
    }

    /// The band that has this row. It is empty if the row is the matrix's end.
    pub(super) fn with_row(&mut self, first: u64) -> io::Result<&Band> {
        if !self.current.rows.contains(&first) {
            let rows = (self.rows - first).min((BAND_BYTES / self.row_bytes).max(1) as u64);
            let size = (self.row_bytes / self.columns) as u64;
            let mut bytes = Vec::with_capacity(rows as usize * self.row_bytes);
            for column in 0..self.columns as u64 {
                self.file.seek(SeekFrom::Start((column * self.rows + first) * size))?;
                let start = bytes.len();
                bytes.resize(start + (rows * size) as usize, 0);
                self.file.read_exact(&mut bytes[start..])?;
            }
            self.current = Band { rows: first..first + rows, bytes: bytes.into() };
        }
        Ok(&self.current)
    }
}
