//! Patterns in sorted order.

/// One pattern of a [`PatternList`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// Its bytes, of which there is one at least.
    pub bytes: Vec<u8>,
    /// The number that its matches carry.
    pub number: u32,
    /// The place in the list of the longest other pattern that this one starts with.
    pub prefix: Option<usize>,
}

/// Distinct patterns, sorted by their bytes. Each is directly followed by all that start with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PatternList(Vec<Pattern>);

impl PatternList {
    /// Sorts patterns that come with their numbers. Empty ones are left out, and of equal ones the
    /// lowest number stays.
    pub fn new(numbered: impl IntoIterator<Item = (Vec<u8>, u32)>) -> PatternList {
        let mut numbered = Vec::from_iter(numbered);
        numbered.retain(|(bytes, _)| !bytes.is_empty());
        numbered.sort_unstable();
        numbered.dedup_by(|later, earlier| later.0 == earlier.0);
        let mut list = PatternList(Vec::with_capacity(numbered.len()));
        for (bytes, number) in numbered {
            let prefix = list.longest_prefix(list.len().checked_sub(1), &bytes);
            list.0.push(Pattern { bytes, number, prefix });
        }
        list
    }

    /// The place of the longest pattern that `text` starts with. `before` is the place of the last
    /// pattern that does not sort after the text, if there is one.
    pub fn longest_prefix(&self, before: Option<usize>, text: &[u8]) -> Option<usize> {
        let shared = self[before?].bytes.iter().zip(text).take_while(|(a, b)| a == b).count();
        self.with_prefixes(before).find(|&place| self[place].bytes.len() <= shared)
    }

    /// The place of a pattern, and then those of the patterns that it starts with, longest first.
    pub fn with_prefixes(&self, place: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(place, |&place| self[place].prefix)
    }

    /// The length of each pattern.
    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.iter().map(|pattern| pattern.bytes.len())
    }
}

impl std::ops::Deref for PatternList {
    type Target = [Pattern];

    fn deref(&self) -> &[Pattern] {
        &self.0
    }
}
