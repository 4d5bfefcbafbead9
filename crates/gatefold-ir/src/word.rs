//! What the word splitter does, and how a word of any length fits a kernel.
//!
//! As a key, a word is one 128-bit leaf. A short word is its own bytes. A long word is the byte
//! [`LONG_MARK`], which no text holds, and above it the *handle* under which the host keeps it.

use crate::{BinaryOp, Builder, Type, Value};

/// How many leading bytes of a word a kernel sees. Hardware passes longer words to the host.
pub const HEAD_BYTES: usize = 16;

/// The longest word, in bytes.
pub const MAX_BYTES: usize = gatefold_format::stream::MAX_WORD_BYTES;

/// The lowest byte of a long word's key.
pub const LONG_MARK: u8 = 0xff;

/// The leaf of a word in a key.
pub const KEY: Type = Type::unsigned(8 * HEAD_BYTES as u32);

/// A word's record: its leading bytes, its length, and its handle or 0.
pub const RECORD: [Type; 3] = [KEY, Type::U32, Type::U32];

/// The key of the word with these leading bytes and this handle.
pub fn key(build: &mut Builder, head: Value, handle: Value) -> Value {
    let placed = build.place(handle, 8, KEY);
    let long_key = build.with_number(BinaryOp::Or, placed, LONG_MARK);
    let is_long = build.is_nonzero(handle);
    build.select(is_long, long_key, head)
}

/// The key of the long word with this handle.
pub fn long_key(handle: u32) -> u128 {
    u128::from(handle) << 8 | u128::from(LONG_MARK)
}

/// Gives a long word's key another handle.
pub fn set_handle(key: &mut [u8], handle: u32) {
    key[1..5].copy_from_slice(&handle.to_le_bytes());
}

/// The handle in a long word's key.
#[inline]
pub fn handle(key: &[u8]) -> Option<u32> {
    match *key {
        [LONG_MARK, a, b, c, d, ..] => Some(u32::from_le_bytes([a, b, c, d])),
        _ => None,
    }
}

/// Which bytes make up words. A word is a maximal run of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordRule {
    /// If set, bytes from 0x80 up separate words, and letters become upper case. Otherwise those
    /// bytes are letters, and `A-Z` become lower case.
    pub ascii: bool,
    /// One bit for each ASCII character that counts as a letter too. NUL never does.
    pub extra: u128,
}

impl WordRule {
    /// Whether the byte can be part of a word.
    pub fn is_letter(&self, byte: u8) -> bool {
        match byte {
            0 => false,
            0x80.. => !self.ascii,
            _ => byte.is_ascii_alphabetic() || self.extra >> byte & 1 == 1,
        }
    }

    /// Converts a byte to the case in which words are kept.
    pub fn fold_case(&self, byte: u8) -> u8 {
        if self.ascii { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() }
    }
}
