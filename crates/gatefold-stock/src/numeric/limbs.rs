//! Integers too long for a job's multipliers. They are cut into limbs, the least first, which are
//! their digits in a large base.

use gatefold_input::{Batch, Decimal};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

/// Well beyond the decimal places of a 64-bit float.
pub(crate) const FARTHEST_PLACE: u32 = 1000;

/// How many units of ten to the `place` a number has, rounded half to even.
pub(crate) fn units(number: Decimal, place: i32) -> BigInt {
    let long = || power_of_ten(i32::from(number.exponent) - place) * number.digits;
    number.units(place).map_or_else(long, BigInt::from)
}

/// Ten to this power, or 1 if it is negative.
fn power_of_ten(place: i32) -> BigInt {
    BigInt::from(10).pow(place.max(0) as u32)
}

/// The float nearest to a fraction times ten to the `place`, or NaN for 0/0.
pub(crate) fn quotient(above: &BigInt, below: &BigInt, place: i32) -> f64 {
    let (above, below) = (above * power_of_ten(place), below * power_of_ten(-place));
    BigRational::new_raw(above, below).to_f64().unwrap_or(f64::NAN)
}

/// The same for a power of two.
pub(crate) fn binary_quotient(above: &BigInt, below: &BigInt, power: i32) -> f64 {
    quotient(&(above << power.max(0)), &(below << (-power).max(0)), 0)
}

/// The number whose limbs these are. They may be sums of limbs, and so have more than `bits`.
pub(crate) fn join<T: Copy + Into<BigInt>>(limbs: &[T], bits: u32) -> BigInt {
    limbs.iter().rfold(BigInt::ZERO, |high, &limb| (high << bits) + limb.into())
}

/// So many limbs of a number. The last has its sign.
pub(crate) fn split(number: &BigInt, bits: u32, count: usize) -> impl Iterator<Item = i64> {
    let mask = BigInt::from((1i64 << bits) - 1);
    (0..count).map(move |at| {
        let rest = number >> (bits as usize * at);
        if at + 1 < count { rest & &mask } else { rest }
            .to_i64()
            .expect("the number fits its limbs")
    })
}

/// The same without allocating.
pub(crate) fn split_short(number: i128, bits: u32, count: usize) -> impl Iterator<Item = i64> {
    (0..count).map(move |at| {
        let rest = (number >> (bits as usize * at).min(127)) as i64;
        if at + 1 < count { rest & ((1 << bits) - 1) } else { rest }
    })
}

/// Makes limbs of a column's numbers: their units at a place, less an offset.
pub(crate) struct Splitter {
    place: i32,
    offset: BigInt,
    short_offset: Option<i128>,
    bits: u32,
    count: usize,
}

impl Splitter {
    pub(crate) fn new(place: i32, offset: BigInt, bits: u32, count: usize) -> Splitter {
        Splitter { place, short_offset: offset.to_i128(), offset, bits, count }
    }

    pub(crate) fn push(&self, number: Decimal, limbs: &mut Vec<i64>) {
        let Splitter { place, ref offset, short_offset, bits, count } = *self;
        match short_offset.and_then(|offset| number.units(place)?.checked_sub(offset)) {
            Some(short) => limbs.extend(split_short(short, bits, count)),
            None => limbs.extend(split(&(units(number, place) - offset), bits, count)),
        }
    }
}

/// The limbs of every number of a batch, with a splitter for each column.
pub(crate) fn of_batch(batch: &Batch, splitters: &[Splitter]) -> Vec<i64> {
    let mut limbs = Vec::new();
    for (number, splitter) in batch.decimals().into_iter().zip(splitters.iter().cycle()) {
        splitter.push(number, &mut limbs);
    }
    limbs
}

/// As a job's records hold them.
pub(crate) fn bytes(limbs: Vec<i64>) -> Vec<u8> {
    Vec::from_iter(limbs.into_iter().map(i64::to_le_bytes)).into_flattened()
}
