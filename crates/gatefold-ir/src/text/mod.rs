//! How texts of any length, `Str` and `Line`, reach kernels that take only integers.
//!
//! A kernel never sees such a text. The front end lists the *probes* of it that the kernel uses, such
//! as its length or whether a pattern matches, and the splitter gives their results as further leaves.
//!
//! As a key, a short text is its own bytes. A long one is a handle, as [`crate::word`] describes.

mod list;
mod matcher;
mod stream;
#[cfg(test)]
mod tests;

use crate::{Type, limits, text_leaves};
pub use list::{TextColumn, TextList};
pub use matcher::{Matcher, PatternError, Test};
pub use stream::{END, FIXED_WORD_BITS, PADDING, PASS, WORD_BYTES, is_passed};

/// The most bytes of a text that a key holds itself.
pub const KEY_BYTES: usize = 32;

/// Something that a kernel knows about a text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    /// Its length in bytes.
    Length,
    /// This many of its first bytes, padded with zeros.
    Prefix(usize),
    /// Its key, which equals no other text's.
    Key,
    /// Whether it passes a test.
    Test(Test),
}

impl Probe {
    /// The leaves of its result.
    pub fn leaves(&self) -> Vec<Type> {
        match *self {
            Probe::Length => vec![Type::U32],
            Probe::Prefix(bytes) => text_leaves(bytes),
            Probe::Key => text_leaves(KEY_BYTES),
            Probe::Test(_) => vec![Type::BOOL],
        }
    }

    /// Its test, if it is one.
    pub fn test(&self) -> Option<&Test> {
        if let Probe::Test(test) = self { Some(test) } else { None }
    }

    /// How many of a text's first bytes its result holds.
    pub fn head_bytes(&self) -> usize {
        match *self {
            Probe::Prefix(bytes) => bytes,
            Probe::Key => KEY_BYTES,
            Probe::Length | Probe::Test(_) => 0,
        }
    }

    /// Prepares to apply a valid probe to texts.
    pub fn compile(&self) -> Prober {
        Prober { probe: self.clone(), matcher: self.test().map(Matcher::new) }
    }
}

/// A probe that is ready to be applied.
pub struct Prober {
    /// The probe.
    pub probe: Probe,
    /// Its test, if it is one.
    pub matcher: Option<Matcher>,
}

impl Prober {
    /// Its result for one text. The key of a long text is left to whoever keeps the handles.
    pub fn apply(&self, text: &[u8]) -> Vec<u128> {
        match (&self.probe, &self.matcher) {
            (_, Some(matcher)) => vec![matcher.is_match(text).into()],
            (Probe::Length, _) => vec![text.len() as u128],
            (probe, _) => {
                let bytes = probe.head_bytes();
                let head = &text[..text.len().min(bytes)];
                (0..bytes).step_by(size_of::<u128>()).map(|at| leaf_at(head, at)).collect()
            }
        }
    }
}

/// The 16 bytes from an offset on, padded with zeros, as a leaf.
pub fn leaf_at(text: &[u8], offset: usize) -> u128 {
    u128::from_le_bytes(std::array::from_fn(|at| text.get(offset + at).copied().unwrap_or(0)))
}

/// One text among a kernel's arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextField {
    /// The `u32` that stands in its place, which the kernel does not read.
    pub leaf: usize,
    /// What the kernel knows about it.
    pub probes: Vec<Probe>,
    /// Whether a worker's automata for it take only ASCII. See [`Test::needs_ascii`].
    pub needs_ascii: bool,
    /// If a `Map` is searched for it, the leaf with its *code*: its number among the texts in the job's
    /// tables, or 0 if it is in none.
    pub code: Option<usize>,
}

impl TextField {
    /// The leaves of the probes of all these fields, in order.
    pub fn probe_leaves(fields: &[TextField]) -> Vec<Type> {
        fields.iter().flat_map(|field| &field.probes).flat_map(Probe::leaves).collect()
    }

    /// Whether the fields' probes are within the limits. They may be untrusted.
    pub fn are_valid(fields: &[TextField]) -> bool {
        let probes = || fields.iter().flat_map(|field| &field.probes);
        let is_sized = |probe: &Probe| !matches!(*probe, Probe::Prefix(bytes) if bytes == 0 || bytes > limits::ITEM_BYTES);
        probes().count() <= limits::ITEM_BYTES
            && probes().all(is_sized)
            && Test::check_all(probes().filter_map(Probe::test)).is_ok()
    }

    /// Whether the kernel needs its key.
    pub fn has_key(&self) -> bool {
        self.probes.contains(&Probe::Key)
    }
}

/// The rows of a table that has `Str` fields. A line is a row with one such field and no other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextRows {
    /// The leaves that a reader fills: those of the row's fields, and then its texts' codes.
    pub leaves: Vec<Type>,
    /// The fields that are texts, in the order of their leaves. There is at least one.
    pub texts: Vec<TextField>,
    /// The job's own strings that a `Map` is searched for. Their codes are 1, 2 and so on.
    pub looked_up_literals: Vec<String>,
}

impl TextRows {
    /// The leaves that `map` takes: the reader's, and then the results of all probes.
    pub fn record(&self) -> Vec<Type> {
        [self.leaves.clone(), TextField::probe_leaves(&self.texts)].concat()
    }

    /// Whether some texts make a row that a worker cannot map.
    pub fn may_pass(&self) -> bool {
        self.texts.iter().any(|field| field.needs_ascii || field.has_key())
    }

    /// The leaves that are not texts, by their positions.
    pub fn fixed_leaves(&self) -> Vec<usize> {
        let is_text = |leaf: &usize| self.texts.binary_search_by_key(leaf, |it| it.leaf).is_ok();
        (0..self.leaves.len()).filter(|leaf| !is_text(leaf)).collect()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_number = |leaf| self.leaves.get(leaf) == Some(&Type::U32);
        let is_placed =
            |field: &TextField| is_number(field.leaf) && field.code.is_none_or(is_number);
        !self.texts.is_empty()
            && self.texts.is_sorted_by(|a, b| a.leaf < b.leaf)
            && self.texts.iter().all(is_placed)
            && TextField::are_valid(&self.texts)
    }
}
