//! How many words of each length a text has.
use gatefold_job::*;

/// Shorter words are left out. Override it with `-D MIN_LENGTH=5`.
pub const MIN_LENGTH: usize = 1;

/// Runs on every record, and emits any number of pairs of key and value.
///
/// To read a table, take a struct in place of the `Word`. Its fields name the columns:
///
/// ```text
/// #[derive(Clone, Copy)]
/// pub struct Sale { pub city: Text<16>, pub units: u32, pub price: Option<Decimal<2>> }
/// ```
pub fn map(word: Word, out: &mut Emit<usize, u64>) {
    if word.len() >= MIN_LENGTH {
        out.emit(word.len(), 1);
    }
}

/// Folds two values of one key into one. The order must not matter.
pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn words_of_one_length_are_counted_together() {
    let mut out = Emit::new();
    for text in ["a", "rose", "is", "a", "rose"] {
        map(Word::new(text), &mut out);
    }
    assert_eq!(out.reduced(reduce), [(1, 2), (2, 1), (4, 2)]);
}
