use gatefold_job::*;

pub fn map(line: Line, out: &mut Emit<bool, u64>) {
    out.emit(line.is_empty(), line.len() as u64);
}

pub fn reduce(a: u64, _b: u64) -> u64 {
    a
}
