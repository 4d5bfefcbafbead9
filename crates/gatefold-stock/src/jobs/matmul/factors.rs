//! Scales the two matrices of `matmul` to integers.
//!
//! Each column of A is scaled by a power of ten, and the row of B that it multiplies is scaled
//! inversely, so that all terms of a sum have the same unit. An entry that is too long for the
//! job's multipliers is cut into limbs, and the job sees a separate row of A, or column of B, for
//! each limb.

use anyhow::Result;
use gatefold_input::{Batch, Decimal};
use num_bigint::BigInt;

use crate::numeric::dataset::{Dataset, Extent};
use crate::numeric::limbs;
use crate::numeric::limbs::LimbSplitter;
use crate::numeric::spool::Spool;

/// If every entry fits this many bits besides the sign, the job uses this width, which takes fewer
/// multipliers.
const SHORT_BITS: u32 = 47;

/// The bits of a limb, besides the sign. With more, a sum of products would overflow 128 bits.
pub(super) const LIMB_BITS: u32 = 57;

/// All digits are kept if the product takes at most this many steps.
const CHEAP_STEPS: u64 = 1 << 24;

/// Joining an entry from its limbs costs about as much as this many terms of a sum.
const STEPS_TO_JOIN: u64 = 64;

/// After rounding, every nonzero entry must be at least this many units.
const MIN_UNITS: f64 = 1e7;
/// At least half of the entries in a row of A or a column of B must be this many units, since their
/// terms may cancel.
const USUAL_UNITS: f64 = 1e12;

/// The scaling of both matrices, and the scaled entries of B.
pub(super) struct Factors {
    /// The bits of a limb, besides the sign.
    pub(super) bits: u32,
    a_places: Vec<i32>,
    pub(super) a_limbs: usize,
    pub(super) b_limbs: usize,
    /// For each column of B, the decimal place of its products.
    pub(super) places: Vec<i32>,
    /// The job's table: each limb of each column of B, as a column of its own.
    pub(super) entries: Vec<i64>,
}

impl Factors {
    /// Scales both matrices. Every digit is kept if `exact` is set or that costs little, and
    /// otherwise enough digits for an accurate product.
    pub(super) fn new(a: &Dataset, b: &Dataset, exact: bool) -> Result<Factors> {
        let (extents, mut columns) = (a.extents(), Vec::new());
        columns.resize_with(b.names.len(), || Vec::with_capacity(b.rows as usize));
        b.batches.pass(Batch::decimals, |numbers| {
            let places = (0..columns.len()).cycle();
            places.zip(numbers).for_each(|(column, number)| columns[column].push(number));
            Ok(())
        })?;
        let finest = extents.iter().filter_map(|extent| extent.finest).min().unwrap_or(0);
        let common = Vec::from_iter(extents.iter().map(|extent| place(extent, finest, SHORT_BITS)));
        if extents.iter().zip(&common).all(|(extent, &place)| !extent.is_rounded_at(place)) {
            let moved = RescaledColumn::all(&columns, &extents, &common);
            if moved.iter().all(|column| column.is_exact_in(SHORT_BITS)) {
                return Ok(Factors::of(SHORT_BITS, common, 1, &moved, 1));
            }
        }

        let entries = a.rows.saturating_mul(columns.len() as u64);
        let exact = exact || entries.saturating_mul(b.rows + STEPS_TO_JOIN) <= CHEAP_STEPS;
        let (a_limbs, a_places) = scale_left(a, &extents, exact)?;
        let moved = RescaledColumn::all(&columns, &extents, &a_places);
        let suffice = |&limbs: &u32| {
            let bits = limbs * LIMB_BITS;
            moved
                .iter()
                .all(|column| column.is_exact_in(bits) || (!exact && column.is_close_in(bits)))
        };
        let b_limbs = (1..).find(suffice).expect("with enough limbs, nothing is rounded");
        Ok(Factors::of(LIMB_BITS, a_places, a_limbs, &moved, b_limbs as usize))
    }

    fn of(
        bits: u32,
        a_places: Vec<i32>,
        a_limbs: usize,
        b: &[RescaledColumn],
        b_limbs: usize,
    ) -> Factors {
        let places = Vec::from_iter(b.iter().map(|column| column.place(bits * b_limbs as u32)));
        let mut entries = Vec::new();
        for (column, &place) in b.iter().zip(&places) {
            let (splitter, mut limbs) = (splitter(place, bits, b_limbs), Vec::new());
            column.entries.iter().for_each(|&number| splitter.push(number, &mut limbs));
            entries.extend(by_limb(&limbs, b_limbs));
        }
        Factors { bits, a_places, a_limbs, b_limbs, places, entries }
    }

    /// Writes the scaled rows of A to a spool, as the job's records.
    pub(super) fn spool(&self, a: &Dataset, chunk_bytes: usize) -> Result<Spool> {
        let Factors { bits, ref a_places, a_limbs, .. } = *self;
        let inner = a_places.len();
        let splitters = Vec::from_iter(a_places.iter().map(|&at| splitter(at, bits, a_limbs)));
        let scale = |batch: &Batch| {
            let mut limbs = limbs::of_batch(batch, &splitters);
            if a_limbs > 1 {
                limbs =
                    limbs.chunks(inner * a_limbs).flat_map(|row| by_limb(row, a_limbs)).collect();
            }
            (limbs.into_flattened(), ())
        };
        Spool::new(a, inner * size_of::<i64>(), chunk_bytes, scale, |_, ()| {})
    }
}

/// Chooses the number of limbs in an entry of A, and each column's decimal place. Every column is
/// scaled to fill its bits, so that a rescaled entry of B shows the size of the terms that it is
/// in.
fn scale_left(a: &Dataset, extents: &[Extent], exact: bool) -> Result<(usize, Vec<i32>)> {
    let mut limbs = 0;
    loop {
        limbs += 1;
        let bits = limbs * LIMB_BITS;
        let filled = |extent: &Extent| {
            place(extent, extent.finest.map_or(0, |at| at - bits as i32 / 3), bits)
        };
        let places = Vec::from_iter(extents.iter().map(filled));
        let per_unit = Vec::from_iter(extents.iter().zip(&places).map(|(extent, &place)| {
            if extent.is_rounded_at(place) { Decimal::float(1, -place) } else { f64::INFINITY }
        }));
        let is_exact =
            extents.iter().zip(&places).all(|(extent, &place)| !extent.is_rounded_at(place));
        if is_exact || (!exact && rows_are_close(a, &per_unit)?) {
            return Ok((limbs as usize, places));
        }
    }
}

/// Whether every row keeps enough digits, given how many units make 1 in each column.
fn rows_are_close(a: &Dataset, per_unit: &[f64]) -> Result<bool> {
    let check = |batch: &Batch| {
        let mut are_close = true;
        batch.floats(1, |rows| {
            are_close &= rows.chunks(per_unit.len()).all(|row| {
                let entries = row.iter().zip(per_unit);
                keep_enough_digits(entries.map(|(&x, per_unit)| (x != 0.0, x.abs() * per_unit)))
            });
        });
        are_close
    };
    let mut are_close = true;
    a.batches.pass(check, |batch_is_close| {
        are_close &= batch_is_close;
        Ok(())
    })?;
    Ok(are_close)
}

/// Whether entries keep enough digits when they are rounded. Each comes as whether it is nonzero, and
/// its magnitude in units.
fn keep_enough_digits(entries: impl Iterator<Item = (bool, f64)>) -> bool {
    let (mut nonzero, mut unusual, mut short) = (0u64, 0u64, 0u64);
    for (is_nonzero, size) in entries {
        nonzero += u64::from(is_nonzero);
        unusual += u64::from(is_nonzero & (size < USUAL_UNITS));
        short += u64::from(is_nonzero & (size < MIN_UNITS));
    }
    2 * unusual <= nonzero && short == 0
}

/// A column of B in which each entry is multiplied by the unit of the matching column of A.
struct RescaledColumn {
    entries: Vec<Decimal>,
    extent: Extent,
}

impl RescaledColumn {
    fn all(columns: &[Vec<Decimal>], a: &[Extent], a_places: &[i32]) -> Vec<RescaledColumn> {
        let moved = |(at, &Decimal { digits, exponent }): (usize, &Decimal)| {
            let is_idle = digits == 0 || a[at].finest.is_none();
            let exponent = exponent + a_places[at] as i16;
            if is_idle { Decimal::default() } else { Decimal { digits, exponent } }
        };
        let column = |column: &Vec<Decimal>| {
            let entries = Vec::from_iter(column.iter().enumerate().map(moved));
            let zero = Extent::of(Decimal::default());
            RescaledColumn {
                extent: entries.iter().copied().map(Extent::of).fold(zero, Extent::with),
                entries,
            }
        };
        columns.iter().map(column).collect()
    }

    fn place(&self, bits: u32) -> i32 {
        place(&self.extent, self.extent.finest.unwrap_or(0), bits)
    }

    fn is_exact_in(&self, bits: u32) -> bool {
        !self.extent.is_rounded_at(self.place(bits))
    }

    fn is_close_in(&self, bits: u32) -> bool {
        let place = self.place(bits);
        // The units in an entry's last digit, by how many places it loses. Any that loses none is kept.
        let units: [f64; 41] = std::array::from_fn(|lost| match lost {
            0 => f64::INFINITY,
            _ => Decimal::float(1, -(lost as i32)),
        });
        let size = |entry: &Decimal| {
            let lost = (place - i32::from(entry.exponent)).clamp(0, units.len() as i32 - 1);
            units[lost as usize] * (entry.digits as f64).abs()
        };
        keep_enough_digits(self.entries.iter().map(|entry| (entry.digits != 0, size(entry))))
    }
}

/// The first decimal place from `start` up in whose units the numbers fit `bits` bits and a sign.
fn place(extent: &Extent, start: i32, bits: u32) -> i32 {
    extent.place(start, |least, greatest| least.bits().max(greatest.bits()) <= bits.into())
}

fn splitter(place: i32, bits: u32, count: usize) -> LimbSplitter {
    LimbSplitter::new(place, BigInt::ZERO, bits, count)
}

/// Transposes numbers of `count` limbs each: yields all their first limbs, then all their second
/// limbs, and so on.
fn by_limb<T: Copy>(limbs: &[T], count: usize) -> impl Iterator<Item = T> {
    (0..count).flat_map(move |at| limbs[at..].iter().step_by(count).copied())
}
