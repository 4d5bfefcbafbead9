use gatefold_job::*;
use std::cmp::max;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, max(word.len(), 3) as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
