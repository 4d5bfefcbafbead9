//! The names and meanings of a job's leaves, which only readers and printers need.

use std::fmt;

use crate::float::FloatFormat;
use crate::{EnumType, Type, limits, text, word};

/// The leaves of a text of this many bytes: 16 bytes each, and the rest in the last.
pub fn text_leaves(bytes: usize) -> Vec<Type> {
    (0..bytes).step_by(16).map(|at| Type::unsigned(8 * (bytes - at).min(16) as u32)).collect()
}

/// How many units of a [`ColumnKind::TimestampMicros`] a second has.
pub const MICROS_PER_SECOND: i64 = 1_000_000;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// An integer.
    Int(Type),
    /// A number that only puts rows in order, and is not printed.
    Position(Type),
    /// `true` or `false`.
    Bool,
    /// An enum's discriminant, which [`Column::enum_type`] names.
    Enum(Type),
    /// Up to this many bytes of text, padded with zeros, in [`text_leaves`].
    Text(usize),
    /// A word's key.
    Word,
    /// This many bases, in one leaf as [`crate::Splitter::Kmers`] gives them.
    Kmer(u32),
    /// A number with this many decimal places, from 0 to 18, held as an `i64` in units of the last
    /// place.
    Decimal(u32),
    /// A time, as an `i64` of seconds since 1970-01-01T00:00:00Z, in the years 0 to 9999.
    Timestamp,
    /// A float, as its bit pattern.
    Float(FloatFormat),
    /// A time as for [`ColumnKind::Timestamp`], but in microseconds.
    TimestampMicros,
    /// A text of any length. In a result it is a key of [`text::KEY_BYTES`]. In an input table it is
    /// a `u32`, which numbers it in the [`text::TextList`] of its column.
    Str,
}

impl ColumnKind {
    /// For a time, how many of its units a second has.
    pub fn ticks_per_second(self) -> Option<i64> {
        match self {
            ColumnKind::Timestamp => Some(1),
            ColumnKind::TimestampMicros => Some(MICROS_PER_SECOND),
            _ => None,
        }
    }

    /// Whether it is a `Text` or a `Str`.
    pub fn is_text(self) -> bool {
        matches!(self, ColumnKind::Text(_) | ColumnKind::Str)
    }

    /// If a long value in a key is replaced by a handle, the most bytes that the key holds itself.
    pub fn inline_bytes(self) -> Option<usize> {
        match self {
            ColumnKind::Word => Some(word::HEAD_BYTES),
            ColumnKind::Str => Some(text::KEY_BYTES),
            _ => None,
        }
    }
}

/// Writes the type as a job file would.
impl fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ColumnKind::Int(ty) | ColumnKind::Position(ty) => write!(f, "{ty}"),
            ColumnKind::Bool => write!(f, "bool"),
            ColumnKind::Enum(_) => write!(f, "enum"),
            ColumnKind::Text(bytes) => write!(f, "Text<{bytes}>"),
            ColumnKind::Str => write!(f, "Str"),
            ColumnKind::Word => write!(f, "Word"),
            ColumnKind::Kmer(bases) => write!(f, "Kmer<{bases}>"),
            ColumnKind::Decimal(places) => write!(f, "Decimal<{places}>"),
            ColumnKind::Timestamp => write!(f, "Timestamp"),
            ColumnKind::Float(format) => write!(f, "{format}"),
            ColumnKind::TimestampMicros => write!(f, "TimestampMicros"),
        }
    }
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
    /// Its variants, if it holds an enum.
    pub enum_type: Option<EnumType>,
}

impl Column {
    /// A column that holds no enum, and whose cells are never empty.
    pub fn new(name: String, kind: ColumnKind, leaf: usize) -> Column {
        Column { name, kind, leaf, present: None, enum_type: None }
    }

    /// Its type as the job file writes it, without any `Option`.
    pub fn type_name(&self) -> String {
        self.enum_type.as_ref().map_or(self.kind.to_string(), |it| it.name.clone())
    }

    /// Whether it appears in the results.
    pub fn is_printed(&self) -> bool {
        !matches!(self.kind, ColumnKind::Position(_))
    }

    /// The same column, with this many more leaves before its own.
    pub fn after(&self, leaves: usize) -> Column {
        let (leaf, present) = (leaves + self.leaf, self.present.map(|flag| leaves + flag));
        Column { leaf, present, ..self.clone() }
    }

    /// Whether its leaves are among these, with the types that its kind calls for.
    pub fn fits(&self, leaves: &[Type]) -> bool {
        let expected = match self.kind {
            ColumnKind::Int(ty) | ColumnKind::Position(ty) => Some(vec![ty]),
            ColumnKind::Bool => Some(vec![Type::BOOL]),
            ColumnKind::Text(bytes @ 1..=limits::ITEM_BYTES) => Some(text_leaves(bytes)),
            ColumnKind::Enum(ty) if self.enum_type.is_some() => Some(vec![ty]),
            ColumnKind::Str => Some(text_leaves(text::KEY_BYTES)),
            ColumnKind::Word => Some(vec![word::KEY]),
            ColumnKind::Kmer(bases @ 1..=limits::KMER_BASES) => {
                Some(vec![Type::unsigned(2 * bases)])
            }
            ColumnKind::Decimal(..=18) | ColumnKind::Timestamp => Some(vec![Type::signed(64)]),
            ColumnKind::Float(format) => Some(vec![format.leaf()]),
            ColumnKind::TimestampMicros => Some(vec![Type::signed(64)]),
            _ => None,
        };
        let fits = expected
            .zip(leaves.get(self.leaf..))
            .is_some_and(|(expected, at)| at.starts_with(&expected));
        let has_flag = self.present.is_none_or(|leaf| leaves.get(leaf) == Some(&Type::BOOL));
        fits && has_flag
    }
}

/// What a job's input files hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// Text, bases or bytes, as the splitter says.
    Stream,
    /// A table, of which these columns are taken by name.
    Table(Vec<Column>),
    /// A table of numbers, with one column for each leaf of the record.
    Numbers,
    /// Images. A record is red, green and blue.
    Pixels,
    /// A table of numbers, with one column for each leaf of the record, which are floats.
    Floats,
    /// Text. A record is one line.
    Lines,
}

impl Input {
    /// The columns that are taken by name, which only a table has.
    pub fn columns(&self) -> &[Column] {
        if let Input::Table(columns) = self { columns } else { &[] }
    }
}

/// The columns of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// What its records are read from.
    pub input: Input,
    /// The columns of a key. In a job that emits rows, the first are positions.
    pub key: Vec<Column>,
    /// The columns of a finalized value, or of what the job's `finish` makes of one. If `finish`
    /// emits rows, the first is a position.
    pub value: Vec<Column>,
}

impl Schema {
    /// The columns of the results.
    pub fn printed(&self) -> impl Iterator<Item = &Column> {
        self.key.iter().chain(&self.value).filter(|column| column.is_printed())
    }

    /// Whether `map` emits rows, which are printed in the input's order.
    pub fn map_emits_rows(&self) -> bool {
        self.key.first().is_some_and(|column| !column.is_printed())
    }

    /// Whether `finish` emits rows, and so may give a key any number of them.
    pub fn finish_emits_rows(&self) -> bool {
        self.value.first().is_some_and(|column| !column.is_printed())
    }
}
