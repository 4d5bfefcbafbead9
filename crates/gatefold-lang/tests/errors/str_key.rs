use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<&str, u64>) {
    out.emit(if word.len() > 6 { "long" } else { "short" }, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
