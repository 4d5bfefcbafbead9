use gatefold_job::*;

pub fn map(_word: Word, names: &Map<Str, u8, 9>, out: &mut Emit<bool, u64>) {
    out.emit(names.contains(Str::new("a")), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
