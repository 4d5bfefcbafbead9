//! The entries of a worker's output stream, and their encoding. docs/internals/worker.md describes
//! them.

use crate::{Counters, Register};

/// The first byte of an entry that holds a key and its accumulator.
pub const PAIR_TAG: u8 = 1;
/// The first byte of an entry that holds a piece of a long word.
pub const TEXT_TAG: u8 = 2;
/// The first byte of an entry that holds a register of the trailer.
pub const REGISTER_TAG: u8 = 3;

/// A text or register entry starts with its tag, one more byte and a 48-bit number.
pub const HEADER_BYTES: usize = 8;

/// The longest word that any reader, back end or decoder accepts.
pub const MAX_WORD_BYTES: usize = 1 << 28;

/// What a driver must know about a worker's input and output streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamFormat {
    /// The size of a beat, in and out.
    pub bus_bytes: usize,
    /// The size of a pair's key.
    pub key_bytes: usize,
    /// The size of a pair's accumulator.
    pub accumulator_bytes: usize,
    /// The most cycles for which a working worker may neither accept nor send a beat.
    pub quiet_cycles: u64,
}

/// One item of a task's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry<'a> {
    /// A partial result. One key can come many times.
    Pair {
        /// The key, in its packed layout.
        key: &'a [u8],
        /// The values that were reduced under the key, in their packed layout.
        accumulator: &'a [u8],
    },
    /// Many partial results as they are on the stream, each of [`StreamFormat::pair_bytes`]. Only a
    /// decoder that was asked for runs gives these.
    Pairs(&'a [u8]),
    /// A word that was too long to map.
    LongWord {
        /// The whole word, with its case folded.
        text: &'a [u8],
        /// The offset in the task's input of the byte after the word.
        end: u64,
    },
}

impl StreamFormat {
    /// The size of a pair on the stream: its tag, its key, its accumulator, and zeros to a whole beat.
    pub fn pair_bytes(&self) -> usize {
        (1 + self.key_bytes + self.accumulator_bytes).next_multiple_of(self.bus_bytes)
    }

    /// Appends an entry as a worker would send it.
    pub fn encode(&self, entry: Entry<'_>, stream: &mut Vec<u8>) {
        match entry {
            Entry::Pair { key, accumulator } => {
                self.entry(&[&[PAIR_TAG], key, accumulator], stream)
            }
            Entry::Pairs(run) => stream.extend_from_slice(run),
            Entry::LongWord { text, end } => {
                let mut offset = end - text.len() as u64;
                for piece in [text, b"\0"].concat().chunks(u8::MAX.into()) {
                    offset += piece.len() as u64;
                    self.entry(&[&header(TEXT_TAG, piece.len() as u8, offset), piece], stream);
                }
            }
        }
    }

    /// Appends a trailer.
    pub fn encode_trailer(&self, counters: &Counters, stream: &mut Vec<u8>) {
        for register in Register::ALL {
            self.entry(&[&header(REGISTER_TAG, register as u8, counters.get(register))], stream);
        }
    }

    fn entry(&self, parts: &[&[u8]], stream: &mut Vec<u8>) {
        parts.iter().for_each(|part| stream.extend_from_slice(part));
        stream.resize(stream.len().next_multiple_of(self.bus_bytes), 0);
    }
}

fn header(tag: u8, byte: u8, number: u64) -> [u8; HEADER_BYTES] {
    (u64::from(tag) | u64::from(byte) << 8 | number << 16).to_le_bytes()
}
