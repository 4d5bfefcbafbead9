//! Frames a task's output, in the worker's format.

use std::io::Write;

use anyhow::Result;
use gatefold_cpu::Sink;
use gatefold_device::{Counters, Entry, StreamFormat};
use gatefold_seal::{Partitioner, Sealer, Shuffles};

pub struct Entries<W> {
    format: StreamFormat,
    entry: Vec<u8>,
    pub result: Sealer<W>,
    /// Where a mapper's pairs go, if software deals them out.
    shuffles: Option<(Partitioner, Shuffles)>,
}

impl<W: Write> Entries<W> {
    pub fn new(
        format: StreamFormat,
        result: Sealer<W>,
        shuffles: Option<(Partitioner, Shuffles)>,
    ) -> Self {
        Entries { format, entry: Vec::new(), result, shuffles }
    }

    pub fn add(&mut self, output: Entry) -> Result<()> {
        let Entries { format, entry, result, shuffles } = self;
        entry.clear();
        format.encode(output, entry);
        Ok(match (output, shuffles) {
            (Entry::Pair { key, .. }, Some((partitioner, shuffles))) => {
                partitioner
                    .add(key, entry, |to, frame, last| shuffles.send(to, frame, last, result))
            }
            _ => result.write(entry),
        }?)
    }

    pub fn finish(mut self, trailer: &Counters) -> Result<()> {
        if let Some((partitioner, mut shuffles)) = self.shuffles {
            partitioner
                .finish(|to, frame, last| shuffles.send(to, frame, last, &mut self.result))?;
        }
        self.entry.clear();
        self.format.encode_trailer(trailer, &mut self.entry);
        self.result.write(&self.entry)?;
        Ok(self.result.finish().map(drop)?)
    }
}

impl<W: Write + Send> Sink for Entries<W> {
    type Error = anyhow::Error;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<()> {
        self.add(Entry::Pair { key, accumulator })
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<()> {
        self.add(Entry::LongWord { text, end })
    }
}
