use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    let mut counts = std::collections::HashMap::new();
    counts.insert(word, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
