//! Reads a matrix row by row, from a file that holds it in slices of columns.

use std::fs::File;
use std::io;
use std::ops::Range;

use gatefold_input::read_at;

/// About how many bytes of rows are read at a time.
const BLOCK_BYTES: usize = 256 << 10;

/// A matrix whose entries take `BYTES` each. The file has every row of the first slice, then every row
/// of the second, and so on.
pub(super) struct SlicedMatrix<const BYTES: usize> {
    file: File,
    rows: u64,
    width: usize,
    /// The width of every slice but the last.
    slice_width: usize,
    /// Some whole rows.
    block: Vec<[u8; BYTES]>,
    /// The numbers of those that have not been taken, which are the block's last.
    waiting: Range<u64>,
}

impl<const BYTES: usize> SlicedMatrix<BYTES> {
    pub(super) fn new(file: File, rows: u64, width: usize, slice_width: usize) -> Self {
        SlicedMatrix { file, rows, width, slice_width, block: Vec::new(), waiting: 0..0 }
    }

    /// There must be one.
    pub(super) fn next_row(&mut self) -> io::Result<&[[u8; BYTES]]> {
        if self.waiting.is_empty() {
            self.read_block()?;
        }
        let left = (self.waiting.end - self.waiting.start) as usize;
        self.waiting.start += 1;
        Ok(&self.block[self.block.len() - left * self.width..][..self.width])
    }

    fn read_block(&mut self) -> io::Result<()> {
        let most = BLOCK_BYTES.div_ceil(self.width * BYTES) as u64;
        self.waiting.end = self.rows.min(self.waiting.start + most);
        let count = (self.waiting.end - self.waiting.start) as usize;
        self.block.resize(count * self.width, [0; BYTES]);
        for first in (0..self.width).step_by(self.slice_width) {
            let width = self.slice_width.min(self.width - first);
            let start = first as u64 * self.rows + self.waiting.start * width as u64;
            let bytes = read_at(&self.file, start * BYTES as u64, count * width * BYTES)?;
            for (row, part) in
                self.block.chunks_mut(self.width).zip(bytes.as_chunks().0.chunks(width))
            {
                row[first..][..width].copy_from_slice(part);
            }
        }
        Ok(())
    }
}
