use gatefold_job::*;

pub fn map(line: Line, names: &Map<usize, Str, 9>, out: &mut Emit<bool, u64>) {
    out.emit(names.contains(line.len()), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
