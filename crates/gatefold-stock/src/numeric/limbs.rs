//! Handles integers that are too long for a job's multipliers. They are cut into *limbs*, which are
//! their digits in a large base, least significant first.

use gatefold_input::{Batch, Decimal};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

/// A bound for validating stored decimal places. It is well beyond the range of a 64-bit float.
pub(crate) const MAX_PLACE: u32 = 1000;

/// Converts a number to units of `10^place`, rounding half to even.
pub(crate) fn units(number: Decimal, place: i32) -> BigInt {
    let long = || power_of_ten(i32::from(number.exponent) - place) * number.digits;
    number.units(place).map_or_else(long, BigInt::from)
}

/// Ten to this power, or 1 if it is negative.
fn power_of_ten(place: i32) -> BigInt {
    BigInt::from(10).pow(place.max(0) as u32)
}

/// The float nearest to `numerator / denominator * 10^place`, or NaN for 0/0.
pub(crate) fn quotient(numerator: &BigInt, denominator: &BigInt, place: i32) -> f64 {
    let (numerator, denominator) =
        (numerator * power_of_ten(place), denominator * power_of_ten(-place));
    BigRational::new_raw(numerator, denominator).to_f64().unwrap_or(f64::NAN)
}

/// The float nearest to `numerator / denominator * 2^power`.
pub(crate) fn binary_quotient(numerator: &BigInt, denominator: &BigInt, power: i32) -> f64 {
    quotient(&(numerator << power.max(0)), &(denominator << (-power).max(0)), 0)
}

/// The sum of the products of two lists' numbers, as far as both go.
pub(crate) fn dot(a: &[BigInt], b: &[BigInt]) -> BigInt {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Joins limbs into one number. They may be sums of limbs, and so be wider than `bits`.
pub(crate) fn join<T: Copy + Into<BigInt>>(limbs: &[T], bits: u32) -> BigInt {
    limbs.iter().rfold(BigInt::ZERO, |high, &limb| (high << bits) + limb.into())
}

/// Splits a number into `count` limbs. The last limb carries the sign.
pub(crate) fn split(number: &BigInt, bits: u32, count: usize) -> impl Iterator<Item = i64> {
    let mask = BigInt::from((1i64 << bits) - 1);
    (0..count).map(move |at| {
        let rest = number >> (bits as usize * at);
        if at + 1 < count { rest & &mask } else { rest }
            .to_i64()
            .expect("the number fits its limbs")
    })
}

/// Like [`split`], but for an `i128` and without allocating.
pub(crate) fn split_short(number: i128, bits: u32, count: usize) -> impl Iterator<Item = i64> {
    (0..count).map(move |at| {
        let rest = (number >> (bits as usize * at).min(127)) as i64;
        if at + 1 < count { rest & ((1 << bits) - 1) } else { rest }
    })
}

/// Converts a column's numbers to units of a decimal place, subtracts an offset, and splits the
/// results into limbs.
pub(crate) struct LimbSplitter {
    place: i32,
    offset: BigInt,
    short_offset: Option<i128>,
    bits: u32,
    count: usize,
}

impl LimbSplitter {
    pub(crate) fn new(place: i32, offset: BigInt, bits: u32, count: usize) -> LimbSplitter {
        LimbSplitter { place, short_offset: offset.to_i128(), offset, bits, count }
    }

    pub(crate) fn push(&self, number: Decimal, limbs: &mut Vec<i64>) {
        let LimbSplitter { place, ref offset, short_offset, bits, count } = *self;
        match short_offset.and_then(|offset| number.units(place)?.checked_sub(offset)) {
            Some(short) => limbs.extend(split_short(short, bits, count)),
            None => limbs.extend(split(&(units(number, place) - offset), bits, count)),
        }
    }
}

/// The limbs of every number of a batch, with a splitter for each column. Each is little-endian.
pub(crate) fn of_batch(batch: &Batch, splitters: &[LimbSplitter]) -> Vec<[u8; 8]> {
    if splitters.iter().all(|splitter| splitter.count == 1) {
        // The difference fits one limb, so the low bits of its operands decide it.
        let low_bits = |offset: &BigInt| {
            let size = offset.iter_u64_digits().next().unwrap_or(0) as i64;
            if offset.is_negative() { size.wrapping_neg() } else { size }
        };
        let (places, offsets): (Vec<_>, Vec<_>) =
            splitters.iter().map(|splitter| (splitter.place, low_bits(&splitter.offset))).unzip();
        return batch.units(&places, &offsets);
    }
    let mut limbs = Vec::new();
    for (number, splitter) in batch.decimals().into_iter().zip(splitters.iter().cycle()) {
        splitter.push(number, &mut limbs);
    }
    limbs.into_iter().map(i64::to_le_bytes).collect()
}

/// Encodes limbs as a job's records hold them: 64 bits each, little-endian.
pub(crate) fn bytes(limbs: Vec<i64>) -> Vec<u8> {
    Vec::from_iter(limbs.into_iter().map(i64::to_le_bytes)).into_flattened()
}
