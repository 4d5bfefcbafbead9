//! The input of `dna --aligned`: each block of the sample, beside the reference's.

use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, panic, thread};

use anyhow::{Context, Result};
use gatefold_input::{Chunk, Options};
use gatefold_ir::{Origin, Records};

use super::reference::Reference;
use super::sample::{Sample, Sequence};
use crate::engine::Feed;

/// The letter that pads a block past the end of its sequence.
const NO_BASE: u8 = b'N';

/// Reads the sample, and pairs each of its blocks with the reference's at the same position.
pub(super) struct Pairs {
    pub inputs: Vec<PathBuf>,
    pub reference: Reference,
    pub options: Options,
    pub block: u64,
}

impl Pairs {
    /// Passes the pairs of blocks to `take`. Returns the number of bytes read, and the sample's
    /// sequences.
    pub fn feed(&self, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<(u64, Sample)> {
        // The reader pushes sequences and the job pulls chunks, so each needs a thread.
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(4);
            let (block, chunk_bytes) = (self.block as usize, self.options.chunk_bytes);
            let rows = RecordWriter { block, chunk_bytes, buffer: Vec::new(), sent: 0, sender };
            let reader = thread::Builder::new().spawn_scoped(scope, || self.pair_up(rows))?;
            let taken = take(Feed {
                chunks: &mut receiver.into_iter(),
                progress: None,
                is_repeatable: false,
            });
            taken.and(reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    }

    fn pair_up(&self, mut rows: RecordWriter) -> Result<(u64, Sample)> {
        let mut sample = Sample::empty(self.block);
        let mut input_bytes = self.reference.input_bytes;
        for path in &self.inputs {
            let (mut sequences, mut paired) = (Vec::new(), Ok(()));
            input_bytes += gatefold_input::sequences(path, &self.options, |name, bases| {
                if paired.is_ok() {
                    let partner = self.reference.partner(name, sequences.len(), bases.len());
                    paired = partner.map(|partner| rows.add(bases, partner));
                    sequences.push(Sequence { name: name.to_owned(), bases: bases.len() as u64 });
                }
            })?;
            paired.with_context(|| path.display().to_string())?;
            sample.add(path, sequences)?;
        }
        rows.send();
        Ok((input_bytes, sample))
    }
}

/// Packs pairs of blocks into the job's records, which are numbered consecutively across all files.
struct RecordWriter {
    block: usize,
    chunk_bytes: usize,
    buffer: Vec<u8>,
    sent: u64,
    sender: SyncSender<Chunk>,
}

impl RecordWriter {
    fn add(&mut self, sample: &[u8], reference: &[u8]) {
        for (sample_block, reference_block) in
            sample.chunks(self.block).zip(reference.chunks(self.block))
        {
            for bases in [sample_block, reference_block] {
                self.buffer.extend(bases);
                self.buffer.extend(std::iter::repeat_n(NO_BASE, self.block - bases.len()));
            }
            if self.buffer.len() >= self.chunk_bytes {
                self.send();
            }
        }
    }

    fn send(&mut self) {
        let (bytes, row) = (mem::take(&mut self.buffer), self.sent);
        self.sent += (bytes.len() / (2 * self.block)) as u64;
        if !bytes.is_empty() {
            let start = Origin { row, ..Origin::default() };
            // The engine drops the receiver only when it has an error of its own to report.
            let _ = self.sender.send(Records { bytes, start, ..Records::default() }.into());
        }
    }
}
