//! How often each word occurs.
use gatefold_job::*;

/// Counts a word once.
pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, 1);
}

/// Adds up the counts of one word.
pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn equal_words_are_counted_together() {
    let mut out = Emit::new();
    for text in ["to", "be", "to"] {
        map(Word::new(text), &mut out);
    }
    assert_eq!(out.reduced(reduce), [(Word::new("be"), 1), (Word::new("to"), 2)]);
}
