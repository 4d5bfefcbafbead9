//! Each row's products with the table's first row and with the row that it names.
use gatefold_job::*;

pub const LOCAL_KEYS: bool = true;

pub fn map(
    row: [i32; 3],
    origin: Origin,
    table: &Table<[i16; 2], 100>,
    out: &mut Emit<(u64, bool), i64>,
) {
    let (first, named) = (table[0], table[row[2] as usize]);
    out.emit((origin.row / 4, false), dot(row, first));
    if row[0] > 0 {
        out.emit((origin.row / 4, true), dot(row, named));
    }
}

fn dot(row: [i32; 3], weights: [i16; 2]) -> i64 {
    row[0] as i64 * weights[0] as i64 - row[1] as i64 * weights[1] as i64
}

pub fn reduce(a: i64, b: i64) -> i64 {
    a + b
}
