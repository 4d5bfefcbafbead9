use gatefold_job::*;

pub fn map(line: Line, out: &mut Emit<Str, u64>) {
    out.emit(if line.is_empty() { "none" } else { line }, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
