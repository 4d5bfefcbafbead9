//! Runs a task as a hardware worker does: it passes long words through, and evicts when it is full.
//!
//! So what its output folds to does not depend on the back end, and nothing is spilled to disk.

use std::sync::{Mutex, PoisonError};

use gatefold_ir::text::{self, TextRows};
use gatefold_ir::{Contents, Layout, Origin, Records, Site, Splitter, WordRule};

use crate::pipeline::Pipeline;
use crate::sorted::Batch;
use crate::spill_buffer::Combining;
use crate::threads::share;
use crate::{Counts, Program};

/// The pairs that wait for the sink when there is no table.
const QUEUE_BYTES: usize = 1 << 20;

/// Takes a task's output.
pub trait Sink: Send {
    /// Why it could not.
    type Error: Send;

    /// Takes a partial result, with both parts packed.
    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), Self::Error>;

    /// Takes a word that was not mapped, and the offset in the task of the byte after it. A row with
    /// texts comes the same way, without its last byte, and its offsets count from its number.
    fn long_word(&mut self, text: &[u8], end: u64) -> Result<(), Self::Error>;
}

/// What a task runs with, besides its input.
pub struct Task<'a> {
    /// The job.
    pub program: &'a Program,
    /// As for [`crate::Pass::table`].
    pub table: &'a Contents,
    /// The origin of the task's first byte.
    pub start: Origin,
    /// How many threads may work.
    pub threads: usize,
    /// How many bytes of pairs each may hold before it evicts them. Without a table, every pair goes out
    /// as it was mapped.
    pub table_bytes: Option<usize>,
}

/// How a task went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Worked {
    /// As a worker counts them: a bypassed word is a record.
    pub counts: Counts,
    /// The pairs and long words that the sink got.
    pub pairs_out: u64,
    /// The long words.
    pub bypassed: u64,
    /// The pairs that went out before the end.
    pub evictions: u64,
    /// The earliest check that failed, and for a word the offset in the task of the byte after it, or
    /// for a row with texts its number.
    pub fault: Option<(Site, u64)>,
}

/// The sink that all threads send to, and the counts of their work.
struct SharedSink<'s, S: Sink> {
    sink: &'s mut S,
    worked: Worked,
    /// Once the sink has failed it gets nothing more.
    state: Result<(), S::Error>,
}

impl<S: Sink> SharedSink<'_, S> {
    fn send(&mut self, send: impl FnOnce(&mut S) -> Result<(), S::Error>) {
        self.worked.pairs_out += 1;
        if self.state.is_ok() {
            self.state = send(self.sink);
        }
    }

    fn evict(&mut self, program: &Program, pairs: &Batch) {
        let packed = [&program.job.key, &program.job.accumulator].map(|it| Layout::packed(it));
        let [mut key, mut accumulator] = packed.each_ref().map(|layout| vec![0; layout.bytes]);
        for pair in pairs.entries() {
            let mut leaves = program.shape.pair.read(pair);
            packed[0].write(&mut key, &mut leaves);
            packed[1].write(&mut accumulator, leaves);
            self.send(|sink| sink.pair(&key, &accumulator));
        }
    }
}

/// Maps and folds the chunks. After a fault it takes no more of them.
pub fn work<C: Into<Records> + Send, S: Sink>(
    task: &Task,
    chunks: impl Iterator<Item = C> + Send,
    sink: &mut S,
) -> Result<Worked, S::Error> {
    let output = Mutex::new(SharedSink { sink, worked: Worked::default(), state: Ok(()) });
    let lock = || output.lock().unwrap_or_else(PoisonError::into_inner);
    let memories = task.program.memories(task.table);
    let start = || {
        let outlet = Box::new(|pairs: &mut Batch| {
            lock().evict(task.program, pairs);
            Some(pairs.entries().len())
        });
        let combining = task.table_bytes.map_or(Combining::Never, |_| Combining::Always);
        let room = (task.table_bytes.unwrap_or(QUEUE_BYTES), false);
        Pipeline::new(task.program, memories.clone(), room, combining, outlet)
    };
    // The error is a fault, or nothing if the sink has failed.
    let step = |pipeline: &mut Pipeline, chunk: C| {
        let mut records: Records = chunk.into();
        let pass = |text: &[u8], end| {
            let mut output = lock();
            output.worked.bypassed += 1;
            output.send(|sink| sink.long_word(text, end));
        };
        match task.program.job.splitter {
            Splitter::TextRows(_) => map_unmarked_rows(pipeline, &records, task.start, pass)?,
            Splitter::Words(rule) => {
                // In text, offsets never start again.
                let offset = records.start.offset.saturating_sub(task.start.offset);
                (pipeline.map_short(&mut records, |word, end| pass(word, offset + end as u64)))
                    .map_err(|site| (site, offset + faulty_end(pipeline, &records, rule)))?;
            }
            _ => pipeline.map(&mut records).map_err(|site| (site, 0))?,
        }
        if task.table_bytes.is_none() {
            pipeline.flush();
        }
        if lock().state.is_ok() { Ok(()) } else { Err(None) }
    };
    let outcome = share(task.threads, chunks, start, step, |mut own| (own.counts(), own));
    let (pipelines, fault) = outcome.map_or_else(|fault| (Vec::new(), fault), |all| (all, None));
    let Worked { pairs_out, bypassed, .. } = lock().worked;
    let mut counts: Counts = pipelines.iter().map(|&(counts, _)| counts).sum();
    counts.records += bypassed;
    let mut pipelines = pipelines.into_iter().map(|(_, pipeline)| pipeline);
    if let Some(mut first) = pipelines.next() {
        pipelines.for_each(|other| first.absorb(other));
        first.flush();
    }
    let mut output = lock();
    match std::mem::replace(&mut output.state, Ok(())) {
        Err(error) => Err(error),
        Ok(()) => Ok(Worked { counts, evictions: pairs_out - bypassed, fault, ..output.worked }),
    }
}

/// Maps some rows with texts, and passes those through that their sender has marked.
fn map_unmarked_rows(
    pipeline: &mut Pipeline,
    records: &Records,
    task_start: Origin,
    pass: impl Fn(&[u8], u64),
) -> Result<(), (Site, u64)> {
    let first = records.start.row.saturating_sub(task_start.row);
    let (passed, own): (Vec<_>, Vec<_>) =
        (first..).zip(TextRows::rows(&records.bytes)).partition(|(_, row)| text::is_passed(row));
    for (number, row) in passed {
        let text = &row[..row.len() - 1];
        pass(text, number + text.len() as u64);
    }
    pipeline.map_numbered(&own, task_start)
}

/// Where the first word that faults ends. A block of records does not say, so this tries each.
fn faulty_end(pipeline: &mut Pipeline, text: &Records, rule: WordRule) -> u64 {
    let mut end = 0;
    for word in text.bytes.split(|&byte| !rule.is_letter(byte)) {
        let start = Origin { offset: text.start.offset + end, ..text.start };
        let mut alone = Records { bytes: word.to_vec(), start, ..Records::default() };
        end += word.len() as u64;
        if pipeline.map_short(&mut alone, |_, _| ()).is_err() {
            break;
        }
        end += 1;
    }
    end
}
