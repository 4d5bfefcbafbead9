use gatefold_job::*;

pub fn map(word: Word, out: &mut Rows<Word, usize>) {
    out.emit(word, word.len());
}
