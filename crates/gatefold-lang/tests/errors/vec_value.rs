use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, Vec<u64>>) {
    out.emit(word, Vec::new());
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
