//! Everything that a job can see of each match.
use gatefold_job::*;

pub const WIDTH: usize = 11;
pub const CAPACITY: usize = 70;

/// The pattern's number, its length and its text, and the length and the last byte of the window.
pub type Seen = (usize, usize, Text<WIDTH>, usize, u8);

pub fn map(found: Match<WIDTH, CAPACITY>, origin: Origin, out: &mut Emit<(u32, u64), Seen>) {
    let window = found.window();
    assert!(!window.starts_with("!"));
    let seen = (found.pattern(), found.len(), found.text(), window.len(), window.byte(WIDTH - 1));
    out.emit((origin.input, origin.offset), seen);
}

pub fn reduce(a: Seen, b: Seen) -> Seen {
    a.max(b)
}
