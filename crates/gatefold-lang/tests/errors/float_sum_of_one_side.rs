use gatefold_job::*;

pub struct Row {
    pub id: u32,
    pub x: f64,
}

pub fn map(row: Row, out: &mut Emit<(), (u32, f64)>) {
    out.emit((), (row.id, row.x));
}

pub fn reduce(a: (u32, f64), b: (u32, f64)) -> (u32, f64) {
    (a.0, a.1 + b.1)
}
