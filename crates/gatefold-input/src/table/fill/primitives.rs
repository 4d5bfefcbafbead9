//! Converts a whole column of stored numbers to a leaf.
//!
//! The numbers are widened to `i64`, checked by their bounds, scaled, and narrowed, each in a loop that
//! the compiler vectorises. A column with any unusual value is refused, and left to its cells.

use std::ops::RangeInclusive;

use arrow_buffer::NullBuffer;
use bytes::Bytes;
use gatefold_ir::{ColumnKind, Type};
use gatefold_tools::with_wide_vectors;

use super::to_floats;
use crate::table::array::{Primitive, Primitives, Unit};
use crate::table::cell::{DAY, POWERS_OF_TEN, time_range};

/// Stands for a number that cannot be widened. NumPy's missing time has this value too.
const UNUSUAL: i64 = i64::MIN;

/// Leaves out [`UNUSUAL`], and the two values that DuckDB writes for infinite times.
const USUAL: RangeInclusive<i64> = -i64::MAX + 1..=i64::MAX - 1;

/// A decimal with fewer units than this has at most 15 digits, and no other such gives the same `f64`.
const MAX_FLOAT_UNITS: f64 = 1e15;

/// What turns a stored number into a leaf's.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Times(i64),
    /// A division that rounds down.
    Over(i64),
    /// A float is multiplied by this as it is widened.
    FloatTimes(i64),
}

/// How one column is converted.
struct Conversion {
    scale: Scale,
    leaf: Type,
    /// The numbers that the field takes, as far as an `i64` holds them.
    range: RangeInclusive<i64>,
}

impl Conversion {
    fn new(stored: Primitive, kind: ColumnKind) -> Option<Conversion> {
        let (leaf, places) = match kind {
            ColumnKind::Int(ty) => (ty, Some(0)),
            ColumnKind::Decimal(places) => (Type::signed(64), Some(places as i32)),
            ColumnKind::Timestamp | ColumnKind::TimestampMicros => (Type::signed(64), None),
            _ => return None,
        };
        let power = |places: i32| POWERS_OF_TEN.get(usize::try_from(places).ok()?).copied();
        let per_second = kind.ticks_per_second().unwrap_or(1);
        let scale = match (stored, places) {
            (Primitive::Integer(_, Unit::Places(own)), Some(places)) => {
                Scale::Times(power(places - own)?)
            }
            (Primitive::Double, Some(places)) => Scale::FloatTimes(power(places)?),
            (Primitive::Integer(_, Unit::Days), None) => Scale::Times(DAY * per_second),
            (Primitive::Integer(_, Unit::Ticks(own)), None) if own <= per_second => {
                Scale::Times(per_second / own)
            }
            (Primitive::Integer(_, Unit::Ticks(own)), None) => Scale::Over(own / per_second),
            _ => return None,
        };
        let range = if places.is_some() { range_of(leaf) } else { time_range(per_second) };
        Some(Conversion { scale, leaf, range })
    }

    /// A widened number as the leaf holds it, if the field takes it.
    fn apply(&self, number: i64) -> Option<i64> {
        let scaled = match self.scale {
            Scale::Times(factor) => number.checked_mul(factor),
            Scale::Over(divisor) => Some(number.div_euclid(divisor)),
            Scale::FloatTimes(_) => Some(number),
        };
        scaled.filter(|scaled| USUAL.contains(&number) && self.range.contains(scaled))
    }
}

/// The bounds of some stored integers as a field of this kind holds them, or the bound that it does not
/// take. Returns none if such integers are not converted in bulk.
pub(super) fn converted_bounds(
    stored: Primitive,
    bounds: [i64; 2],
    kind: ColumnKind,
) -> Option<Result<[i64; 2], i64>> {
    let conversion = Conversion::new(stored, kind)?;
    let [least, greatest] = bounds.map(|bound| conversion.apply(bound).ok_or(bound));
    Some(least.and_then(|least| Ok([least, greatest?])))
}

/// The values of a type, as far as an `i64` holds them.
pub(super) fn range_of(leaf: Type) -> RangeInclusive<i64> {
    let highest = i64::MAX >> (63 - (leaf.bits - u32::from(leaf.signed)).min(63));
    let lowest = if leaf.signed { !highest } else { 0 };
    lowest..=highest
}

/// Converts the columns of one block.
pub(super) struct Converter {
    rows: usize,
    /// The widened numbers of the current column.
    wide: Vec<i64>,
}

impl Converter {
    pub(super) fn new(rows: usize) -> Converter {
        Converter { rows, wide: Vec::new() }
    }

    /// The stored bytes themselves, if they are already the column of a field of this kind.
    pub(super) fn share(&mut self, numbers: Primitives, kind: ColumnKind) -> Option<Bytes> {
        if let ColumnKind::Float(format) = kind {
            return to_floats::share(numbers, self.rows, format);
        }
        let Primitive::Integer(stored, _) = numbers.ty else { return None };
        let (conversion, size) = (Conversion::new(numbers.ty, kind)?, stored.native_bytes());
        let has_layout = numbers.stride == size && stored.bits == conversion.leaf.bits;
        if !has_layout || conversion.scale != Scale::Times(1) {
            return None;
        }
        let bytes = numbers.buffer.slice(numbers.offset..numbers.offset + self.rows * size);
        let is_same = match kind {
            ColumnKind::Timestamp | ColumnKind::TimestampMicros => {
                self.widen_and_check(numbers, None, &conversion)
            }
            _ => stored == conversion.leaf || lacks_top_bits(&bytes, size),
        };
        is_same.then_some(bytes)
    }

    /// Fills `column` for a field of this kind, with zeros for nulls, or else leaves it untouched.
    pub(super) fn convert(
        &mut self,
        numbers: Primitives,
        nulls: Option<&NullBuffer>,
        kind: ColumnKind,
        column: &mut [u8],
    ) -> Option<()> {
        if let ColumnKind::Float(format) = kind {
            return to_floats::convert(numbers, nulls, format, column);
        }
        let conversion = Conversion::new(numbers.ty, kind)?;
        self.widen_and_check(numbers, nulls, &conversion).then(|| {
            with_wide_vectors(
                #[inline(always)]
                || {
                    scale(&mut self.wide, conversion.scale);
                    narrow(&self.wide, conversion.leaf, column);
                },
            )
        })
    }

    /// Room for a number in each row, for a caller that finds them itself.
    pub(super) fn numbers(&mut self) -> &mut [i64] {
        self.wide.resize(self.rows, 0);
        &mut self.wide
    }

    /// Adds those numbers to a leaf's column. In each row, one of the two must be zero.
    pub(super) fn store(&self, leaf: Type, column: &mut [u8]) {
        with_wide_vectors(
            #[inline(always)]
            || narrow(&self.wide, leaf, column),
        );
    }

    /// Returns whether the field takes every number.
    fn widen_and_check(
        &mut self,
        numbers: Primitives,
        nulls: Option<&NullBuffer>,
        conversion: &Conversion,
    ) -> bool {
        let (wide, mut least, mut greatest) = (self.numbers(), 0, 0);
        with_wide_vectors(
            #[inline(always)]
            || {
                widen(numbers, conversion.scale, wide);
                if let Some(nulls) = nulls {
                    (!nulls.inner()).set_indices().for_each(|row| wide[row] = 0);
                }
                let bounds = |(least, greatest), &x: &i64| (x.min(least), x.max(greatest));
                (least, greatest) = wide.iter().fold((0, 0), bounds);
            },
        );
        conversion.apply(least).and(conversion.apply(greatest)).is_some()
    }
}

/// Whether integers of this size are all the same with a sign as without.
fn lacks_top_bits(integers: &[u8], size: usize) -> bool {
    // Every size divides this one, so each byte of it gathers the same byte of many integers.
    let (rows, rest) = integers.as_chunks();
    let any = rows.iter().fold(0, |any, &row| any | u128::from_le_bytes(row)).to_le_bytes();
    any.chunks_exact(size).chain(rest.chunks_exact(size)).all(|integer| integer[size - 1] < 0x80)
}

#[inline(always)]
fn widen(numbers: Primitives, scale: Scale, wide: &mut [i64]) {
    macro_rules! from {
        ($stored:ty) => {
            numbers.for_each(wide.iter_mut(), |to, bytes| {
                *to = i128::from(<$stored>::from_le_bytes(bytes)).try_into().unwrap_or(UNUSUAL)
            })
        };
    }
    match (numbers.ty, scale) {
        (Primitive::Integer(Type { bits, signed }, _), _) => match (bits, signed) {
            (8, false) => from!(u8),
            (8, true) => from!(i8),
            (16, false) => from!(u16),
            (16, true) => from!(i16),
            (32, false) => from!(u32),
            (32, true) => from!(i32),
            (64, false) => from!(u64),
            (64, true) => from!(i64),
            (128, true) => from!(i128),
            _ => wide.fill(UNUSUAL),
        },
        (Primitive::Double, Scale::FloatTimes(factor)) => {
            let factor = factor as f64;
            numbers.for_each(wide.iter_mut(), |to, bytes| {
                // If these units give the float back, they are its shortest decimal.
                let float = f64::from_le_bytes(bytes);
                let units = (float * factor).round_ties_even();
                let is_exact = (units.abs() < MAX_FLOAT_UNITS) & (units / factor == float);
                *to = if is_exact { units as i64 } else { UNUSUAL };
            });
        }
        _ => wide.fill(UNUSUAL),
    }
}

#[inline(always)]
fn scale(wide: &mut [i64], scale: Scale) {
    /// A constant divisor becomes a multiplication.
    #[inline(always)]
    fn divide(wide: &mut [i64], divisor: i64) {
        for number in wide {
            *number = number.div_euclid(divisor);
        }
    }
    match scale {
        Scale::Times(1) | Scale::FloatTimes(_) => {}
        Scale::Times(factor) => wide.iter_mut().for_each(|number| *number *= factor),
        Scale::Over(1_000) => divide(wide, 1_000),
        Scale::Over(1_000_000) => divide(wide, 1_000_000),
        Scale::Over(1_000_000_000) => divide(wide, 1_000_000_000),
        Scale::Over(divisor) => divide(wide, divisor),
    }
}

/// Sets the bits of each number in its row of the column.
#[inline(always)]
fn narrow(wide: &[i64], leaf: Type, column: &mut [u8]) {
    macro_rules! to {
        ($native:ty) => {{
            let mask = leaf.mask() as $native;
            for (to, &number) in column.as_chunks_mut().0.iter_mut().zip(wide) {
                *to = (<$native>::from_le_bytes(*to) | number as $native & mask).to_le_bytes();
            }
        }};
    }
    match leaf.native_bytes() {
        1 => to!(u8),
        2 => to!(u16),
        4 => to!(u32),
        8 => to!(u64),
        _ => to!(u128),
    }
}

#[test]
fn a_top_bit_is_found_in_any_integer_and_no_other_bit_is() {
    for size in [1, 2, 4, 8, 16] {
        for byte in 0..19 * size {
            let mut integers = vec![0x7f; 19 * size];
            integers[byte] = 0x80;
            assert_eq!(lacks_top_bits(&integers, size), byte % size != size - 1);
        }
    }
}
