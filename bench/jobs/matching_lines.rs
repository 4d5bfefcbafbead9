//! Counts the lines that a regular expression matches.
use gatefold_job::*;

pub const PATTERN: &str = "error";

pub fn map(line: Line, out: &mut Emit<(), u64>) {
    if line.matches(PATTERN) {
        out.emit((), 1);
    }
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
