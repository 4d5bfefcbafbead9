//! Counts the records of each centre, and adds up their numbers and the squares of those.

use std::array::from_fn;

use gatefold_tools::with_wide_vectors;

use super::quads::{Column, QUAD, Quad};

/// The sums of 32-bit numbers stay below this bit, so the bits from there on count the records.
const COUNT_SHIFT: u32 = 48;

/// The most records between two calls of [`Moments::drain`].
pub(super) const MAX_RECORDS: usize = (1 << (u64::BITS - COUNT_SHIFT)) - 1;

/// Records take turns among so many copies of the sums. Otherwise each would wait for the one before
/// if they had the same centre.
const COPIES: usize = 4;

type Lanes = [u64; QUAD];

/// What one quad adds up to, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Sums {
    numbers: Lanes,
    /// These wrap if the numbers have more than 24 bits.
    squares: Lanes,
}

pub(super) struct Moments {
    centres: usize,
    /// For each quad, for each centre.
    sums: Vec<[Sums; COPIES]>,
    /// The sums of the squares' high halves in the same order, unless no square's sum can wrap.
    high_halves: Vec<Lanes>,
    records: usize,
}

impl Moments {
    /// Unless `is_wide`, the squares are right only for numbers of at most 24 bits.
    pub(super) fn new(centres: usize, quads: usize, is_wide: bool) -> Moments {
        let high_halves = vec![[0; QUAD]; if is_wide { centres * quads } else { 0 }];
        Moments {
            centres,
            sums: vec![Default::default(); centres * quads],
            high_halves,
            records: 0,
        }
    }

    /// How many records it holds.
    pub(super) fn records(&self) -> usize {
        self.records
    }

    /// Adds a block of records, whose centres have these numbers.
    pub(super) fn add(&mut self, quads: &[Column<Quad>], centres: &[u32]) {
        self.records += centres.len();
        for (quads, sums) in quads.iter().zip(self.sums.chunks_exact_mut(self.centres)) {
            // A sum of 512 bits is slower to load just after it was stored.
            with_wide_vectors(
                #[inline(always)]
                || add_quads(&quads.0[..centres.len()], centres, sums),
            );
        }
        for (quads, sums) in quads.iter().zip(self.high_halves.chunks_exact_mut(self.centres)) {
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (&quad, &centre) in quads.0.iter().zip(centres) {
                        let sums = &mut sums[centre as usize];
                        *sums = from_fn(|lane| sums[lane] + (u64::from(quad[lane]).pow(2) >> 32));
                    }
                },
            );
        }
    }

    /// Empties it. For each centre that has records, `take` gets its number, their count, and for each
    /// of a record's numbers the sum and the sum of squares.
    pub(super) fn drain(&mut self, mut take: impl FnMut(usize, u128, &[[u128; 2]])) {
        let mut totals = Vec::new();
        for centre in 0..self.centres {
            let counts = self.sums[centre].iter().map(|copy| copy.numbers[0] >> COUNT_SHIFT);
            let count: u64 = counts.sum();
            if count == 0 {
                continue;
            }
            totals.clear();
            for at in (centre..self.sums.len()).step_by(self.centres) {
                let copies = std::mem::take(&mut self.sums[at]);
                let high_halves = self.high_halves.get_mut(at).map_or([0; QUAD], std::mem::take);
                totals.extend((0..QUAD).map(|lane| {
                    let sum: u64 = copies.iter().map(|copy| copy.numbers[lane]).sum();
                    let wrapped =
                        copies.iter().map(|copy| copy.squares[lane]).fold(0, u64::wrapping_add);
                    let high = u128::from(high_halves[lane]) << 32;
                    [
                        (sum % (1 << COUNT_SHIFT)).into(),
                        high + u128::from(wrapped.wrapping_sub(high as u64)),
                    ]
                }));
            }
            take(centre, count.into(), &totals);
        }
        self.records = 0;
    }
}

#[inline(always)]
fn add_quads(quads: &[Quad], centres: &[u32], sums: &mut [[Sums; COPIES]]) {
    let ((whole_quads, last_quads), (whole_centres, last_centres)) =
        (quads.as_chunks::<COPIES>(), centres.as_chunks::<COPIES>());
    for (quads, centres) in whole_quads.iter().zip(whole_centres) {
        for copy in 0..COPIES {
            sums[centres[copy] as usize][copy].add(quads[copy]);
        }
    }
    for (&quad, &centre) in last_quads.iter().zip(last_centres) {
        sums[centre as usize][0].add(quad);
    }
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, quad: Quad) {
        let x: Lanes = from_fn(|lane| quad[lane].into());
        *self = Sums {
            numbers: from_fn(|lane| self.numbers[lane] + (x[lane] | 1 << COUNT_SHIFT)),
            squares: from_fn(|lane| self.squares[lane].wrapping_add(x[lane] * x[lane])),
        };
    }
}
