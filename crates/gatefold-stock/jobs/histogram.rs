//! How many pixels have each value of red, of green and of blue.
use gatefold_job::*;

/// The counts of one value in red, green and blue.
pub type Counts = (u64, u64, u64);

/// Counts a pixel in each channel. A key this narrow gets a table for each `emit`, so an image of
/// one colour is as fast as any.
pub fn map(pixel: Pixel, out: &mut Emit<u8, Counts>) {
    out.emit(pixel.red, (1, 0, 0));
    out.emit(pixel.green, (0, 1, 0));
    out.emit(pixel.blue, (0, 0, 1));
}

/// Adds up the counts of one value.
pub fn reduce(a: Counts, b: Counts) -> Counts {
    (a.0 + b.0, a.1 + b.1, a.2 + b.2)
}

#[test]
fn channels_are_counted_apart() {
    let mut out = Emit::new();
    map(Pixel { red: 7, green: 9, blue: 7 }, &mut out);
    assert_eq!(out.reduced(reduce), [(7, (1, 0, 1)), (9, (0, 1, 0))]);
}
