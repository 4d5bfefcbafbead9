//! Runs a job to its totals: on many threads, or on one beside a worker.

use std::io;
use std::sync::Arc;

use gatefold_ir::{Column, Contents, Layout, MAX_PAIRS, MapInput, Origin, Records, Site};

use crate::carried::read_counts;
use crate::memories::Memories;
use crate::pipeline::Pipeline;
use crate::sorted::{Batch, Intake, Runs};
use crate::spill_buffer::Combining;
use crate::threads::share;
use crate::{Counts, Memory, Order, Program, Totals};

/// Why a run failed.
#[derive(Debug, thiserror::Error)]
pub enum Error<E> {
    /// A chunk could not be decoded.
    #[error(transparent)]
    Input(E),
    /// A check in `map` failed.
    #[error("the job failed its check number {}", .0.0)]
    Fault(Site),
    /// There were more than [`MAX_PAIRS`].
    #[error("the job made more pairs than one run can hold")]
    TooManyPairs,
    /// Keys could not be kept on disk.
    #[error(transparent)]
    Spill(#[from] io::Error),
}

/// What a run may use.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    /// How many threads, the caller's among them.
    pub threads: usize,
    /// Beyond this, keys go to disk.
    pub memory: Memory,
}

/// One pass of a job over its input.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// The job.
    pub program: &'a Program,
    /// The columns of its key, which order the totals and say where words are.
    pub key: &'a [Column],
    /// What its `Table` or `Map` holds. Entries that it lacks are zeros, and those beyond the job's
    /// sizes are ignored.
    pub table: &'a Contents,
    /// What it may use.
    pub allowance: &'a Allowance,
}

impl<'a> Pass<'a> {
    /// Decodes, maps and folds every chunk. Of several failures, the earliest chunk's is returned,
    /// whatever the number of threads.
    pub fn run<C: Send, I: Into<MapInput>, E: Send>(
        &self,
        chunks: impl Iterator<Item = C> + Send,
        decode: impl Fn(C) -> Result<I, E> + Sync,
    ) -> Result<(Totals, Counts), Error<E>> {
        self.run_series(chunks.map(|chunk| [chunk]), decode)
    }

    /// The same, where each series of chunks is for one thread.
    pub fn run_series<S: IntoIterator + Send, I: Into<MapInput>, E: Send>(
        &self,
        series: impl Iterator<Item = S> + Send,
        decode: impl Fn(S::Item) -> Result<I, E> + Sync,
    ) -> Result<(Totals, Counts), Error<E>> {
        let (runs, threads) = (self.runs(), self.allowance.threads.max(1));
        let memories = self.program.memories(self.table);
        let step = |pipeline: &mut Pipeline, chunk| {
            let input = decode(chunk).map_err(Error::Input)?;
            pipeline.map_input(input.into()).map_err(Error::Fault)?;
            pipeline.end_chunk();
            Ok::<_, Error<E>>(runs.check()?)
        };
        let end = |mut pipeline: Pipeline| {
            let carried = pipeline.take_carried();
            pipeline.flush();
            (pipeline.counts(), carried)
        };
        let start = || self.pipeline(&runs, &memories, threads);
        let steps = |pipeline: &mut Pipeline, chunks: S| {
            chunks.into_iter().try_for_each(|chunk| step(pipeline, chunk))
        };
        let ended = share(threads, series, start, steps, end)?;
        let counts: Counts = ended.iter().map(|(counts, _)| *counts).sum();
        if counts.pairs_mapped > MAX_PAIRS {
            return Err(Error::TooManyPairs);
        }
        let carried = Vec::from_iter(ended.into_iter().filter_map(|(_, carried)| carried));
        Intake::new(runs.clone()).add_all(|take| read_counts(&carried, &self.program.shape, take));
        drop(carried);
        Ok((Totals::of(&runs)?, counts))
    }

    /// Starts on totals that are given their pairs and records one by one.
    pub fn gather(&self) -> Gathering<'a> {
        let (runs, job) = (self.runs(), &self.program.job);
        let pipeline = self.pipeline(&runs, &self.program.memories(self.table), 1);
        let packed = [Layout::packed(&job.key), Layout::packed(&job.accumulator)];
        Gathering { pipeline, runs, packed }
    }

    pub(crate) fn runs(&self) -> Arc<Runs<'a>> {
        let (shape, memory) = (&self.program.shape, self.allowance.memory.clone());
        let (order, threads) = (Order::by_key(&shape.key, self.key), self.allowance.threads);
        Arc::new(Runs::new(order, Some(self.program), shape.pair.bytes, memory, threads))
    }

    pub(crate) fn pipeline(
        &self,
        runs: &Arc<Runs<'a>>,
        memories: &Arc<Memories>,
        threads: usize,
    ) -> Pipeline<'a> {
        let room = (self.allowance.memory.for_tables() / threads, runs.has_words());
        let combining =
            if runs.moves_entries() { Combining::WhileCached } else { Combining::WhereItPays };
        let mut intake = Intake::new(runs.clone());
        let outlet = Box::new(move |pairs: &mut Batch| intake.add(pairs));
        Pipeline::new(self.program, memories.clone(), room, combining, outlet)
    }
}

/// Totals in the making.
pub struct Gathering<'a> {
    pipeline: Pipeline<'a>,
    runs: Arc<Runs<'a>>,
    /// The layouts of a key and an accumulator on a stream.
    packed: [Layout; 2],
}

impl Gathering<'_> {
    /// Splits, maps and folds one part of a file. After a fault, the totals are of no use.
    pub fn map(&mut self, records: &mut Records) -> Result<(), Site> {
        self.pipeline.map(records)
    }

    /// Maps rows with texts that a worker has passed through, each with its number in a task that has
    /// this start. The error is the check that the earliest failed, and that row's number.
    pub fn map_passed(&mut self, rows: &[(u64, &[u8])], start: Origin) -> Result<(), (Site, u64)> {
        self.pipeline.map_numbered(rows, start)
    }

    /// Folds a pair that was mapped elsewhere. Each part fills its packed layout.
    pub fn fold_packed(&mut self, key: &[u8], accumulator: &[u8]) {
        self.pipeline.fold(self.packed[0].read(key).chain(self.packed[1].read(accumulator)));
    }

    /// Folds many such pairs. Each is a key and then its accumulator, and begins `stride` bytes after
    /// the one before.
    pub fn fold_packed_run(&mut self, run: &[u8], stride: usize) {
        self.pipeline.fold_run(run, &self.packed[0].followed_by(&self.packed[1]), stride);
    }

    /// The counts of the records and pairs that were mapped here.
    pub fn counts(&mut self) -> Counts {
        self.pipeline.counts()
    }

    /// Fails if keys could not be kept on disk, now or earlier.
    pub fn finish(mut self) -> io::Result<Totals> {
        self.pipeline.flush();
        drop(self.pipeline);
        Totals::of(&self.runs)
    }
}
