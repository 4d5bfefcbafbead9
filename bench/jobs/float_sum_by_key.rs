//! An exact sum of floats for each key.
use gatefold_job::*;
pub struct Row {
    pub key: u32,
    pub v: f64,
}
pub fn map(r: Row, out: &mut Emit<u32, f64>) {
    out.emit(r.key, r.v);
}
pub fn reduce(a: f64, b: f64) -> f64 {
    a + b
}
