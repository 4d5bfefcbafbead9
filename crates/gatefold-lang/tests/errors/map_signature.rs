use gatefold_job::*;

pub fn map(word: Word) {
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
