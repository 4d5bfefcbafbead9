//! Cuts a task's source into chunks of whole records, for the CPU's threads.
//!
//! A thread reads a piece of the source while the others wait, and decrypts it while they go on. A
//! record may span two pieces, so the threads then take turns at the cutter, in the order of their
//! pieces. No piece gets a turn after one that did not verify.

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use gatefold_cpu::Cutter;
use gatefold_format::FRAME_BYTES;
use gatefold_ir::Records;
use gatefold_seal::{BatchReader, OpenedBatch, SealedBatch};
use gatefold_tools::{Turn, Turns};

use super::Source;

/// A chunk of this size stays in a core's own cache from decryption to counting.
const CHUNK_BYTES: usize = 128 << 10;

/// Lends `work` the chunks of a source, and then reads and verifies any that it left. Also returns
/// whether the bytes were not whole records.
pub(super) fn with_chunks<T>(
    source: &mut dyn Source,
    cutter: Cutter,
    work: impl FnOnce(&mut (dyn Iterator<Item = Chunk> + Send)) -> Result<T>,
) -> Result<(T, bool)> {
    let mut cutting = Cutting { cutter: Some(cutter), is_complete: false };
    let failure = OnceLock::new();
    let run = |read: &mut (dyn FnMut() -> Result<(Piece, bool)> + Send)| {
        let (mut turns, mut has_more) = (Turns::new(&mut cutting), true);
        let mut chunks = std::iter::from_fn(|| {
            let piece = (has_more && failure.get().is_none()).then(&mut *read)?;
            has_more = matches!(piece, Ok((_, false)));
            Some(Chunk { piece, turn: turns.issue(), failure: &failure })
        });
        work(&mut chunks).inspect(|_| chunks.for_each(|chunk| drop(Records::from(chunk))))
    };
    let worked = match source.in_batches() {
        Some(mut batches) => run(&mut || read_sealed(&mut batches)),
        None => run(&mut || read_plain(source)),
    }?;
    failure.into_inner().map_or(Ok(()), Err)?;
    ensure!(cutting.is_complete, "a part of the task's input was skipped");
    Ok((worked, cutting.cutter.is_none()))
}

/// Some bytes of a source, as they were read.
enum Piece<B = SealedBatch> {
    Plain(Vec<u8>),
    Frames(B),
}

/// Returns the next piece, and whether it is the last.
fn read_sealed(batches: &mut BatchReader) -> Result<(Piece, bool)> {
    let batch = batches.read(CHUNK_BYTES / FRAME_BYTES)?;
    let is_last = batch.is_last();
    Ok((Piece::Frames(batch), is_last))
}

/// Returns the next piece, and whether it is the last.
fn read_plain(source: &mut dyn Source) -> Result<(Piece, bool)> {
    let (mut bytes, mut has_more) = (Vec::with_capacity(CHUNK_BYTES), true);
    while has_more && bytes.len() < CHUNK_BYTES {
        has_more = source.read(&mut bytes)?;
    }
    Ok((Piece::Plain(bytes), !has_more))
}

/// What the threads take turns at.
struct Cutting {
    /// None once the bytes have proved not to be whole records.
    cutter: Option<Cutter>,
    /// Whether every piece has had its turn.
    is_complete: bool,
}

impl Cutting {
    fn cut(&mut self, piece: &Piece<OpenedBatch>, is_last: bool) -> Option<Records> {
        self.is_complete = is_last;
        let mut cutter = self.cutter.take()?;
        match piece {
            Piece::Plain(bytes) => cutter.waiting.extend_from_slice(bytes),
            Piece::Frames(batch) => batch.append_to(&mut cutter.waiting),
        }
        let records = if is_last { cutter.finish() } else { cutter.cut() }?;
        self.cutter = Some(cutter);
        Some(records)
    }
}

/// A piece that becomes records on the thread that maps them. After a failure there are none.
pub(super) struct Chunk<'a> {
    piece: Result<(Piece, bool)>,
    turn: Turn<&'a mut Cutting>,
    /// The earliest piece's error.
    failure: &'a OnceLock<anyhow::Error>,
}

impl From<Chunk<'_>> for Records {
    fn from(Chunk { piece, turn, failure }: Chunk) -> Records {
        let opened = piece.and_then(|(piece, is_last)| match piece {
            Piece::Plain(bytes) => Ok((Piece::Plain(bytes), is_last)),
            Piece::Frames(batch) => Ok((Piece::Frames(batch.open()?), is_last)),
        });
        match turn.take(|cutting| opened.map(|(piece, is_last)| cutting.cut(&piece, is_last))) {
            Some(Ok(records)) => return records.unwrap_or_default(),
            Some(Err(error)) => _ = failure.set(error),
            None => {}
        }
        Records::default()
    }
}
