use gatefold_job::*;

pub fn map(_: Kmer<65>, out: &mut Emit<u8, u64>) {
    out.emit(0, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
