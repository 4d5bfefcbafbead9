use gatefold_job::*;

const A: u64 = B;
const B: u64 = A + 1;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, A);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
