use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    let double = |n: u64| n * 2;
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
