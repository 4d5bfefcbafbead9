use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word>) {
    out.emit(word);
}
