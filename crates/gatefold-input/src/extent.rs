//! Parts of a file that are read only when they are needed, and straight to where they are needed.

use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::files::{Watched, read_at};
use crate::{Error, Progress};

/// A range of a regular file's bytes, which any thread may read.
///
/// As a [`Read`], it fills the caller's own buffer, which may be one for DMA. Its errors name the file.
#[derive(Clone)]
pub struct Extent {
    name: Arc<str>,
    file: Arc<Watched>,
    unread: Range<u64>,
}

impl Extent {
    /// How many of its bytes have yet to be read.
    pub fn bytes_left(&self) -> usize {
        (self.unread.end - self.unread.start) as usize
    }

    /// All of those bytes.
    pub fn into_bytes(self) -> Result<Vec<u8>, Error> {
        self.checked(read_at(&self.file.file, self.unread.start, self.bytes_left()))
    }

    /// A change of the file explains any error, and spoils whatever was read.
    fn checked<T>(&self, outcome: io::Result<T>) -> Result<T, Error> {
        self.file.check_unchanged().and(outcome).map_err(Error::at(&self.name))
    }
}

impl Read for Extent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.bytes_left());
        let outcome = self.file.file.read_exact_at(&mut buffer[..count], self.unread.start);
        self.unread.start += count as u64;
        if outcome.is_err() || count > 0 && self.unread.is_empty() {
            self.checked(outcome).map_err(io::Error::other)?;
        }
        Ok(count)
    }
}

/// Cuts a whole file into extents.
pub(crate) struct Extents {
    rest: Extent,
    progress: Progress,
    /// How far the progress has counted, which begins with what was read to tell the file's format.
    counted: u64,
}

impl Extents {
    pub(crate) fn new(name: Arc<str>, file: Watched, progress: &Progress, counted: u64) -> Self {
        let rest = Extent { name, unread: 0..file.size(), file: Arc::new(file) };
        Extents { rest, progress: progress.clone(), counted }
    }

    /// Takes this many bytes, or fewer at the end, unless none are left.
    pub(crate) fn cut(&mut self, bytes: usize) -> Option<Extent> {
        let Extent { name, file, unread } = &mut self.rest;
        let taken = unread.start..unread.end.min(unread.start + bytes as u64);
        unread.start = taken.end;
        self.progress.count_unread(taken.end.saturating_sub(self.counted));
        self.counted = self.counted.max(taken.end);
        (!taken.is_empty()).then(|| Extent {
            name: name.clone(),
            file: file.clone(),
            unread: taken,
        })
    }
}
