//! Reads a matrix that is stored column by column as if it were stored row by row.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

/// How much is turned into rows at a time. Each column costs a seek for it.
const BAND_BYTES: usize = 8 << 20;

pub(super) struct Transposed {
    file: File,
    rows: u64,
    columns: usize,
    row_bytes: usize,
    /// The first row after the band.
    next: u64,
    band: Cursor<Vec<u8>>,
}

impl Transposed {
    pub(super) fn new(file: File, rows: u64, columns: usize, row_bytes: usize) -> Transposed {
        Transposed { file, rows, columns, row_bytes, next: 0, band: Cursor::default() }
    }

    fn next_band(&mut self) -> io::Result<Vec<u8>> {
        let rows = (self.rows - self.next).min((BAND_BYTES / self.row_bytes).max(1) as u64);
        let size = self.row_bytes / self.columns;
        let (mut band, mut values) =
            (vec![0; rows as usize * self.row_bytes], vec![0; rows as usize * size]);
        for column in 0..self.columns {
            self.file
                .seek(SeekFrom::Start((column as u64 * self.rows + self.next) * size as u64))?;
            self.file.read_exact(&mut values)?;
            for (row, value) in band.chunks_exact_mut(self.row_bytes).zip(values.chunks_exact(size))
            {
                row[column * size..][..size].copy_from_slice(value);
            }
        }
        self.next += rows;
        Ok(band)
    }
}

impl Read for Transposed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.band.position() == self.band.get_ref().len() as u64 && self.next < self.rows {
            self.band = Cursor::new(self.next_band()?);
        }
        self.band.read(buffer)
    }
}
