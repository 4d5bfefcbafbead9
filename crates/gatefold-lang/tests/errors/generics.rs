use gatefold_job::*;

fn same<T>(value: T) -> T {
    value
}

pub fn map(word: Word, out: &mut Emit<Word, u64>) {
    out.emit(word, same(1));
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
