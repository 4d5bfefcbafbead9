use gatefold_job::*;

pub fn map(line: Line, out: &mut Emit<bool, u64>) {
    out.emit(line.matches("error(?! 404)"), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
