//! Cuts the input into a worker's tasks.

use anyhow::Result;
use gatefold_input::Chunk;
use gatefold_ir::{Job, Origin, Records, Splitter};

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
    // A worker counts origins on from a task's start, and no window may span two files.
    let by_file = job.wants_origin || matches!(job.splitter, Splitter::Windows(_));
    let mut chunks = chunks.peekable();
    let nothing = chunks.peek().is_none().then(|| Chunk::from(Records::default()));
    // The input number of the task under way, and the bytes of input in it.
    let mut open: Option<(u32, u64)> = None;
    for chunk in chunks.chain(nothing) {
        let (source_bytes, records) = (chunk.source_bytes() as u64, chunk.records());
        // A fault comes before bad input, which lies later in the stream.
        let goes_on = |input| {
            records.as_ref().is_ok_and(|next| !next.tail && (!by_file || next.start.input == input))
        };
        if open.take_if(|(input, _)| !goes_on(*input)).is_some() {
            tasks.end()?;
        }
        let Records { bytes, start, repeated, tail } = records?;
        if open.is_none() {
            tasks.begin(start, tail)?;
        }
        let wants_more = tasks.feed(&bytes[open.map_or(0, |_| repeated)..])?;
        let fed = open.map_or(0, |(_, fed)| fed) + source_bytes;
        // Chunks end between records, a little short, so the task ends at the nearest border.
        let has_room = fed + source_bytes / 2 < split_size;
        open = (wants_more && has_room && !tail).then_some((start.input, fed));
        if open.is_none() {
            tasks.end()?;
        }
    }
    open.map_or(Ok(()), |_| tasks.end())
}
