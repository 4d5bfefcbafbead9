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

#[cfg(test)]
mod tests {
    use gatefold_format::StreamName;
    use gatefold_ir::{Origin, Splitter, Type};
    use gatefold_seal::{Cause, Error, JobKey, Opener, Purpose, Sealer};

    use super::*;

    /// Has four threads take up to `wanted` chunks of sealed rows, of which some frames are forged.
    /// Returns the rows that they got, and whether the rows were malformed.
    fn read(rows: &[u8], forged: &[usize], wanted: usize) -> (Vec<u8>, Result<bool>) {
        let (key, name) =
            (JobKey::generate().unwrap().subkey(Purpose::Input), StreamName::split(0));
        let mut sealer = Sealer::new(Vec::new(), &key, name, None);
        sealer.write(rows).unwrap();
        let (mut stream, mut got) = (sealer.finish().unwrap().0, Vec::new());
        forged.iter().for_each(|frame| stream[frame * (32 + FRAME_BYTES) + 40] ^= 1);
        let cutter = Cutter::new(&Splitter::Rows(vec![Type::U8; 7]), Origin::default(), false);
        let outcome = with_chunks(&mut Opener::new(&stream[..], &key, name, None), cutter, |all| {
            let keep = |records: Records| {
                got.extend(records.bytes);
                Ok(())
            };
            gatefold_tools::in_order(4, all.take(wanted), || (), |(), it| it.into(), keep)
        });
        (got, outcome.map(|((), is_malformed)| is_malformed))
    }

    #[test]
    fn rows_come_whole_and_in_order_and_none_after_a_forged_frame() {
        let rows = Vec::from_iter((0..7 * CHUNK_BYTES).map(|at| (at % 251) as u8));
        let (got, outcome) = read(&rows, &[], usize::MAX);
        assert!(got == rows && !outcome.unwrap());
        assert!(read(&rows[1..], &[], usize::MAX).1.unwrap());

        let frame = 2 * CHUNK_BYTES / FRAME_BYTES + 1;
        for (wanted, whole_chunks) in [(usize::MAX, 2), (1, 1)] {
            let (got, outcome) = read(&rows, &[frame, 2 * frame], wanted);
            assert!(got == rows[..whole_chunks * CHUNK_BYTES / 7 * 7]);
            let error = outcome.unwrap_err().downcast().unwrap();
            assert!(matches!(error, Error::Stream(_, Cause::Forged(at)) if at == frame as u32));
        }
    }
}
