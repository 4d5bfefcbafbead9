use gatefold_job::*;

pub fn map(read: Read, out: &mut Emit<usize, u64>) {
    out.emit(read.len(), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
