use gatefold_job::*;

pub struct Row {
    pub id: u32,
    pub x: f64,
}

pub fn map(row: Row, out: &mut Emit<f64, u64>) {
    out.emit(row.x, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
