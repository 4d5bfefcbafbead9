//! Counts the bytes read and the rows skipped, for other threads to watch.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use gatefold_tools::Notice;

use crate::conventions::Conventions;
use crate::files::Input;

/// Sequences' names and lengths.
type Sequences = Vec<(String, u64)>;

/// How far a reader has come. Clones follow the same reader.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub(crate) total: Option<u64>,
    pub(crate) stored: Counter,
    pub(crate) decompressed: Counter,
    pub(crate) skipped: Counter,
    pub(crate) conventions: Arc<Conventions>,
    inputs: Arc<[String]>,
    /// The sequences that each input has had.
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

    pub(crate) fn input_count(&self) -> usize {
        self.inputs.len()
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

    /// How many rows with a missing value have been dropped from the chunks parsed so far.
    pub fn skipped_rows(&self) -> u64 {
        self.skipped.0.load(Ordering::Relaxed)
    }

    /// The lines to show the user once all is parsed, which say how many rows were skipped.
    pub fn notes(&self) -> Vec<Notice> {
        let place =
            if let [only] = &self.inputs[..] { format!(" in {only}") } else { String::new() };
        match self.skipped_rows() {
            0 => Vec::new(),
            1 => vec![Notice::Note(format!("skipped 1 row with a missing value{place}"))],
            rows => vec![Notice::Note(format!("skipped {rows} rows with a missing value{place}"))],
        }
    }

    /// Counts bytes of a file that is not read as a stream.
    pub(crate) fn count_unread(&self, bytes: u64) {
        self.stored.add(bytes);
        self.decompressed.add(bytes);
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
    pub(crate) fn add(&self, count: u64) {
        self.0.fetch_add(count, Ordering::Relaxed);
    }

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
        self.counter.add(count as u64);
        Ok(count)
    }
}
