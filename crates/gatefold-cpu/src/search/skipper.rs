//! Searches for a few patterns with `aho-corasick`, whose SIMD filters skip most of a text.
//!
//! This is the fastest method by far while matches, and places that look like them, are rare.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use gatefold_ir::PatternList;

use super::method::{Found, Method};

/// The library has no SIMD filter for more patterns than this.
const MAX_PATTERNS: usize = 64;

pub(super) struct Skipper(AhoCorasick);

impl Skipper {
    /// Returns `None` if there are too many patterns.
    pub(super) fn new(patterns: &PatternList) -> Option<Skipper> {
        if patterns.len() > MAX_PATTERNS {
            return None;
        }
        let mut builder = AhoCorasick::builder();
        // The filter does nearly all the work, so the automaton is the one that is quickest to build.
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::ContiguousNFA));
        builder.build(patterns.iter().map(|pattern| &pattern.bytes)).ok().map(Skipper)
    }
}

impl Method for Skipper {
    fn find(&self, text: &[u8], offsets: usize, found: &mut [Found]) -> usize {
        let (mut count, mut from) = (0, 0);
        while let Some(next) = self.0.find(Input::new(text).range(from..))
            && next.start() < offsets
        {
            found[count] = Found { offset: next.start() as u32, pattern: next.pattern().as_u32() };
            // Matches may overlap, so the next can start inside this one.
            (count, from) = (count + 1, next.start() + 1);
        }
        count
    }
}
