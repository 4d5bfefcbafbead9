use alloc::vec::Vec;

use crate::{Text, Window};

/// A place in a file where one of up to `N` patterns starts, each of which has 1 to `WIDTH` bytes.
///
/// The patterns are loaded when the job runs, from the lines of `--table FILE`. Matches may overlap,
/// but an offset has only one: that of the longest pattern, or of the first among equal ones.
///
/// ```
/// # use gatefold_job::*;
/// let found = Match::<8, 10>::all(&["he", "hers", "she"], "ushers");
/// let found = Vec::from_iter(found.iter().map(|(at, it)| (*at, it.pattern(), it.len())));
/// assert_eq!(found, [(1, 2, 3), (2, 1, 4)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match<const WIDTH: usize, const N: usize> {
    pattern: usize,
    len: usize,
    window: Window<WIDTH>,
}

#[expect(clippy::len_without_is_empty, reason = "a match is never empty")]
impl<const WIDTH: usize, const N: usize> Match<WIDTH, N> {
    /// For tests: the matches of these patterns in a file, in order, each after its offset.
    ///
    /// # Panics
    /// If there are more than `N` patterns, or one is empty or has more than `WIDTH` bytes.
    pub fn all(patterns: &[impl AsRef<[u8]>], file: impl AsRef<[u8]>) -> Vec<(u64, Self)> {
        let (patterns, file) = (Vec::from_iter(patterns.iter().map(AsRef::as_ref)), file.as_ref());
        assert!(patterns.len() <= N, "there are at most N patterns");
        let fits = |pattern: &&[u8]| (1..=WIDTH).contains(&pattern.len());
        assert!(patterns.iter().all(fits), "a pattern has 1 to WIDTH bytes");
        let at = |offset: usize| {
            let rest = &file[offset..];
            let starting = patterns.iter().enumerate().filter(|(_, it)| rest.starts_with(it));
            let (pattern, bytes) = starting.rev().max_by_key(|(_, it)| it.len())?;
            Some((offset as u64, Match { pattern, len: bytes.len(), window: Window::new(rest) }))
        };
        (0..file.len()).filter_map(at).collect()
    }

    /// The pattern's number, which is below `N`. The first line of the file of patterns is 0.
    pub fn pattern(&self) -> usize {
        self.pattern
    }

    /// How many bytes the pattern has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The pattern, as far as its first NUL if it has one.
    pub fn text(&self) -> Text<WIDTH> {
        let bytes = &self.window.bytes()[..self.len];
        Text::leading(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// The bytes from where the match starts: the pattern, and what follows it.
    pub fn window(&self) -> Window<WIDTH> {
        self.window
    }
}
