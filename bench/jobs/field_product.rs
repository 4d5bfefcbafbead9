//! The product of all records in GF(2^64). The solver spends its whole budget on this `reduce`.
use gatefold_job::*;

pub fn map(record: [u64; 1], out: &mut Emit<u8, u64>) {
    out.emit(0, record[0]);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    let (mut power, mut product) = (a, 0);
    for bit in 0..64 {
        if (b >> bit) & 1 == 1 {
            product ^= power;
        }
        power = (power << 1) ^ if power >> 63 == 1 { 0x1b } else { 0 };
    }
    product
}
