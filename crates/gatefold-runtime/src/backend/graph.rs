//! Walks the task graph of a clear run in this process: a task for each split, and in the separate
//! scheme then one for each reducer.

use std::iter::Peekable;

use anyhow::{Result, ensure};
use gatefold_device::Entry;
use gatefold_format::MAX_INPUTS;
use gatefold_hls::Traffic;
use gatefold_input::Extent;
use gatefold_ir::{Contents, Records};
use gatefold_seal::Partitioning;

use super::spool::{Shuffle, Spool};
use super::{Collector, Piece};
use crate::executor::{Executor, Sink, Source, Task};

pub struct TaskGraph {
    /// The executor that takes splits.
    first: Box<dyn Executor>,
    reducer: Option<(Box<dyn Executor>, Partitioning)>,
}

type Parsed = Result<Piece>;

impl TaskGraph {
    /// Takes the executors in the order that pairs pass through them.
    pub fn new(
        mut executors: impl Iterator<Item = Result<Box<dyn Executor>>>,
        partitioning: Option<Partitioning>,
    ) -> Result<TaskGraph> {
        let first = executors.next().expect("every scheme takes splits")?;
        Ok(TaskGraph { first, reducer: executors.next().transpose()?.zip(partitioning) })
    }

    /// Runs all tasks of one pass over the input, up to the first that fails.
    pub fn run(
        &mut self,
        table: &Contents,
        pieces: impl Iterator<Item = Parsed> + Send,
        collector: &mut Collector,
    ) -> Result<()> {
        let partitions = self.reducer.as_ref().map_or(0, |(_, it)| it.partitions());
        let (mut spool, mut pieces, mut splits) = (Spool::new(partitions)?, pieces.peekable(), 0);
        while let Some(first) = pieces.next().transpose()? {
            let Records { start, tail, .. } = first.records;
            let mut split = Split { first: Some(first), rest: &mut pieces, bytes: 0 };
            collector.begin_split(start);
            let task = Task::Map { table, start, tail, split: &mut split };
            let report = self.first.run(task, &mut ClearSink(collector, Some(&mut spool)))?;
            let (input_bytes, shuffle_bytes) = (split.bytes, spool.end_mapper()?);
            let traffic = Traffic { input_bytes, shuffle_bytes, ..Traffic::default() };
            collector.end_split(&report, traffic)?;
            splits += 1;
        }

        let Some((reducer, partitioning)) = &mut self.reducer else { return Ok(()) };
        for (partition, mappers) in partitioning.inputs(splits) {
            ensure!(mappers.len() <= MAX_INPUTS as usize, gatefold_seal::Error::TooManyInputs);
            let shuffles = spool.shuffles(partition, mappers);
            let input_bytes = shuffles.iter().map(Shuffle::unread_bytes).sum();
            let traffic =
                Traffic { input_bytes, inputs: shuffles.len() as u64, ..Traffic::default() };
            let shuffles = &mut shuffles
                .into_iter()
                .map(|shuffle| anyhow::Ok(Box::new(shuffle) as Box<dyn Source>));
            let report = reducer.run(Task::Reduce { shuffles }, &mut ClearSink(collector, None))?;
            collector.end_reducer(&report, traffic)?;
        }
        Ok(())
    }
}

/// The pieces of one split. Bad input ends the split and stays in `rest`, so that a fault in the
/// records before it is reported first.
struct Split<'a, I: Iterator> {
    first: Option<Piece>,
    rest: &'a mut Peekable<I>,
    /// How many bytes have been read.
    bytes: u64,
}

impl<I: Iterator<Item = Parsed>> Split<'_, I> {
    /// Takes the next piece, if the split has one and it is `wanted`.
    fn next_if(&mut self, wanted: impl Fn(&Piece) -> bool) -> Option<Piece> {
        let continues = |next: &Parsed| next.as_ref().is_ok_and(|it| !it.is_first && wanted(it));
        let piece = match self.first {
            Some(_) => self.first.take_if(|first| wanted(first)),
            None => self.rest.next_if(continues)?.ok(),
        }?;
        let unread = piece.unread.as_ref().map_or(0, Extent::bytes_left);
        self.bytes += (piece.bytes().len() + unread) as u64;
        Some(piece)
    }
}

impl<I: Iterator<Item = Parsed> + Send> Source for Split<'_, I> {
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<bool> {
        let Some(mut piece) = self.next_if(|_| true) else { return Ok(false) };
        if let Some(extent) = piece.unread.take() {
            piece.records.bytes = extent.into_bytes()?;
        }
        if buffer.is_empty() && piece.bytes().len() == piece.records.bytes.len() {
            *buffer = piece.records.bytes;
        } else {
            buffer.extend_from_slice(piece.bytes());
        }
        Ok(true)
    }

    fn take_unread(&mut self) -> Option<Extent> {
        self.next_if(|piece| piece.unread.is_some())?.unread
    }
}

/// Gives entries to the collector, and shuffles to the spool.
struct ClearSink<'a, 'c>(&'a mut Collector<'c>, Option<&'a mut Spool>);

impl Sink for ClearSink<'_, '_> {
    fn entry(&mut self, entry: Entry<'_>) -> Result<()> {
        self.0.take(entry);
        Ok(())
    }

    fn shuffle(&mut self, partition: usize, bytes: &[u8]) -> Result<()> {
        self.1.as_mut().expect("a reducer writes no shuffle").add(partition, bytes)
    }

    fn can_restart(&self) -> bool {
        self.0.can_restart
    }

    /// In the clear there is nothing to hide, and a clear worker's key is zeros too.
    fn partition_key(&self) -> &[u8; 32] {
        &[0; 32]
    }
}
