use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, Word>) {
    out.emit(word, word);
}

pub fn reduce(a: Word, b: Word) -> Word {
    a
}
