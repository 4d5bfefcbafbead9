use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    let count = 1;
    count += 1;
    out.emit(word, count);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
