use gatefold_job::*;

pub fn map(line: Line<80>, out: &mut Emit<bool, u64>) {
    out.emit(line.is_empty(), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
