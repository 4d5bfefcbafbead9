//! How often each of a list of keywords occurs, and where it first does.
//!
//! `gatefold run keywords.rs server.log --table keywords.txt`
use gatefold_job::*;

/// The most bytes in a keyword. The table is a text file with a keyword on each line.
pub const WIDTH: usize = 16;
/// The most keywords.
pub const KEYWORDS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keyword {
    pub keyword: Text<WIDTH>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uses {
    pub count: u64,
    pub first_offset: u64,
}

/// Where several keywords start at one byte, such as `error` and `error 404`, this gets the longest.
pub fn map(found: Match<WIDTH, KEYWORDS>, origin: Origin, out: &mut Emit<Keyword, Uses>) {
    out.emit(Keyword { keyword: found.text() }, Uses { count: 1, first_offset: origin.offset });
}

pub fn reduce(a: Uses, b: Uses) -> Uses {
    Uses { count: a.count + b.count, first_offset: a.first_offset.min(b.first_offset) }
}

#[test]
fn the_longest_keyword_counts() {
    let mut out = Emit::new();
    for (offset, found) in Match::all(&["error", "error 404"], "error 404, error 500, error 404") {
        map(found, Origin { offset, ..Origin::default() }, &mut out);
    }
    let row = |keyword, count, first_offset| {
        (Keyword { keyword: Text::new(keyword) }, Uses { count, first_offset })
    };
    assert_eq!(out.reduced(reduce), [row("error", 1, 11), row("error 404", 2, 0)]);
}
