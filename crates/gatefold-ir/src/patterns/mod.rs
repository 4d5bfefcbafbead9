//! The patterns of a job whose records are matches: see [`crate::Splitter::Matches`].
//!
//! They are the job's table, so they travel as any table does, and new patterns need no new
//! hardware. A worker finds the longest pattern at an offset by binary search, in the same number of
//! steps whatever the patterns and the text are. The CPU reads the patterns back out of the table.
//!
//! The texts that start with a pattern form a range in sorted order, which has two *boundaries*: its
//! first text, and the first after it. These ranges nest, so all texts between two neighbouring
//! boundaries have the same longest pattern. With the patterns `a`, `ab` and `c`:
//!
//! | From the boundary | `a` | `ab` | after `ab` | after `a` | `c` | after `c` |
//! |---|---|---|---|---|---|---|
//! | The longest pattern is | `a` | `ab` | `a` | none | `c` | none |

mod list;
mod look_up;
#[cfg(test)]
mod tests;

use crate::{Contents, Entries, FillError, Memory, TableShape, Type, limits};
pub use list::{Pattern, PatternList};

/// The bytes of a boundary that one entry of the table holds.
const WORD_BYTES: usize = 8;
/// The memories with the number and the length of the longest pattern in each gap between boundaries.
const NUMBERS: usize = 1;
const LENGTHS: usize = 2;
/// The first of the memories that hold boundaries.
const BOUNDARIES: usize = 3;

/// The room that a job has for patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatternShape {
    /// The most bytes in a pattern, which is also the size of a match's window.
    pub width: usize,
    /// The most patterns.
    pub capacity: usize,
}

/// A text of at most `width` bytes, as the search compares it: by its bytes, padded to that width,
/// and then by its length.
#[derive(Clone, Copy)]
struct Boundary<'a> {
    bytes: &'a [u8],
    /// Whether it comes after all texts that start with those bytes, and not at the first. It is
    /// then padded with 0xff in place of zeros, and is longer than any text.
    is_after: bool,
    /// The longest pattern of the texts from here to the next boundary.
    longest: Option<&'a Pattern>,
}

impl PatternShape {
    /// The leaves that come before a window's in a match: its pattern's number and length.
    pub const LEAVES: [Type; 2] = [Type::U32; 2];

    /// The greatest capacity for patterns of this width.
    pub fn max_capacity(width: usize) -> usize {
        limits::PATTERNS.min(limits::PATTERN_BYTES / width.max(1))
    }

    /// The job's table. It has a row for each pattern and the entries of [`PatternShape::memories`],
    /// in their order, which does not follow its columns.
    pub fn table(self) -> TableShape {
        let entries_per_boundary = BOUNDARIES - NUMBERS + self.key_types().len();
        let value = vec![Type::unsigned(64); 2 * entries_per_boundary];
        TableShape { key: Vec::new(), value, capacity: self.capacity }
    }

    /// The table's entries as the search reads them. The first is the number of patterns.
    /// Then come the gaps' numbers and lengths, where gap 0 lies before the first boundary.
    ///
    /// The rest is the boundaries. Each step of the search reads its own memories, one for each leaf of
    /// a boundary, so that no boundary is stored twice. The last step's memories come first.
    pub fn memories(self) -> Vec<Memory> {
        let gaps = |ty| Memory { ty, entries: self.boundaries() };
        let number = holding(self.capacity - 1);
        let mut memories =
            vec![Memory { ty: Type::U32, entries: 1 }, gaps(number), gaps(holding(self.width))];
        for level in 0..self.levels() {
            let entries = self.places(level).len();
            memories.extend(self.key_types().into_iter().map(|ty| Memory { ty, entries }));
        }
        memories
    }

    /// Lays out patterns, which are numbered in their order. Of equal ones, the first is found.
    pub fn fill(self, patterns: &[Vec<u8>]) -> Result<Contents, FillError> {
        if patterns.len() > self.capacity {
            return Err(FillError::TooMany(self.capacity));
        }
        if let Some(at) = patterns.iter().position(|it| !(1..=self.width).contains(&it.len())) {
            return Err(FillError::PatternSize(at + 1, self.width));
        }
        let list = PatternList::new(patterns.iter().cloned().zip(0..));
        let mut boundaries = boundaries(&list);
        let length = Entries::of(Type::U32, [patterns.len() as u128]);
        boundaries
            .resize(self.boundaries(), Boundary { bytes: &[], is_after: true, longest: None });
        // Nothing matches after the last boundary, so that gap is not stored.
        let gaps = || [None].into_iter().chain(boundaries.iter().map(|it| it.longest));
        let gaps = |leaf: fn(&Pattern) -> u128| {
            gaps().take(boundaries.len()).map(move |longest| longest.map_or(0, leaf))
        };
        let (boundaries, leaves) = (&boundaries, self.key_types().len());
        let keys = (0..self.levels()).flat_map(|level| {
            let column =
                move |leaf| self.places(level).map(move |at| self.leaf(boundaries[at], leaf));
            (0..leaves).flat_map(column)
        });
        let mut entries =
            gaps(|it| it.number.into()).chain(gaps(|it| it.bytes.len() as u128)).chain(keys);
        let column = |ty| Entries::of(ty, entries.by_ref().take(self.capacity));
        Ok([length].into_iter().chain(self.table().value.into_iter().map(column)).collect())
    }

    /// Reads back what [`PatternShape::fill`] laid out. Any other contents give some patterns too,
    /// which are no wider than the shape allows, and at most twice as many.
    pub fn read(self, contents: &Contents) -> PatternList {
        let (memories, words) = (self.memories(), self.width.div_ceil(WORD_BYTES));
        let mut starts = vec![0; memories.len()];
        for memory in NUMBERS + 1..memories.len() {
            starts[memory] = starts[memory - 1] + memories[memory - 1].entries;
        }
        let entry = |memory: usize, index: usize| {
            let at = starts[memory] + index;
            let entry =
                contents.get(1 + at / self.capacity).and_then(|it| it.get(at % self.capacity));
            entry.map_or(0, |entry| (entry & memories[memory].ty.mask()) as u64)
        };
        let pattern = |gap: usize| {
            // A gap's number is its boundary's place plus one, whose lowest set bit tells the level.
            let level = gap.trailing_zeros() as usize;
            let (first, index) = (BOUNDARIES + level * (words + 1), gap >> (level + 1));
            let length =
                Some(entry(first + words, index) as usize).filter(|&it| it <= self.width)?;
            let mut bytes = Vec::with_capacity(length.next_multiple_of(WORD_BYTES));
            for (word, memory) in (first..).zip(&memories[first..][..length.div_ceil(WORD_BYTES)]) {
                let unused = WORD_BYTES - memory.ty.bits as usize / 8;
                bytes.extend_from_slice(&entry(word, index).to_be_bytes()[unused..]);
            }
            bytes.truncate(length);
            Some((bytes, entry(NUMBERS, gap) as u32))
        };
        PatternList::new((1..self.boundaries()).filter_map(pattern))
    }

    fn boundaries(self) -> usize {
        2 * self.capacity
    }

    /// The steps of a search. The step at level `n` decides whether to pass 2^n more boundaries.
    fn levels(self) -> u32 {
        holding(self.boundaries()).bits
    }

    /// The places in sorted order of the boundaries that a step may compare with.
    fn places(self, level: u32) -> impl ExactSizeIterator<Item = usize> {
        ((1 << level) - 1..self.boundaries()).step_by(2 << level)
    }

    /// The leaves of a boundary: its bytes in big-endian words, and its length.
    fn key_types(self) -> Vec<Type> {
        let word = |first: usize| Type::unsigned(8 * WORD_BYTES.min(self.width - first) as u32);
        (0..self.width).step_by(WORD_BYTES).map(word).chain([holding(self.width + 1)]).collect()
    }

    fn leaf(self, Boundary { bytes, is_after, .. }: Boundary, leaf: usize) -> u128 {
        let (padding, length) = if is_after { (0xff, self.width + 1) } else { (0, bytes.len()) };
        let word = leaf * WORD_BYTES..self.width.min((leaf + 1) * WORD_BYTES);
        if word.is_empty() {
            return length as u128;
        }
        word.fold(0, |high, at| high << 8 | u128::from(bytes.get(at).copied().unwrap_or(padding)))
    }
}

/// The narrowest unsigned type that holds a number.
fn holding(number: usize) -> Type {
    Type::unsigned(number.max(1).ilog2() + 1)
}

/// The two boundaries of every pattern, in sorted order.
fn boundaries(list: &PatternList) -> Vec<Boundary<'_>> {
    let mut boundaries = Vec::with_capacity(2 * list.len());
    for next in 0..=list.len() {
        let enclosing = list.get(next).and_then(|pattern| pattern.prefix);
        let ended = list.with_prefixes(next.checked_sub(1)).take_while(|&it| Some(it) != enclosing);
        boundaries.extend(ended.map(|place| Boundary {
            bytes: &list[place].bytes,
            is_after: true,
            longest: list[place].prefix.map(|prefix| &list[prefix]),
        }));
        let longest = list.get(next);
        boundaries.extend(longest.map(|it| Boundary {
            bytes: &it.bytes,
            is_after: false,
            longest,
        }));
    }
    boundaries
}
