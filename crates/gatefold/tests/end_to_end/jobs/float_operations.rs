// Every operation that hardware has, on floats of the type `F`. Each column sums one result's bits.
use gatefold_job::*;

pub struct Row {
    pub group: u8,
    pub a: F,
    pub b: F,
    pub n: i64,
}

/// rustc leaves a NaN's bits open.
fn bits(x: F) -> u64 {
    if x.is_nan() { 1 } else { x.to_bits() as u64 }
}

pub fn map(Row { group, a, b, n }: Row, out: &mut Emit<u8, [u64; 19]>) {
    let tests = [a < b, a <= b, a == b, a != b, a >= b, a > b, a.is_finite(), b.is_infinite()];
    let mut truths = 0;
    for test in tests {
        truths = truths << 8 | test as u64;
    }
    let (single, double) = (a as f32, a as f64);
    out.emit(
        group,
        [
            bits(a + b),
            bits(a - b),
            bits(a * b),
            bits(a / b),
            bits(a.sqrt()),
            bits(a.floor()),
            bits(a.ceil()),
            bits(a.round()),
            bits(a.trunc()),
            bits(-a.abs()),
            // rustc leaves open which of two zeros is the lesser.
            if a == b { 0 } else { bits(a.min(b)) },
            if a == b { 0 } else { bits(a.max(b)) },
            truths,
            bits(n as F),
            bits(n as u32 as F),
            a as i64 as u64,
            a as u16 as u64,
            if a.is_nan() { 1 } else { single.to_bits() as u64 },
            if a.is_nan() { 1 } else { double.to_bits() },
        ],
    );
}

pub fn reduce(mut a: [u64; 19], b: [u64; 19]) -> [u64; 19] {
    for at in 0..19 {
        a[at] = a[at].wrapping_add(b[at]);
    }
    a
}
