//! Counts the rows of each name.
use gatefold_job::*;

pub type Name = Str;

pub struct Row {
    pub name: Name,
}

pub fn map(row: Row, out: &mut Emit<Name, u64>) {
    out.emit(row.name, 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
