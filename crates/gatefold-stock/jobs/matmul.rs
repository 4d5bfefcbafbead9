//! The product of a matrix A, whose rows stream by, and some columns of a matrix B.
use gatefold_job::*;

/// How many columns A has, and rows B.
pub const INNER: usize = 4;
/// How many of B's columns the table holds, one after another.
pub const COLUMNS: usize = 4;
/// How many bits a number has, with its sign.
pub const BITS: u32 = 48;
/// The size of the table.
pub const ENTRIES: usize = INNER * COLUMNS;
/// A key belongs to one row, so it needs no room in the worker.
pub const LOCAL_KEYS: bool = true;

/// Shows the compiler how narrow the multipliers can be.
fn narrow(number: i64) -> i128 {
    ((number << (64 - BITS)) >> (64 - BITS)) as i128
}

/// Emits one row of the product, keyed by row and column.
pub fn map(
    row: [i64; INNER],
    origin: Origin,
    b: &Table<i64, ENTRIES>,
    out: &mut Emit<(u64, u16), i128>,
) {
    for column in 0..COLUMNS {
        let mut sum: i128 = 0;
        for at in 0..INNER {
            sum += narrow(row[at]) * narrow(b[column * INNER + at]);
        }
        out.emit((origin.row, column as u16), sum);
    }
}

/// Adds up one entry, though each has only one value.
pub fn reduce(a: i128, b: i128) -> i128 {
    a + b
}

#[test]
fn a_row_meets_each_column() {
    let b = Table::new(&[1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, -2, 0, 0, 0, 0]);
    let mut out = Emit::new();
    map([1, -2, 3, 4], Origin { row: 7, ..Origin::default() }, &b, &mut out);
    assert_eq!(out.reduced(reduce), [((7, 0), 1), ((7, 1), 6), ((7, 2), -8), ((7, 3), 0)]);
    const { assert!(LOCAL_KEYS) };
}
