//! Cuts the input into a worker's tasks.

use anyhow::Result;
use gatefold_input::{Chunk, Error};
use gatefold_ir::{Job, Origin, Records, Splitter};
use gatefold_tools::in_order;

/// Takes tasks one after another.
pub trait Tasks {
    /// Starts one.
    fn begin(&mut self, start: Origin, tail: bool) -> Result<()>;

    /// Takes more of its records. Returns whether more still would be of use.
    fn feed(&mut self, bytes: &[u8]) -> Result<bool>;

    /// Ends it.
    fn end(&mut self) -> Result<()>;
}

/// Makes a task of about every `split_size` bytes of input, and at least one.
pub fn cut_into_tasks(
    job: &Job,
    split_size: u64,
    chunks: impl Iterator<Item = Chunk>,
    tasks: &mut impl Tasks,
) -> Result<()> {
    let mut cutting = Cutting::new(job, split_size, tasks);
    at_least_one(chunks).try_for_each(|chunk| cutting.add(prepared(chunk)))?;
    cutting.end()
}

/// As [`cut_into_tasks`], while other threads read and parse the chunks that follow.
pub fn cut_on_threads(
    threads: usize,
    job: &Job,
    split_size: u64,
    chunks: impl Iterator<Item = Chunk> + Send,
    tasks: &mut (impl Tasks + Send),
) -> Result<()> {
    let mut cutting = Cutting::new(job, split_size, tasks);
    in_order(
        threads,
        at_least_one(chunks),
        || (),
        |(), chunk| prepared(chunk),
        |chunk| cutting.add(chunk),
    )?;
    cutting.end()
}

fn at_least_one(chunks: impl Iterator<Item = Chunk>) -> impl Iterator<Item = Chunk> {
    let mut chunks = chunks.peekable();
    let nothing = chunks.peek().is_none().then(|| Chunk::from(Records::default()));
    chunks.chain(nothing)
}

/// A chunk's bytes of input, and its records.
type Prepared = (u64, Result<Records, Error>);

fn prepared(chunk: Chunk) -> Prepared {
    (chunk.source_bytes() as u64, chunk.records())
}

struct Cutting<'a, T> {
    tasks: &'a mut T,
    split_size: u64,
    by_file: bool,
    /// The offset that a worker gives the next byte of text, if the job reads that. A chunk starts
    /// at another after a word that grew in lower case.
    offset: Option<u64>,
    /// The input number of the task under way, and the bytes of input in it.
    open: Option<(u32, u64)>,
}

impl<'a, T: Tasks> Cutting<'a, T> {
    fn new(job: &Job, split_size: u64, tasks: &'a mut T) -> Self {
        // A worker counts origins on from a task's start, and no window may span two files.
        let by_file = job.wants_origin || matches!(job.splitter, Splitter::Windows(_));
        Cutting {
            tasks,
            split_size,
            by_file,
            offset: job.reads_word_offsets().then_some(0),
            open: None,
        }
    }

    fn add(&mut self, (source_bytes, records): Prepared) -> Result<()> {
        let Cutting { tasks, split_size, by_file, offset, open } = self;
        // A fault comes before bad input, which lies later in the stream.
        let goes_on = |input| {
            records.as_ref().is_ok_and(|next| {
                !next.tail
                    && (!*by_file || next.start.input == input)
                    && offset.is_none_or(|offset| next.start.offset == offset)
            })
        };
        if open.take_if(|(input, _)| !goes_on(*input)).is_some() {
            tasks.end()?;
        }
        let Records { bytes, start, repeated, tail } = records?;
        *offset = offset.map(|_| start.offset + bytes.len() as u64);
        if open.is_none() {
            tasks.begin(start, tail)?;
        }
        let wants_more = tasks.feed(&bytes[open.map_or(0, |_| repeated)..])?;
        let fed = open.map_or(0, |(_, fed)| fed) + source_bytes;
        // Chunks end between records, a little short, so the task ends at the nearest border.
        let has_room = fed + source_bytes / 2 < *split_size;
        *open = (wants_more && has_room && !tail).then_some((start.input, fed));
        if open.is_none() { tasks.end() } else { Ok(()) }
    }

    fn end(self) -> Result<()> {
        self.open.map_or(Ok(()), |_| self.tasks.end())
    }
}
