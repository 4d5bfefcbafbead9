use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, word.ends_with("ing") as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
