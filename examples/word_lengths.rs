//! How many words a text has of each length in bytes, however long they are.
//!
//! `gatefold run word_lengths.rs book.txt`
use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<usize, u64>) {
    out.emit(word.len(), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn a_long_word_has_its_whole_length() {
    let mut out = Emit::new();
    for text in ["an", "uncharacteristically", "é"] {
        map(Word::new(text), &mut out);
    }
    assert_eq!(out.reduced(reduce), [(2, 2), (20, 1)]);
}
