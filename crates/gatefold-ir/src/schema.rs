//! The names and meanings of a job's leaves, which only readers and printers need.

use crate::Type;

/// The leaves of a text of this many bytes: 16 bytes each, and the rest in the last.
pub fn text_leaves(bytes: usize) -> Vec<Type> {
    (0..bytes).step_by(16).map(|at| Type::unsigned(8 * (bytes - at).min(16) as u32)).collect()
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// An integer.
    Int(Type),
    /// `true` or `false`.
    Bool,
    /// Up to this many bytes of text, padded with zeros, in [`text_leaves`].
    Text(usize),
    /// A word's key.
    Word,
}

/// A column of an input table or of the results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// What it holds.
    pub kind: ColumnKind,
    /// Its first leaf.
    pub leaf: usize,
    /// The leaf that is 0 when the cell is empty, if it can be.
    pub present: Option<usize>,
}

/// The columns of a job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// Those of a row that `map` takes; none for words.
    pub row: Vec<Column>,
    /// Those of a key.
    pub key: Vec<Column>,
    /// Those of a settled value.
    pub value: Vec<Column>,
}
