use gatefold_job::*;

pub fn map(word: Word, mut out: Rows<Word>) {
    out.emit(word);
}
