//! What one of a table's memories holds.

use std::fmt;

use crate::{Field, LeafColumn, Memory, Type};

/// A list of bit patterns of one type, each in as many bytes as the CPU gives that type.
#[derive(Clone)]
pub struct Entries {
    ty: Type,
    /// Little-endian. Bits beyond the type's width are zero.
    bytes: Vec<u8>,
}

impl Entries {
    /// An empty list.
    pub fn new(ty: Type) -> Entries {
        Entries { ty, bytes: Vec::new() }
    }

    /// A memory full of zeros, which takes no room until it is written.
    pub fn zeros(Memory { ty, entries }: Memory) -> Entries {
        Entries { ty, bytes: vec![0; entries * ty.native_bytes()] }
    }

    /// A list of these patterns, cut to the type's width.
    pub fn of(ty: Type, patterns: impl IntoIterator<Item = u128>) -> Entries {
        let mut bytes = Vec::new();
        for pattern in patterns {
            bytes.extend_from_slice(&(pattern & ty.mask()).to_le_bytes()[..ty.native_bytes()]);
        }
        Entries { ty, bytes }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.ty.native_bytes()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The pattern at an index, unless that is past the end.
    pub fn get(&self, index: usize) -> Option<u128> {
        (index < self.len()).then(|| self.at(index))
    }

    /// All the patterns in order.
    pub fn iter(&self) -> impl Iterator<Item = u128> {
        (0..self.len()).map(|index| self.at(index))
    }

    /// Its bytes, if they are those of this type.
    pub fn bytes_of(&self, ty: Type) -> Option<&[u8]> {
        (self.ty == ty).then_some(&self.bytes)
    }

    /// Appends a column of the same type.
    pub fn append(&mut self, column: &LeafColumn) {
        assert_eq!(column.ty, self.ty, "a column has another type");
        self.bytes.extend_from_slice(&column.bytes);
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> u128 {
        self.field(index).read(&self.bytes)
    }

    /// Replaces a pattern by one that fits the type.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, pattern: u128) {
        self.field(index).write(&mut self.bytes, pattern);
    }

    /// The same patterns, followed by zeros up to this many entries.
    pub(crate) fn padded(self, entries: usize) -> Entries {
        let mut padded = Entries::zeros(Memory { ty: self.ty, entries });
        padded.bytes[..self.bytes.len()].copy_from_slice(&self.bytes);
        padded
    }

    #[inline]
    fn field(&self, index: usize) -> Field {
        let bytes = self.ty.native_bytes();
        Field { offset: index * bytes, bytes, ty: self.ty }
    }
}

/// Patterns whose type is not known get the widest.
impl FromIterator<u128> for Entries {
    fn from_iter<I: IntoIterator<Item = u128>>(patterns: I) -> Entries {
        Entries::of(Type::unsigned(128), patterns)
    }
}

impl PartialEq for Entries {
    fn eq(&self, other: &Entries) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Entries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
