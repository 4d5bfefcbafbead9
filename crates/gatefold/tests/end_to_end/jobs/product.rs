//! A `reduce` too slow for one pipeline stage.
use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<u8, (u64, u32)>) {
    out.emit(word.byte(0), (2 * word.len() as u64 + 1, 1));
}

pub fn reduce(a: (u64, u32), b: (u64, u32)) -> (u64, u32) {
    (a.0.wrapping_mul(b.0), a.1 + b.1)
}
