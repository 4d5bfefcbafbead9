//! Counts the bytes read, for other threads to watch.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::files::Input;

/// Sequences' names and lengths.
type Sequences = Vec<(String, u64)>;

/// How far a reader has come. Clones follow the same reader.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub(crate) total: Option<u64>,
    pub(crate) stored: Counter,
    pub(crate) decompressed: Counter,
    inputs: Arc<[String]>,
    /// Those of each input.
    sequences: Arc<Mutex<Vec<Sequences>>>,
}

impl Progress {
    pub(crate) fn new(inputs: &[Input]) -> Progress {
        Progress {
            total: inputs.iter().map(|input| input.size).sum(),
            inputs: inputs.iter().map(Input::name).collect(),
            ..Progress::default()
        }
    }

    /// The inputs' names, in the order in which origins number them.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.to_vec()
    }

    /// The name, up to any white space, and the length in bases of each sequence read so far from
    /// this input. They are kept only with [`crate::Options::origins`].
    pub fn sequence_names(&self, input: u32) -> Vec<(String, u64)> {
        let all = self.sequences.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(input as usize).cloned().unwrap_or_default()
    }

    pub(crate) fn add_sequence(&self, input: u32, name: String, length: u64) {
        let mut all = self.sequences.lock().unwrap_or_else(PoisonError::into_inner);
        let inputs = all.len().max(input as usize + 1);
        all.resize_with(inputs, Vec::new);
        all[input as usize].push((name, length));
    }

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
