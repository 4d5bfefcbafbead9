//! Where each word or window stands, and its length.
use gatefold_job::*;

pub type Record = Word;

pub fn map(record: Record, origin: Origin, out: &mut Emit<Origin, (u32, usize)>) {
    out.emit(origin, (1, record.len()));
}

pub fn reduce(a: (u32, usize), b: (u32, usize)) -> (u32, usize) {
    (a.0 + b.0, a.1.max(b.1))
}
