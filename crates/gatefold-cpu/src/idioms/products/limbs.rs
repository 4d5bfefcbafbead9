//! Matrices of integers that are cut in two, so that 32-bit multipliers can take them.

use gatefold_ir::Type;
use gatefold_tools::with_widest_vectors;

use crate::idioms::factor::number;

/// The bits of the low limb.
pub(super) const LIMB_BITS: u32 = 29;

/// The type of the numbers that can be cut.
pub(crate) const NUMBER: Type = Type::signed(2 * LIMB_BITS);

/// How many numbers the widest vector holds. Rows are filled up to a multiple with zeros.
pub(super) const LANES: usize = 8;

/// How many rows of each matrix are multiplied at a time.
pub(super) const TILE: usize = 2;

/// The number `low + (high << LIMB_BITS)`, with `low` in the lower half. Neither limb is further from
/// zero than 2<sup>28</sup>.
pub(super) type Limbs = u64;

/// Cuts a [`NUMBER`].
#[inline(always)]
pub(super) fn cut(number: i64) -> Limbs {
    let high = (number + (1 << (LIMB_BITS - 1))) >> LIMB_BITS;
    (high as u64) << 32 | u64::from((number - (high << LIMB_BITS)) as u32)
}

/// Replaces each pattern by the limbs of its low bits, read as a number of this type.
pub(super) fn cut_all(ty: Type, patterns: &mut [u64]) {
    with_widest_vectors(
        patterns,
        #[inline(always)]
        move |patterns| patterns.iter_mut().for_each(|it| *it = cut(number(ty, *it))),
    );
}

/// Adds up some numbers, of which there are fewer than 2<sup>32</sup>.
pub(super) fn sum(numbers: &mut [Limbs]) -> i128 {
    let mut total = 0;
    with_widest_vectors(
        numbers,
        #[inline(always)]
        |numbers| {
            let (mut low, mut high) = (0, 0);
            for &limbs in &*numbers {
                (low, high) = (low + i64::from(limbs as i32), high + (limbs as i64 >> 32));
            }
            total = (i128::from(high) << LIMB_BITS) + i128::from(low);
        },
    );
    total
}

/// A matrix, row by row, that is filled up with zeros to whole tiles and vectors.
pub(super) struct Matrix {
    numbers: Vec<Limbs>,
    /// Where the first row starts. A vector that lay across two cache lines would load more slowly.
    start: usize,
    width: usize,
}

impl Matrix {
    pub(super) fn zeros(rows: usize, columns: usize) -> Matrix {
        let width = columns.next_multiple_of(LANES);
        let numbers = vec![0; rows.next_multiple_of(TILE) * width + LANES];
        let start = numbers.as_ptr().addr().wrapping_neg() / size_of::<Limbs>() % LANES;
        Matrix { numbers, start, width }
    }

    /// Gives it this many columns, which are no more than it began with. Its entries are then any.
    pub(super) fn set_columns(&mut self, columns: usize) {
        self.width = columns.next_multiple_of(LANES);
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [Limbs] {
        &mut self.numbers[self.start + row * self.width..][..self.width]
    }

    /// Its entries from this one on, and how far each row starts after the one before.
    pub(super) fn column_mut(&mut self, column: usize) -> (&mut [Limbs], usize) {
        (&mut self.numbers[self.start + column..], self.width)
    }

    /// The rows of the tile of this number.
    #[inline(always)]
    pub(super) fn tile(&self, number: usize) -> Rows<'_> {
        let rows = &self.numbers[self.start + number * TILE * self.width..];
        [rows[..self.width].as_chunks().0, rows[self.width..][..self.width].as_chunks().0]
    }
}

/// Some rows of one length.
pub(super) type Rows<'a> = [&'a [[Limbs; LANES]]; TILE];
