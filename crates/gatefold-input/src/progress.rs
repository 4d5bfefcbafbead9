//! Counts the bytes read, for other threads to watch.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// How far a reader has come. Clones follow the same reader.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub(crate) total: Option<u64>,
    pub(crate) stored: Counter,
    pub(crate) decompressed: Counter,
}

impl Progress {
    /// The size of all inputs on disk, unless one is a pipe.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    /// How many of those bytes have been read.
    pub fn done(&self) -> u64 {
        self.stored.0.load(Ordering::Relaxed)
    }

    /// How many bytes have been read, after decompression and before decoding.
    pub fn input_bytes(&self) -> u64 {
        self.decompressed.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Counter(Arc<AtomicU64>);

impl Counter {
    /// Counts what is read through the result.
    pub(crate) fn watch<R: Read>(&self, source: R) -> Counted<R> {
        Counted { source, counter: self.clone() }
    }
}

pub(crate) struct Counted<R> {
    source: R,
    counter: Counter,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.counter.0.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
