use gatefold_job::*;

pub struct Row {
    pub id: u32,
    pub x: f64,
}

pub fn map(row: Row, out: &mut Emit<u32, f64>) {
    out.emit(row.id, row.x / row.id);
}

pub fn reduce(a: f64, b: f64) -> f64 {
    a + b
}
