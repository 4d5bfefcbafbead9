use gatefold_job::*;

pub fn map(read: Read<100>, out: &mut Emit<Option<Kmer<5>>, u64>) {
    out.emit(read.kmers()[0], 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
