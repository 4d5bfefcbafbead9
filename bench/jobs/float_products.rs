//! An exact sum of the products of two floats, for each key.
use gatefold_job::*;
pub struct Row {
    pub key: u32,
    pub x: f32,
    pub y: f32,
}
pub fn map(r: Row, out: &mut Emit<u32, f32>) {
    out.emit(r.key, r.x * r.y);
}
pub fn reduce(a: f32, b: f32) -> f32 {
    a + b
}
