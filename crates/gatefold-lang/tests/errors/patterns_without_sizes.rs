use gatefold_job::*;

pub fn map(found: Match, out: &mut Emit<usize, u64>) {
    out.emit(found.pattern(), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
