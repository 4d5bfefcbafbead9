//! Groups the input's chunks into splits, each of which is the input of one task.

use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};
use gatefold_input::{Chunk, Error, Extent};
use gatefold_ir::{Origin, Records};
use gatefold_lang::Compiled;
use gatefold_tools::{Turns, in_order};

/// The records of one chunk, as a part of a split.
pub struct Piece {
    /// Whether it begins a split. Otherwise it continues the split of the piece before it.
    pub is_first: bool,
    pub records: Records,
    /// Where the records' bytes lie, if they have not been read. Only [`SplitCutter::with_pieces`]
    /// leaves them so.
    pub unread: Option<Extent>,
}

impl Piece {
    /// Its bytes, without those that the split already has from the piece before it.
    pub fn bytes(&self) -> &[u8] {
        &self.records.bytes[self.skipped()..]
    }

    /// How many of its records' bytes the split already has.
    pub fn skipped(&self) -> usize {
        if self.is_first { 0 } else { self.records.repeated }
    }
}

/// Starts a split at about every `split_size` bytes of input.
pub struct SplitCutter {
    split_size: u64,
    /// Whether every file starts a split.
    by_file: bool,
    /// The offset that a worker would give the next byte of text, if the job reads offsets. After a
    /// word that grew in lower case, the next chunk has another offset, so it starts a split.
    offset: Option<u64>,
    /// The number of the next split, if that is to take the place of its true origin.
    next_number: Option<u32>,
    /// For the split that still has room, the number of its file and its bytes of input so far.
    open: Option<(u32, u64)>,
}

impl SplitCutter {
    pub fn new(compiled: &Compiled, split_size: u64) -> SplitCutter {
        let (job, has_origins) = (&compiled.job, compiled.needs_true_origins());
        // A worker counts origins on from a task's start, and no window may span two files.
        let by_file = has_origins || job.splitter.window_bytes().is_some();
        SplitCutter {
            split_size,
            by_file,
            offset: (has_origins && job.reads_word_offsets()).then_some(0),
            next_number: compiled.only_orders_by_origin().then_some(0),
            open: None,
        }
    }

    /// Lends `take` the pieces, of which there is always one at least. Bad input is the last. With
    /// several threads, the chunks that follow are read and parsed while `take` works.
    pub fn with_pieces<T>(
        mut self,
        threads: usize,
        chunks: impl Iterator<Item = Chunk> + Send,
        take: impl FnOnce(&mut (dyn Iterator<Item = Result<Piece>> + Send)) -> T,
    ) -> T {
        if threads <= 1 {
            return take(&mut at_least_one(chunks).map(|chunk| Ok(self.place(locate(chunk)?))));
        }
        let (sender, receiver) = mpsc::sync_channel(threads);
        thread::scope(|scope| {
            scope.spawn(move || {
                let send = |piece| sender.send(Ok(piece)).ok().context("no more pieces are wanted");
                drop(self.cut(threads, chunks, locate, send).map_err(|it| sender.send(Err(it))));
            });
            take(&mut receiver.into_iter())
        })
    }

    /// Gives `each` the pieces, while other threads read and parse the chunks that follow.
    pub fn for_each_piece(
        self,
        threads: usize,
        chunks: impl Iterator<Item = Chunk> + Send,
        each: impl FnMut(Piece) -> Result<()> + Send,
    ) -> Result<()> {
        self.cut(threads, chunks, parse, each)
    }

    /// Takes each piece through three steps on one thread. `first` and `last` get the pieces in order,
    /// while `middle` runs on all threads at once.
    pub fn pipeline<T, U>(
        self,
        threads: usize,
        chunks: impl Iterator<Item = Chunk> + Send,
        first: impl FnMut(Piece) -> Result<T> + Send,
        middle: impl Fn(T) -> Result<U> + Sync,
        mut last: impl FnMut(U) -> Result<()> + Send,
    ) -> Result<()> {
        let mut turns = Turns::new((self, first));
        let chunks = at_least_one(chunks).map(|chunk| (chunk, turns.issue()));
        in_order(
            threads,
            chunks,
            || (),
            |(), (chunk, turn)| {
                let parsed = parse(chunk);
                let begun = turn.take(|(cutter, first)| first(cutter.place(parsed?)));
                // The run ends with the earlier error, so this one is never shown.
                middle(begun.context("an earlier piece failed")??)
            },
            |done| last(done?),
        )
    }

    fn cut(
        mut self,
        threads: usize,
        chunks: impl Iterator<Item = Chunk> + Send,
        parse: fn(Chunk) -> Result<Parsed, Error>,
        mut each: impl FnMut(Piece) -> Result<()> + Send,
    ) -> Result<()> {
        let take = |parsed: Result<_, Error>| each(self.place(parsed?));
        in_order(threads, at_least_one(chunks), || (), |(), chunk| parse(chunk), take)
    }

    fn place(&mut self, (input_bytes, mut records, unread): Parsed) -> Piece {
        let Records { start, tail, .. } = records;
        let continued = self.open.filter(|&(file, _)| {
            !tail
                && (!self.by_file || start.input == file)
                && self.offset.is_none_or(|offset| start.offset == offset)
        });
        self.offset = self.offset.map(|_| start.offset + records.bytes.len() as u64);
        let size = continued.map_or(0, |(_, size)| size) + input_bytes;
        // Chunks end between records, a little short, so the split ends at the nearest border.
        let has_room = size + input_bytes / 2 < self.split_size;
        self.open = (has_room && !tail).then_some((start.input, size));
        if let Some(number) = self.next_number.as_mut().filter(|_| continued.is_none()) {
            records.start = Origin::of_part(*number);
            *number += 1;
        }
        Piece { is_first: continued.is_none(), records, unread }
    }
}

fn at_least_one(chunks: impl Iterator<Item = Chunk>) -> impl Iterator<Item = Chunk> {
    let mut chunks = chunks.peekable();
    let nothing = chunks.peek().is_none().then(|| Chunk::from(Records::default()));
    chunks.chain(nothing)
}

/// A chunk's size in the input, its records, and where their bytes lie if they were left unread.
type Parsed = (u64, Records, Option<Extent>);

fn parse(chunk: Chunk) -> Result<Parsed, Error> {
    Ok((chunk.source_bytes() as u64, chunk.records()?, None))
}

/// Parses a chunk only if its file does not already hold its records.
fn locate(chunk: Chunk) -> Result<Parsed, Error> {
    let Some((extent, start)) = chunk.extent() else { return parse(chunk) };
    Ok((extent.bytes_left() as u64, Records { start, ..Records::default() }, Some(extent)))
}
