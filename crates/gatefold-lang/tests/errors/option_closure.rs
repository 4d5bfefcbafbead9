use gatefold_job::*;

pub struct Row {
    pub units: Option<u64>,
}

pub fn map(row: Row, out: &mut Emit<u8, u64>) {
    out.emit(0, row.units.map_or(0, |n| n * 2));
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
