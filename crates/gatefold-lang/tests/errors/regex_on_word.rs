use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<bool, u64>) {
    out.emit(word.matches("ing$"), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
