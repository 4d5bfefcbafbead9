use gatefold_job::*;

pub fn map(read: Read<100>, out: &mut Emit<usize, u64>) {
    out.emit(read.base(0) as usize, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
