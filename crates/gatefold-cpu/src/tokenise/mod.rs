//! Cuts text into word records, without a branch for each byte or word.
//!
//! The first pass turns 64 bytes at a time into a mask of letters, and lists the *edges* where
//! words start and end. The second makes a record of every two edges, unless a [`Tally`] has
//! counted that word.

mod tally;
#[cfg(test)]
mod tests;

use gatefold_ir::word::HEAD_BYTES;
use gatefold_ir::{Origin, WordRule};
use gatefold_tools::vectors::{Vectors, with_byte_vectors};

pub(crate) use self::tally::Tally;
use crate::split;

/// As many bytes as a mask has bits.
const GROUP: usize = 64;

/// How much text makes one block of records.
const WINDOW: usize = 64 * GROUP;

/// A tally leaves few words of each window, and they wait until there are this many, as each block
/// has a fixed cost in the interpreter.
const FEWEST_RECORDS: usize = 256;

/// The first bytes of a word, and then zeros.
pub(crate) type Head = [u8; HEAD_BYTES];

/// Where a word starts and ends.
type Place = [u32; 2];

/// A packed `word::RECORD`.
type Record = [u8; HEAD_BYTES + 8];

/// For each length, the bits of a head that belong to the word.
const HEAD_MASKS: [Head; HEAD_BYTES + 1] = {
    let mut masks = [[0; _]; _];
    let mut length = 1;
    while length <= HEAD_BYTES {
        masks[length] = masks[length - 1];
        masks[length][length - 1] = 0xff;
        length += 1;
    }
    masks
};

pub(crate) struct Tokeniser {
    letters: Letters,
    edges: Edges,
    /// The words of a window that the tally did not know.
    unknown: Vec<Place>,
    records: Vec<Record>,
}

impl Tokeniser {
    pub(crate) fn new(rule: WordRule) -> Tokeniser {
        Tokeniser {
            letters: Letters::new(rule),
            edges: Edges { positions: vec![0; 1 + WINDOW], count: 0 },
            unknown: Vec::new(),
            records: vec![[0; _]; FEWEST_RECORDS + WINDOW / 2],
        }
    }

    /// Folds the text's case in place, and gives its records to `take`, a block at a time. `handle`
    /// is asked about each long word, and told where it ends. Given the origin of the text, each record
    /// has its own added. Words that the tally counts get no record.
    pub(crate) fn split<E>(
        &mut self,
        text: &mut Vec<u8>,
        origin: Option<Origin>,
        mut tally: Option<&mut Tally>,
        mut handle: impl FnMut(&[u8], usize) -> u32,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        // Zeros end the last word, fill the last group, and let any word's head be read whole.
        let length = text.len();
        let padded = (length + HEAD_BYTES).next_multiple_of(GROUP);
        assert!(u32::try_from(padded).is_ok(), "a chunk is far smaller than 4 GiB");
        text.reserve_exact(padded - length);
        text.resize(padded, 0);
        self.edges.count = 0;
        let (mut placed, mut waiting) = (Vec::new(), 0);
        let result = (0..padded).step_by(WINDOW).try_for_each(|start| {
            self.edges.find(&mut text[start..padded.min(start + WINDOW)], start, &self.letters);
            let mut words = self.edges.positions[..self.edges.count].as_chunks().0;
            if let Some(tally) = &mut tally {
                self.unknown.clear();
                tally.sift(text, words, &mut self.unknown);
                words = &self.unknown;
            }
            let records = &mut self.records[waiting..][..words.len()];
            make_records(text, words, &mut handle, records);
            match origin {
                None => waiting += words.len(),
                Some(origin) => take(add_origins(records, words, origin, &mut placed))?,
            }
            if waiting >= FEWEST_RECORDS || (waiting > 0 && start + WINDOW >= padded) {
                take(self.records[..std::mem::take(&mut waiting)].as_flattened())?;
            }
            self.edges.keep_open_word();
            Ok(())
        });
        text.truncate(length);
        result
    }
}

fn make_records(
    text: &[u8],
    words: &[Place],
    handle: &mut impl FnMut(&[u8], usize) -> u32,
    records: &mut [Record],
) {
    for (place, &[start, end]) in records.iter_mut().zip(words) {
        let (start, end) = (start as usize, end as usize);
        *place = match end - start {
            length @ ..=HEAD_BYTES => record(head(text, start, length), length, 0),
            length => record(head(text, start, HEAD_BYTES), length, handle(&text[start..end], end)),
        };
    }
}

/// The record of a word that its head holds whole.
pub(crate) fn short_record(word: Head) -> Record {
    record(word, HEAD_BYTES - u128::from_le_bytes(word).leading_zeros() as usize / 8, 0)
}

#[inline(always)]
fn record(head: Head, length: usize, handle: u32) -> Record {
    let mut record: Record = [0; _];
    record[..HEAD_BYTES].copy_from_slice(&head);
    record[HEAD_BYTES..][..4].copy_from_slice(&(length as u32).to_le_bytes());
    record[HEAD_BYTES + 4..].copy_from_slice(&handle.to_le_bytes());
    record
}

/// So many bytes of the text, which are at most [`HEAD_BYTES`].
#[inline(always)]
fn head(text: &[u8], start: usize, length: usize) -> Head {
    let bytes: &Head = text[start..].first_chunk().expect("the text is padded");
    (u128::from_ne_bytes(*bytes) & u128::from_ne_bytes(HEAD_MASKS[length])).to_ne_bytes()
}

/// The records of these words, each followed by its origin.
fn add_origins<'a>(
    records: &[Record],
    words: &[Place],
    text: Origin,
    placed: &'a mut Vec<u8>,
) -> &'a [u8] {
    placed.clear();
    for (record, &[start, _]) in records.iter().zip(words) {
        placed.extend_from_slice(record);
        placed.extend(split::packed(Origin { offset: text.offset + start as u64, ..text }));
    }
    placed
}

/// The positions where words start and end, by turns.
struct Edges {
    positions: Vec<u32>,
    count: usize,
}

impl Edges {
    /// Forgets the edges, but for the start of a word that has not ended.
    fn keep_open_word(&mut self) {
        self.positions[0] = self.positions[self.count.saturating_sub(1)];
        self.count %= 2;
    }

    /// Adds the edges of the window at `start`, and folds its case.
    fn find(&mut self, window: &mut [u8], start: usize, letters: &Letters) {
        let (positions, mut count) = (&mut self.positions[..], self.count);
        self.count = with_byte_vectors(
            #[inline(always)]
            move |vectors| {
                for (number, group) in window.as_chunks_mut().0.iter_mut().enumerate() {
                    let letters = letters.fold_and_mark(group, vectors);
                    let edges = letters ^ (letters << 1 | count as u64 & 1);
                    let room =
                        positions[count..].first_chunk_mut().expect("any byte may be an edge");
                    vectors.list_many_places(edges, (start + number * GROUP) as u32, room);
                    count += edges.count_ones() as usize;
                }
                count
            },
        );
    }
}

/// A [`WordRule`] in a form whose tests the compiler vectorises.
struct Letters {
    /// The top bit, if the bytes that have it are letters.
    beyond_ascii: u8,
    /// The first of the 26 letters that change case.
    first_folded: u8,
    /// The other ASCII characters that count.
    extra: Vec<u8>,
}

impl Letters {
    fn new(rule: WordRule) -> Letters {
        let is_extra = |byte: &u8| rule.is_letter(*byte) && !byte.is_ascii_alphabetic();
        Letters {
            beyond_ascii: if rule.is_letter(0x80) { 0x80 } else { 0 },
            first_folded: if rule.fold_case(b'A') == b'A' { b'a' } else { b'A' },
            extra: (0..0x80).filter(is_extra).collect(),
        }
    }

    /// Folds the group's case, and returns one bit for each letter.
    #[inline(always)]
    fn fold_and_mark(&self, group: &mut [u8; GROUP], vectors: Vectors) -> u64 {
        let (mut bytes, mut marks) = (*group, [0; GROUP]);
        for (byte, mark) in bytes.iter_mut().zip(&mut marks) {
            let is_letter = byte.is_ascii_alphabetic() | (*byte & self.beyond_ascii != 0);
            *mark = if is_letter { 0xff } else { 0 };
            *byte ^= if byte.wrapping_sub(self.first_folded) < 26 { b'a' ^ b'A' } else { 0 };
        }
        *group = bytes;
        let mut letters = vectors.places_of(0xff, &marks);
        for &extra in &self.extra {
            letters |= vectors.places_of(extra, &bytes);
        }
        letters
    }
}
