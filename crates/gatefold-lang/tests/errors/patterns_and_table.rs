use gatefold_job::*;

pub fn map(found: Match<8, 4>, weights: &Table<u64, 4>, out: &mut Emit<(), u64>) {
    out.emit((), weights[found.pattern()]);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
