//! The sum of each column and of each product of two, from which `regress` and `pca` finish.
use gatefold_job::*;

/// How many columns a row has.
pub const COLUMNS: usize = 4;

// Masking shows the compiler how narrow the multipliers can be.
const MASK: u64 = (1 << 48) - 1;

/// Emits the upper triangle of a matrix, row by row. Its extra last column has the plain values.
pub fn map(row: [u64; COLUMNS], out: &mut Emit<u16, u128>) {
    for i in 0..COLUMNS {
        let x = (row[i] & MASK) as u128;
        for j in i..COLUMNS {
            out.emit((i * (COLUMNS + 1) + j) as u16, x * (row[j] & MASK) as u128);
        }
        out.emit((i * (COLUMNS + 1) + COLUMNS) as u16, x);
    }
}

/// Adds up one entry.
pub fn reduce(a: u128, b: u128) -> u128 {
    a + b
}

#[test]
fn products_and_values_are_summed() {
    let mut out = Emit::new();
    map([1, 2, 3, 4], &mut out);
    map([2, 0, 0, 1], &mut out);
    assert_eq!(out.reduced(reduce)[..6], [(0, 5), (1, 2), (2, 3), (3, 6), (4, 3), (6, 4)]);
}
