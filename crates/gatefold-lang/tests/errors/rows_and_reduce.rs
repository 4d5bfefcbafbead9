use gatefold_job::*;

pub fn map(word: Word, out: &mut Rows<usize>) {
    out.emit(word.len());
}

pub fn reduce(a: usize, b: usize) -> usize {
    a + b
}
