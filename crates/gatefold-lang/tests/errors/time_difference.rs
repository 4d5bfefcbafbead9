use gatefold_job::*;

pub struct Row {
    pub start: Timestamp,
    pub end: Timestamp,
}

pub fn map(row: Row, out: &mut Emit<u8, u64>) {
    out.emit(0, (row.end - row.start).seconds() as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
