use gatefold_job::*;

fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, factorial(5));
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
