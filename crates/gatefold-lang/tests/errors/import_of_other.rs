use gatefold_job::*;
use std::fmt;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
