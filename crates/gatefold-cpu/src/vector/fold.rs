//! Reduces values into a table a leaf at a time, by the leaf's rule.
//!
//! Each loop goes through its values in order, so any number of them may have the same entry.

use gatefold_ir::{Field, LeafRule};

use super::registers::Lane;

/// One leaf of the entries of a table.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    rule: LeafRule,
    pub(super) field: Field,
    /// The bit pattern that changes no other.
    pub(super) identity: u128,
    /// The next leaf, which guards it if its rule says so.
    next: Field,
}

impl Leaf {
    /// The leaves that lie in these fields, and have these rules.
    pub(super) fn all(rules: &[LeafRule], fields: &[Field]) -> Vec<Leaf> {
        let leaf = |(at, &rule): (usize, _)| Leaf {
            rule,
            field: fields[at],
            identity: rule.identity(fields[at].ty),
            next: fields[(at + 1).min(fields.len() - 1)],
        };
        rules.iter().enumerate().map(leaf).collect()
    }

    /// Reduces bit patterns into the table. Each comes with the offset of its entry.
    #[inline(always)]
    pub(super) fn fold<T: Lane>(&self, table: &mut [u8], values: impl Iterator<Item = (usize, T)>) {
        let Field { offset, ty, .. } = self.field;
        let mask = T::truncated(ty.mask());
        // With its sign flipped, a pattern is in the order of its number.
        let sign = T::truncated(u128::from(ty.signed) << (ty.bits - 1));
        let add = move |a: T, b: T| a.plus(b) & mask;
        match self.rule {
            LeafRule::Add => each(table, offset, values, add),
            LeafRule::Min => each(table, offset, values, |a, b| (a ^ sign).min(b ^ sign) ^ sign),
            LeafRule::Max => each(table, offset, values, |a, b| (a ^ sign).max(b ^ sign) ^ sign),
            LeafRule::And => each(table, offset, values, |a, b| a & b),
            LeafRule::Or => each(table, offset, values, |a, b| a | b),
            LeafRule::Xor => each(table, offset, values, |a, b| a ^ b),
            // With a constant sign, the test for an overflow is one comparison.
            LeafRule::FlaggedAdd | LeafRule::CountedAdd if !ty.signed => {
                self.add_guarded(table, values, mask, T::default())
            }
            LeafRule::FlaggedAdd | LeafRule::CountedAdd => {
                self.add_guarded(table, values, mask, sign)
            }
        }
    }

    #[inline(always)]
    fn add_guarded<T: Lane>(
        &self,
        table: &mut [u8],
        values: impl Iterator<Item = (usize, T)>,
        mask: T,
        sign: T,
    ) {
        let offset = self.field.offset;
        for (entry, value) in values {
            let place = &mut table[entry + offset..entry + offset + size_of::<T>()];
            let held = T::load(place);
            let sum = held.plus(value) & mask;
            sum.store(place);
            // A sum has wrapped if it has moved against the sign of the term.
            let is_falling = value & sign != T::default();
            if (sum ^ sign < held ^ sign) != is_falling {
                self.note_overflow(&mut table[entry..], is_falling);
            }
        }
    }

    #[cold]
    fn note_overflow(&self, entry: &mut [u8], is_falling: bool) {
        let guard = match self.rule {
            LeafRule::FlaggedAdd => 1,
            _ => self.next.read(entry).wrapping_add_signed(if is_falling { -1 } else { 1 }),
        };
        self.next.write(entry, guard & self.next.ty.mask());
    }
}

#[inline(always)]
fn each<T: Lane>(
    table: &mut [u8],
    offset: usize,
    values: impl Iterator<Item = (usize, T)>,
    combine: impl Fn(T, T) -> T,
) {
    let table = &mut table[offset..];
    for (entry, value) in values {
        let place = &mut table[entry..entry + size_of::<T>()];
        combine(T::load(place), value).store(place);
    }
}
