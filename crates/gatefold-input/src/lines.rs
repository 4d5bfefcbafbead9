//! Reads a text file's lines, for a job on `Line`.
//!
//! A line ends at LF, at CRLF, at a lone CR, or at the end of the file.

use std::sync::Arc;

use gatefold_ir::text::{TextList, TextRows};
use gatefold_ir::{ColumnBatch, LeafColumn, Origin, Type};
use gatefold_tools::vectors::with_byte_vectors;
use memchr::{memchr, memchr_iter, memrchr2};

use crate::Error;
use crate::composition::{composed, is_plainly_composed};
use crate::error::ENCODING_HINT;
use crate::source::Source;

const BLOCK_BYTES: usize = 64;
/// The line feeds of so many blocks are listed on the stack, which needs no check of its room.
const GROUP_BLOCKS: usize = 32;

/// A part of a file that holds whole lines.
pub(crate) struct Lines {
    pub(crate) bytes: Vec<u8>,
    file: Arc<str>,
    offset: u64,
    /// How many leaves the job's record has. The first is the line.
    leaves: usize,
}

impl Lines {
    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(
        source: &mut Source,
        rows: &TextRows,
        step: usize,
    ) -> Result<Option<Lines>, Error> {
        let offset = source.offset;
        let length = loop {
            source.grow(step, TextRows::MAX_TEXT_BYTES)?;
            // The rest of a CRLF may be yet to come.
            let settled = source.buffer.strip_suffix(b"\r").unwrap_or(&source.buffer);
            if source.ended {
                break source.buffer.len();
            } else if let Some(last) = memrchr2(b'\n', b'\r', settled) {
                break last + 1;
            } else if source.buffer.len() > TextRows::MAX_TEXT_BYTES {
                let cause = format!("a line is longer than {} MiB", TextRows::MAX_TEXT_BYTES >> 20);
                return Err(Error::Text { file: source.name.to_string(), offset, cause });
            }
        };
        let (file, leaves) = (source.name.clone(), rows.leaves.len());
        Ok((length > 0).then(|| Lines { bytes: source.take(length), file, offset, leaves }))
    }

    /// A batch with a row for each line, of which the first has this origin.
    pub(crate) fn parse(mut self, start: Origin) -> Result<ColumnBatch, Error> {
        if !matches!(self.bytes.last(), Some(b'\n' | b'\r')) {
            self.bytes.push(b'\n');
        }
        let mut scanned = scan(&self.bytes);
        let is_ascii = scanned.is_ascii;
        if !is_ascii {
            self.check()?;
        }
        if scanned.line_ends == LineEnds::Mixed {
            replace_returns(&mut self.bytes);
            scanned = scan(&self.bytes);
        }
        if !is_ascii && !is_plainly_composed(&self.bytes) {
            self.bytes = in_nfc(&self.bytes);
            scanned = scan(&self.bytes);
        }
        let list =
            TextList::of_lines(self.bytes, scanned.starts, scanned.line_ends == LineEnds::Crlf);
        let rows = list.len();
        let codes = (1..self.leaves).map(|_| LeafColumn::new(Type::U32, vec![0; 4 * rows]));
        let mut batch =
            ColumnBatch::new(rows, [list.into_column(0)].into_iter().chain(codes).collect());
        batch.start = start;
        Ok(batch)
    }

    /// Reports the first NUL or invalid character.
    fn check(&self) -> Result<(), Error> {
        let valid = encoding_rs::Encoding::utf8_valid_up_to(&self.bytes);
        let (at, cause) = match memchr(0, &self.bytes[..valid]) {
            Some(at) => (at, "a line holds a NUL byte, which `Line` cannot".to_owned()),
            None if valid < self.bytes.len() => (valid, format!("invalid UTF-8; {ENCODING_HINT}")),
            None => return Ok(()),
        };
        Err(Error::Text { file: self.file.to_string(), offset: self.offset + at as u64, cause })
    }
}

/// What one pass over some lines finds.
struct Scanned {
    /// 0, and then the place after each line feed.
    starts: Vec<u32>,
    line_ends: LineEnds,
    /// Whether it is all ASCII other than NUL.
    is_ascii: bool,
}

#[derive(PartialEq)]
enum LineEnds {
    Lf,
    Crlf,
    Mixed,
}

fn scan(text: &[u8]) -> Scanned {
    with_byte_vectors(
        #[inline(always)]
        |vectors| {
            let (blocks, rest) = text.as_chunks::<BLOCK_BYTES>();
            let mut last = [b' '; BLOCK_BYTES];
            last[..rest.len()].copy_from_slice(rest);
            let mut starts = Vec::with_capacity(text.len() / 32);
            starts.push(0);
            let (mut room, mut first) = ([0; (GROUP_BLOCKS + 1) * BLOCK_BYTES], 1);
            let (mut any_returns, mut unpaired, mut carried, mut unusual) = (0, 0, 0, 0);
            for group in blocks.chunks(GROUP_BLOCKS).chain([&[last][..]]) {
                let mut count = 0;
                for block in group {
                    let [feeds, returns] =
                        [vectors.places_of(b'\n', block), vectors.places_of(b'\r', block)];
                    let places = room[count..].first_chunk_mut().expect("a block has 64 places");
                    vectors.list_places(feeds, first, places);
                    (count, first) =
                        (count + feeds.count_ones() as usize, first + BLOCK_BYTES as u32);
                    unpaired |= feeds ^ (returns << 1 | carried);
                    (any_returns, carried) = (any_returns | returns, returns >> 63);
                    // This makes every byte beyond ASCII a zero too.
                    let ascii = std::array::from_fn(|at| (block[at] as i8).max(0) as u8);
                    unusual |= vectors.places_of(0, &ascii);
                }
                starts.extend_from_slice(&room[..count]);
            }
            let line_ends = match (any_returns, unpaired) {
                (0, _) => LineEnds::Lf,
                (_, 0) => LineEnds::Crlf,
                _ => LineEnds::Mixed,
            };
            Scanned { starts, line_ends, is_ascii: unusual == 0 }
        },
    )
}

/// Makes every line end a line feed.
fn replace_returns(text: &mut Vec<u8>) {
    let (mut read, mut written) = (0, 0);
    for at in Vec::from_iter(memchr_iter(b'\r', text)) {
        if text.get(at + 1) == Some(&b'\n') {
            text.copy_within(read..at, written);
            (read, written) = (at + 1, written + at - read);
        } else {
            text[at] = b'\n';
        }
    }
    text.drain(written..read);
}

/// Lines of valid UTF-8 in NFC.
fn in_nfc(text: &[u8]) -> Vec<u8> {
    let mut normal = Vec::with_capacity(text.len());
    for line in str::from_utf8(text).expect("it has been checked").split_inclusive('\n') {
        match line.is_ascii() {
            true => normal.extend_from_slice(line.as_bytes()),
            false => normal.extend_from_slice(&composed(line)),
        }
    }
    normal
}
