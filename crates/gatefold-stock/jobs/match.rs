//! How often each of some patterns is the longest that starts at an offset.
//!
//! The stock job adds each count to those of the patterns that its pattern starts with. So an offset
//! gives one pair at most, however many patterns start there.
use gatefold_job::*;

/// The most bytes in a pattern.
pub const WIDTH: usize = 16;
/// The most patterns in one pass.
pub const CAPACITY: usize = 8;

/// Counts one for the pattern.
pub fn map(found: Match<WIDTH, CAPACITY>, out: &mut Emit<u32, u64>) {
    out.emit(found.pattern() as u32, 1);
}

/// Adds up a pattern's counts.
pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn the_padding_at_the_end_of_a_file_is_not_matched() {
    let mut out = Emit::new();
    for (_, found) in Match::all(&["\0", "\0\0"], [0; 3]) {
        map(found, &mut out);
    }
    assert_eq!(out.reduced(reduce), [(0, 1), (1, 2)]);
}
