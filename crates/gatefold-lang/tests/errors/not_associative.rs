use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Text<1>, u64>) {
    out.emit(word.prefix::<1>(), word.len() as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    (a + b) / 2
}
