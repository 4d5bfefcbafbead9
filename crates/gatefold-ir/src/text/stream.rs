//! Rows with texts as a worker takes them. docs/internals/worker.md describes the stream.
//!
//! A row is whole words of eight bytes, and each word belongs to one field, so that hardware needs no
//! shifter. Only a row's last byte is zero. So a stream can be cut without being parsed, and a row can
//! leave a worker as a long word does.

use memchr::{memchr, memchr_iter};

use super::{KEY_BYTES, TextColumn, TextList, TextRows};
use crate::{ColumnBatch, Layout, LeafColumn, Records, word};

/// The size of a word.
pub const WORD_BYTES: usize = 8;
/// The bits of a row's fixed fields that a word holds: seven in each byte, above a bit that is set.
pub const FIXED_WORD_BITS: usize = 7 * WORD_BYTES;
/// From one to eight of these follow a text, to the end of a word. UTF-8 has no such byte.
pub const PADDING: u8 = 0xff;
/// This takes the place of a row's last byte of padding.
pub const END: u8 = 0;
/// A word of these opens a row that a worker must pass through. It is neither UTF-8 nor odd.
pub const PASS: u8 = 0xfe;

const FIXED_WORD_BYTES: usize = FIXED_WORD_BITS / 8;

/// Whether the sender has marked this row as one that a worker cannot map.
pub fn is_passed(row: &[u8]) -> bool {
    row.first() == Some(&PASS)
}

impl TextRows {
    /// The most bytes that a row's texts may have together. The rest of a row is far below the margin.
    pub const MAX_TEXT_BYTES: usize = word::MAX_BYTES - (1 << 20);

    /// The places of the fixed leaves among the bits of their words.
    pub fn fixed_layout(&self) -> Layout {
        Layout::packed(&Vec::from_iter(self.fixed_leaves().into_iter().map(|at| self.leaves[at])))
    }

    /// How many words hold the fixed leaves.
    pub fn fixed_words(&self) -> usize {
        self.fixed_layout().bytes.div_ceil(FIXED_WORD_BYTES)
    }

    pub(crate) fn pack(&self, batch: &ColumnBatch) -> Records {
        let fixed = self.fixed_leaves().into_iter().map(|leaf| batch.columns()[leaf].clone());
        let fixed = ColumnBatch::new(batch.rows(), fixed.collect()).pack().bytes;
        let fixed_bytes = self.fixed_layout().bytes;
        let texts = self.texts.iter().map(|field| {
            let max_bytes = if field.has_key() { KEY_BYTES } else { usize::MAX };
            (TextColumn::of(&batch.columns()[field.leaf]), max_bytes, field.needs_ascii)
        });
        let texts = Vec::from_iter(texts);
        let text_bytes: usize = texts.iter().flat_map(|it| it.0.texts()).map(<[u8]>::len).sum();
        let most_words = 1 + self.fixed_words() + texts.len();
        let mut bytes = Vec::with_capacity(text_bytes + batch.rows() * most_words * WORD_BYTES);
        for row in 0..batch.rows() {
            let is_beyond_worker =
                |&(column, max_bytes, needs_ascii): &(TextColumn, usize, bool)| {
                    column.get(row).len() > max_bytes || needs_ascii && !column.get(row).is_ascii()
                };
            if texts.iter().any(is_beyond_worker) {
                bytes.extend([PASS; WORD_BYTES]);
            }
            for part in fixed[row * fixed_bytes..][..fixed_bytes].chunks(FIXED_WORD_BYTES) {
                bytes.extend(spread(part));
            }
            for (column, ..) in &texts {
                bytes.extend_from_slice(column.get(row));
                bytes.extend([PADDING; WORD_BYTES]);
                bytes.truncate(bytes.len() / WORD_BYTES * WORD_BYTES);
            }
            bytes.pop();
            bytes.push(END);
        }
        Records { bytes, start: batch.start, ..Records::default() }
    }

    /// The rows of a stream, each with its last byte. Bytes after the last whole row are left out.
    pub fn rows(stream: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        memchr_iter(END, stream)
            .map(move |end| &stream[std::mem::replace(&mut start, end + 1)..=end])
    }

    /// The columns of some rows, which have less than 4 GiB. Any bytes at all give some values.
    pub fn unpack<'a>(&self, rows: impl Iterator<Item = &'a [u8]>) -> ColumnBatch {
        let (fixed_bytes, fixed_words) = (self.fixed_layout().bytes, self.fixed_words());
        let (mut fixed, mut lists) = (Vec::new(), vec![TextList::default(); self.texts.len()]);
        let mut count = 0;
        for row in rows {
            let skipped = if is_passed(row) { WORD_BYTES } else { 0 };
            let mut rest = row.get(skipped..row.len().saturating_sub(1)).unwrap_or_default();
            for _ in 0..fixed_words {
                let (word, later) = rest.split_first_chunk().unwrap_or((&[0; WORD_BYTES], &[]));
                fixed.extend_from_slice(&gather(word)[..FIXED_WORD_BYTES]);
                rest = later;
            }
            count += 1;
            fixed.truncate(count * fixed_bytes);
            for list in &mut lists {
                let length = memchr(PADDING, rest).unwrap_or(rest.len());
                list.push(&rest[..length]).expect("the rows have less than 4 GiB");
                rest = rest.get((length + 1).next_multiple_of(WORD_BYTES)..).unwrap_or_default();
            }
        }
        let types = Vec::from_iter(self.fixed_leaves().into_iter().map(|leaf| self.leaves[leaf]));
        let fixed = ColumnBatch::unpack(&Records { bytes: fixed, ..Records::default() }, &types);
        let mut columns: Vec<LeafColumn> = fixed.columns().to_vec();
        for (field, list) in self.texts.iter().zip(lists) {
            columns.insert(field.leaf, list.into_column(1));
        }
        ColumnBatch::new(count, columns)
    }
}

/// The word for up to seven bytes of fixed fields.
fn spread(part: &[u8]) -> [u8; WORD_BYTES] {
    let bits = part.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    std::array::from_fn(|at| ((bits >> (7 * at)) as u8) << 1 | 1)
}

/// Undoes [`spread`].
fn gather(word: &[u8; WORD_BYTES]) -> [u8; WORD_BYTES] {
    word.iter().rfold(0, |high, &byte| high << 7 | u64::from(byte >> 1)).to_le_bytes()
}
