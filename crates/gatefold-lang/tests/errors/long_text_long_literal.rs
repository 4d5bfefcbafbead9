use gatefold_job::*;

pub fn map(_line: Line, out: &mut Emit<Str, u64>) {
    out.emit(Str::new("a string that is far too long for a key"), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
