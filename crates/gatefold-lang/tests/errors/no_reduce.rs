use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, 1);
}
