use gatefold_job::*;

pub struct Row {
    pub city: String,
}

pub fn map(row: Row, out: &mut Emit<u8, u64>) {
    out.emit(0, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
