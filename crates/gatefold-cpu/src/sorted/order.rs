//! The order of entries, as a list of 64-bit *digits* that a radix sort can take one after another.

use std::cmp::Ordering;

use gatefold_ir::float::FloatFormat;
use gatefold_ir::text::Probe;
use gatefold_ir::{Column, ColumnKind, Field, Layout};

use super::Batch;

/// Words that agree in so many bytes are compared.
const WORD_DIGIT_BYTES: usize = 64;

/// An entry, and the batch that has its words.
pub(super) type Entry<'a> = (&'a [u8], &'a Batch);

/// How entries are ordered. Two are equal only if their keys are.
#[derive(Clone, Debug)]
pub struct Order {
    pub(super) digits: Vec<Digit>,
    /// How many of them come before the key's.
    leading_digits: usize,
    /// Where an entry holds words.
    pub(super) word_offsets: Vec<usize>,
    /// If an entry's first eight bytes are its only digit, that number's sign bit or else zero.
    pub(super) sign_of_number: Option<u64>,
}

/// A column to order by.
#[derive(Clone, Copy, Debug)]
pub struct SortKey {
    /// Its number.
    pub column: usize,
    /// Whether the largest comes first.
    pub descending: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Digit {
    source: Source,
    descending: bool,
    /// While this leaf is zero, the digit means nothing.
    present: Option<Field>,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    /// A leaf's bits from this one up.
    Number(Field, u32),
    /// A float, with -0 below 0, and a NaN last in either direction.
    Float(Field, FloatFormat),
    /// So many bytes at this offset, 8 at most.
    Text(usize, usize),
    /// Eight bytes of the word or the `Str` at `offset`, whose key has `key_bytes`.
    Head { offset: usize, key_bytes: usize, skipped: usize },
    /// The whole word at this offset, which is no number and has to be compared.
    Word(usize),
}

impl Order {
    /// Ascending, by the columns of a key with this layout.
    pub fn by_key(key: &Layout, columns: &[Column]) -> Order {
        let (mut sources, mut unseen) = (Vec::new(), vec![true; key.fields.len()]);
        for column in columns {
            sources.extend(column_sources(column, &key.fields));
            let leaves = match column.kind {
                ColumnKind::Text(bytes) => gatefold_ir::text_leaves(bytes).len(),
                ColumnKind::Str => Probe::Key.leaves().len(),
                _ => 1,
            };
            (column.leaf..column.leaf + leaves).for_each(|leaf| unseen[leaf] = false);
        }
        // `None` and `Some(None)` are different keys with the same cells.
        let rest = key.fields.iter().zip(unseen).filter(|&(_, unseen)| unseen);
        sources.extend(rest.flat_map(|(&field, _)| number_sources(field)));
        let sign_of_number = match sources[..] {
            [Source::Number(Field { ty, .. }, 0)] if key.bytes == 8 => {
                Some(u64::from(ty.signed) << (ty.bits - 1))
            }
            _ => None,
        };
        let digit = |source| Digit { source, descending: false, present: None };
        let digits = sources.into_iter().map(digit).collect();
        let word_offsets = word_offsets(columns, &key.fields).collect();
        Order { digits, leading_digits: 0, word_offsets, sign_of_number }
    }

    /// By some of the columns of these leaves, with empty cells last, and then by key.
    pub fn by_columns(&self, leaves: &[Field], columns: &[Column], keys: &[SortKey]) -> Order {
        let mut digits = Vec::new();
        for &SortKey { column, descending } in keys {
            let present = columns[column].present.map(|leaf| leaves[leaf]);
            let sources = column_sources(&columns[column], leaves).into_iter().enumerate();
            digits.extend(sources.map(|(number, source)| {
                // The flag of a cell that can be empty is its first digit.
                let is_flag = number == 0 && present.is_some();
                Digit { source, descending: descending || is_flag, present }
            }));
        }
        Order {
            leading_digits: digits.len(),
            digits: [&digits, &self.digits[self.leading_digits..]].concat(),
            word_offsets: word_offsets(columns, leaves).collect(),
            sign_of_number: None,
        }
    }

    /// The same order, but entries that would be equal go by this leaf.
    pub fn then_by(mut self, leaf: Field) -> Order {
        let digit = |source| Digit { source, descending: false, present: None };
        self.digits.extend(number_sources(leaf).map(digit));
        Order { sign_of_number: None, ..self }
    }

    /// If it ascends by integers of up to 64 bits alone, their leaves, each once.
    pub(super) fn integer_leaves(&self) -> Option<Vec<Field>> {
        let mut leaves = Vec::new();
        for digit in &self.digits {
            let Digit { source: Source::Number(leaf, 0), descending: false, present: None } =
                *digit
            else {
                return None;
            };
            if !leaves.contains(&leaf) {
                leaves.push(leaf);
            }
        }
        Some(leaves)
    }

    /// Whether the entries' digits are all numbers, and each entry comes after the one before it.
    pub(super) fn ascends(&self, batch: &Batch) -> bool {
        const PART: usize = 256;
        let is_part_ascending = |first: usize| {
            let (mut digits, mut orderings) = ([0; PART + 1], [Ordering::Equal; PART]);
            let digits = &mut digits[..(PART + 1).min(batch.len() - first)];
            let orderings = &mut orderings[..digits.len() - 1];
            for digit in &self.digits {
                digit.of_each(batch, first, digits);
                for ((ordering, a), b) in orderings.iter_mut().zip(&*digits).zip(&digits[1..]) {
                    *ordering = ordering.then(a.cmp(b));
                }
            }
            orderings.iter().all(|ordering| ordering.is_lt())
        };
        self.word_offsets.is_empty() && (0..batch.len()).step_by(PART).all(is_part_ascending)
    }

    /// The entries of a batch that come before `bound`. The first digit is enough to rule out most.
    pub(super) fn before<'a>(
        &'a self,
        batch: &'a Batch,
        bound: Entry<'a>,
    ) -> impl Iterator<Item = &'a [u8]> {
        let mut digits = vec![0; batch.len()];
        let greatest = self.digits.first().map_or(0, |first| {
            first.of_each(batch, 0, &mut digits);
            first.of(bound)
        });
        let near = digits.into_iter().enumerate().filter(move |&(_, digit)| digit <= greatest);
        near.map(|(index, _)| batch.entry(index))
            .filter(move |entry| self.compare((entry, batch), bound, 0).is_lt())
    }

    /// Compares two entries that agree in so many leading digits.
    #[inline]
    pub(super) fn compare(&self, a: Entry, b: Entry, equal_digits: usize) -> Ordering {
        let mut orderings = self.digits[equal_digits..].iter().map(|digit| digit.compare(a, b));
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }
}

fn word_offsets(columns: &[Column], leaves: &[Field]) -> impl Iterator<Item = usize> {
    let words = columns.iter().filter(|column| column.kind.inline_bytes().is_some());
    words.map(|column| leaves[column.leaf].offset)
}

fn column_sources(column: &Column, leaves: &[Field]) -> Vec<Source> {
    let mut sources = Vec::from_iter(column.present.map(|leaf| Source::Number(leaves[leaf], 0)));
    let offset = |at: usize| leaves[column.leaf].offset + at;
    match column.kind {
        ColumnKind::Text(bytes) => {
            let piece = |at: usize| Source::Text(offset(at), (bytes - at).min(8));
            sources.extend((0..bytes).step_by(8).map(piece));
        }
        kind if let Some(key_bytes) = kind.inline_bytes() => {
            let head = |skipped| Source::Head { offset: offset(0), key_bytes, skipped };
            sources.extend((0..WORD_DIGIT_BYTES).step_by(8).map(head));
            sources.push(Source::Word(offset(0)));
        }
        ColumnKind::Float(format) => sources.push(Source::Float(leaves[column.leaf], format)),
        _ => sources.extend(number_sources(leaves[column.leaf])),
    }
    sources
}

fn number_sources(field: Field) -> impl Iterator<Item = Source> {
    (0..field.ty.bits).step_by(64).rev().map(move |lowest| Source::Number(field, lowest))
}

impl Digit {
    pub(super) fn is_number(&self) -> bool {
        !matches!(self.source, Source::Word(_))
    }

    /// Its value in an entry, or zero if it is no number.
    #[inline]
    pub(super) fn of(&self, (entry, batch): Entry) -> u64 {
        let number = match self.source {
            _ if self.is_absent(entry) => 0,
            Source::Number(field, lowest) => {
                let sign = u128::from(field.ty.signed) << (field.ty.bits - 1);
                ((field.read(entry) ^ sign) >> lowest) as u64
            }
            Source::Float(field, format) => match format.number(field.read(entry) as u64) {
                float if float.is_nan() => return u64::MAX,
                float if float.is_sign_negative() => !float.to_bits(),
                float => (-float).to_bits(),
            },
            Source::Text(offset, bytes) => leading(&entry[offset..][..bytes]),
            Source::Head { offset, key_bytes, skipped } => {
                let leaf = &entry[offset..][..key_bytes];
                let text = batch.long_word(leaf).unwrap_or(leaf);
                leading(text.get(skipped..).unwrap_or_default())
            }
            Source::Word(_) => 0,
        };
        if self.descending { !number } else { number }
    }

    /// Fills `digits` with its values in the entries from this one on.
    pub(super) fn of_each(&self, batch: &Batch, first: usize, digits: &mut [u64]) {
        let entries = batch.entries[first * batch.entry_bytes..].chunks_exact(batch.entry_bytes);
        match *self {
            // The usual digit needs no branch for each entry.
            Digit {
                source: Source::Number(Field { offset, ty, .. }, 0),
                descending,
                present: None,
            } if ty.bits <= 64 && offset + size_of::<u64>() <= batch.entry_bytes => {
                let (mask, sign) = (ty.mask() as u64, u64::from(ty.signed) << (ty.bits - 1));
                let flips = if descending { !sign } else { sign };
                for (digit, entry) in digits.iter_mut().zip(entries) {
                    let word = entry[offset..offset + size_of::<u64>()].as_chunks().0[0];
                    *digit = u64::from_le_bytes(word) & mask ^ flips;
                }
            }
            _ => {
                digits.iter_mut().zip(entries).for_each(|(to, entry)| *to = self.of((entry, batch)))
            }
        }
    }

    #[inline]
    fn is_absent(&self, entry: &[u8]) -> bool {
        self.present.is_some_and(|flag| flag.read(entry) == 0)
    }

    #[inline]
    fn compare(&self, a: Entry, b: Entry) -> Ordering {
        match self.source {
            // The whole word comes next.
            Source::Head { key_bytes, skipped, .. } if skipped >= key_bytes => Ordering::Equal,
            Source::Word(offset) if !self.is_absent(a.0) => {
                // The heads are equal, so a short word is a long one's beginning.
                let [a, b] = [a, b].map(|(entry, batch)| batch.long_word(&entry[offset..]));
                if self.descending { b.cmp(&a) } else { a.cmp(&b) }
            }
            _ => self.of(a).cmp(&self.of(b)),
        }
    }
}

/// The first eight bytes, padded with zeros, as a number that orders as they do.
#[inline]
fn leading(text: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u64::from_be_bytes(text.first_chunk().copied().unwrap_or_else(padded))
}
