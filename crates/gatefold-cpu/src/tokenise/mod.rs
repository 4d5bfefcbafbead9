//! Cuts text into word records, without a branch for each byte or word.
//!
//! The first pass turns 64 bytes at a time into a mask of letters, and lists the *edges* where
//! words start and end. The second makes a record of every two edges.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod tests;

use gatefold_ir::word::HEAD_BYTES;
use gatefold_ir::{Origin, WordRule};

use crate::split;

/// As many bytes as a mask has bits.
const GROUP: usize = 64;

/// How much text makes one block of records.
const WINDOW: usize = 32 * GROUP;

/// A packed `word::RECORD`.
type Record = [u8; HEAD_BYTES + 8];

/// For each length, the bits of a head that belong to the word.
const HEAD_MASKS: [[u8; HEAD_BYTES]; HEAD_BYTES + 1] = {
    let mut masks = [[0; _]; _];
    let mut length = 1;
    while length <= HEAD_BYTES {
        masks[length] = masks[length - 1];
        masks[length][length - 1] = 0xff;
        length += 1;
    }
    masks
};

/// For each byte, the positions of its set bits, and then anything.
const SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        at += 1;
    }
    table
};

pub(crate) struct Tokeniser {
    classifier: Classifier,
    edges: Edges,
    records: Vec<Record>,
}

enum Classifier {
    /// For each byte, its folded form if it is a letter, and otherwise 0.
    Portable(Box<[u8; 256]>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Classifier),
}

impl Tokeniser {
    /// The fastest tokeniser that this processor can run.
    pub(crate) fn new(rule: WordRule) -> Tokeniser {
        #[cfg(target_arch = "x86_64")]
        if let Some(classifier) = avx2::Classifier::new(rule) {
            return Tokeniser { classifier: Classifier::Avx2(classifier), ..Self::portable(rule) };
        }
        Tokeniser::portable(rule)
    }

    fn portable(rule: WordRule) -> Tokeniser {
        let letter = |byte| if rule.is_letter(byte) { rule.fold_case(byte) } else { 0 };
        Tokeniser {
            classifier: Classifier::Portable(Box::new(std::array::from_fn(|at| letter(at as u8)))),
            edges: Edges { positions: vec![0; 1 + WINDOW], count: 0 },
            records: vec![[0; _]; WINDOW / 2],
        }
    }

    /// Folds the text's case in place, and gives its records to `take`, a block at a time. `handle`
    /// is asked about each long word, and told where it ends. Given the origin of the text, each record has its own added.
    pub(crate) fn split<E>(
        &mut self,
        text: &mut Vec<u8>,
        origin: Option<Origin>,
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
        let mut placed = Vec::new();
        let result = (0..padded).step_by(WINDOW).try_for_each(|start| {
            self.find_edges(&mut text[start..padded.min(start + WINDOW)], start);
            let records = self.make_records(text, &mut handle);
            match origin {
                None => take(records)?,
                Some(origin) => take(self.add_origins(origin, &mut placed))?,
            }
            self.edges.keep_open_word();
            Ok(())
        });
        text.truncate(length);
        result
    }

    fn find_edges(&mut self, window: &mut [u8], start: usize) {
        match &self.classifier {
            Classifier::Portable(letters) => self.edges.find(window, start, |group| {
                group.iter_mut().rev().fold(0, |mask, byte| {
                    let letter = letters[usize::from(*byte)];
                    *byte = if letter == 0 { *byte } else { letter };
                    mask << 1 | u64::from(letter != 0)
                })
            }),
            #[cfg(target_arch = "x86_64")]
            Classifier::Avx2(classifier) => classifier.find_edges(&mut self.edges, window, start),
        }
    }

    /// Makes a record of each word that has ended.
    fn make_records(&mut self, text: &[u8], handle: &mut impl FnMut(&[u8], usize) -> u32) -> &[u8] {
        let words = self.edges.positions[..self.edges.count].as_chunks().0;
        let records = &mut self.records[..words.len()];
        for (record, &[start, end]) in records.iter_mut().zip(words) {
            let (start, end) = (start as usize, end as usize);
            let length = end - start;
            let (mask, handle) = match HEAD_MASKS.get(length) {
                Some(&mask) => (mask, 0),
                None => ([0xff; _], handle(&text[start..end], end)),
            };
            let head: [u8; HEAD_BYTES] = *text[start..].first_chunk().expect("the text is padded");
            let (leading, rest) = record.split_at_mut(HEAD_BYTES);
            leading.copy_from_slice(&std::array::from_fn::<_, HEAD_BYTES, _>(|at| {
                head[at] & mask[at]
            }));
            rest[..4].copy_from_slice(&(length as u32).to_le_bytes());
            rest[4..].copy_from_slice(&handle.to_le_bytes());
        }
        records.as_flattened()
    }

    /// The records just made, each followed by its origin.
    fn add_origins<'a>(&self, text: Origin, placed: &'a mut Vec<u8>) -> &'a [u8] {
        placed.clear();
        let words = self.edges.positions[..self.edges.count].as_chunks().0;
        for (record, &[start, _]) in self.records.iter().zip(words) {
            placed.extend_from_slice(record);
            placed.extend(split::packed(Origin { offset: text.offset + start as u64, ..text }));
        }
        placed
    }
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

    /// Adds the edges of the window at `start`. `classify` folds a group and marks its letters.
    #[inline(always)]
    fn find(
        &mut self,
        window: &mut [u8],
        start: usize,
        classify: impl Fn(&mut [u8; GROUP]) -> u64,
    ) {
        let mut count = self.count;
        for (number, group) in window.as_chunks_mut().0.iter_mut().enumerate() {
            let letters = classify(group);
            let edges = letters ^ (letters << 1 | count as u64 & 1);
            // Writing eight positions for each byte of the mask costs less than finding out how many.
            let room = &mut self.positions[count..][..GROUP];
            let (mut found, mut base) = (0, (start + number * GROUP) as u32);
            for byte in edges.to_le_bytes() {
                let positions = SET_BITS[usize::from(byte)].map(|bit| base + bit);
                room[found..][..8].copy_from_slice(&positions);
                found += byte.count_ones() as usize;
                base += 8;
            }
            count += found;
        }
        self.count = count;
    }
}
