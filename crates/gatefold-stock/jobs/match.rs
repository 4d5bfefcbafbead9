//! How often each of some patterns occurs. Matches may overlap.
use gatefold_job::*;

/// The most bytes in a pattern: a multiple of 8.
pub const WIDTH: usize = 16;
/// The most patterns in one round.
pub const PATTERNS: usize = 8;

const WORDS: usize = WIDTH / 8;

/// A pattern, in little-endian words so that a CPU compares eight bytes at a time.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// Its bytes, then zeros.
    pub words: [u64; WORDS],
    /// Ones where it has bytes.
    pub masks: [u64; WORDS],
    /// How many bytes it has.
    pub len: u16,
}

/// A count for each pattern.
pub type Counts = [u64; PATTERNS];

/// Finds the patterns that start here. One pair carries them all, so matches never queue up.
pub fn map(window: Window<WIDTH>, patterns: &Table<Pattern, PATTERNS>, out: &mut Emit<(), Counts>) {
    let mut words = [0u64; WORDS];
    for at in 0..WIDTH {
        words[at / 8] |= (window.byte(at) as u64) << (at % 8 * 8);
    }
    let (mut counts, mut any) = ([0; PATTERNS], false);
    for number in 0..PATTERNS {
        // `get` would cost a multiplexer for every bit of the pattern.
        if number < patterns.len() {
            let pattern = patterns[number];
            let mut matches = pattern.len as usize <= window.len();
            for at in 0..WORDS {
                matches &= words[at] & pattern.masks[at] == pattern.words[at];
            }
            counts[number] = matches as u64;
            any |= matches;
        }
    }
    if any {
        out.emit((), counts);
    }
}

/// Adds up each pattern's counts.
pub fn reduce(a: Counts, b: Counts) -> Counts {
    let mut sums = a;
    for number in 0..PATTERNS {
        sums[number] += b[number];
    }
    sums
}

#[test]
fn the_padding_at_the_end_of_a_file_is_not_matched() {
    let patterns = Table::new(&[Pattern { words: [0, 0], masks: [0xffff, 0], len: 2 }]);
    let mut out = Emit::new();
    for start in 0..3 {
        map(Window::new(&[0; 3][start..]), &patterns, &mut out);
    }
    assert_eq!(out.reduced(reduce), [((), [2, 0, 0, 0, 0, 0, 0, 0])]);
}
