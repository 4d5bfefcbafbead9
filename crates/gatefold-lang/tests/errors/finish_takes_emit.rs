use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

pub fn finish(word: Word, count: u64, out: &mut Emit<Word, u64>) {
    out.emit(word, count);
}
