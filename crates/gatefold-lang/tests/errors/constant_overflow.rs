use gatefold_job::*;

const LIMIT: u8 = 200 + 100;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, LIMIT as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
