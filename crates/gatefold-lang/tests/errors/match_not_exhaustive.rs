use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    let size = match word.byte(0) {
        0..=99 => 1,
        101.. => 2,
    };
    out.emit(word, size);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
