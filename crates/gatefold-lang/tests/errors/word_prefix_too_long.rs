use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Text<20>, u64>) {
    out.emit(word.prefix::<20>(), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
