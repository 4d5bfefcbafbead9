use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, i64>) {
    out.emit(word, 1);
}

pub fn reduce(a: i64, b: i64) -> i64 {
    a - b
}
