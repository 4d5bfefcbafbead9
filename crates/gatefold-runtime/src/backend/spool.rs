//! Holds mappers' shuffles in temporary files, one for each partition, until the reducers run.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};
use gatefold_format::FRAME_BYTES;

use crate::executor::Source;

const CANNOT_WRITE: &str = "cannot keep the shuffles in a temporary file";

pub struct Spool(Vec<Partition>);

struct Partition {
    file: BufWriter<File>,
    size: u64,
    /// Where in the file each finished mapper's shuffle lies.
    shuffles: Vec<Range<u64>>,
}

impl Spool {
    pub fn new(partitions: u8) -> Result<Spool> {
        let partition = |_| {
            let file = BufWriter::new(tempfile::tempfile().context(CANNOT_WRITE)?);
            Ok(Partition { file, size: 0, shuffles: Vec::new() })
        };
        (0..partitions).map(partition).collect::<Result<_>>().map(Spool)
    }

    pub fn add(&mut self, partition: usize, bytes: &[u8]) -> Result<()> {
        let partition = self.0.get_mut(partition).context("the worker gave a stray shuffle")?;
        partition.size += bytes.len() as u64;
        partition.file.write_all(bytes).context(CANNOT_WRITE)
    }

    /// Ends the current mapper's shuffles, and returns their total size.
    pub fn end_mapper(&mut self) -> Result<u64> {
        let end = |Partition { file, size, shuffles }: &mut Partition| {
            let start = shuffles.last().map_or(0, |last| last.end);
            shuffles.push(start..*size);
            file.flush().context(CANNOT_WRITE).map(|()| *size - start)
        };
        self.0.iter_mut().map(end).sum()
    }

    /// These mappers' shuffles for one partition.
    pub fn shuffles(&self, partition: u8, mappers: Range<u32>) -> Vec<Shuffle<'_>> {
        let Partition { file, shuffles, .. } = &self.0[usize::from(partition)];
        let places = mappers.map(|mapper| shuffles[mapper as usize].clone());
        places.map(|unread| Shuffle { file: file.get_ref(), unread }).collect()
    }
}

pub struct Shuffle<'a> {
    file: &'a File,
    unread: Range<u64>,
}

impl Shuffle<'_> {
    pub fn unread_bytes(&self) -> u64 {
        self.unread.end - self.unread.start
    }
}

impl Source for Shuffle<'_> {
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<bool> {
        let (end, count) = (buffer.len(), self.unread_bytes().min(FRAME_BYTES as u64));
        buffer.resize(end + count as usize, 0);
        self.file.read_exact_at(&mut buffer[end..], self.unread.start)?;
        self.unread.start += count;
        Ok(count > 0)
    }
}
