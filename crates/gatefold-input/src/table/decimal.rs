//! Numbers as their users wrote them, without a float's rounding.

use std::cmp::Ordering;

use super::cell::{Cell, Evidence, Float, Number, POWERS_OF_TEN, Spelling};
use crate::DecimalMark;

/// `digits` times ten to the `exponent`, within the range of an `f64`. At least 18 digits are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    /// The digits, without trailing zeros.
    pub digits: i64,
    /// The place of the last of them, or 0 for zero.
    pub exponent: i16,
}

impl Decimal {
    /// Reads a number with a decimal point, or says why it is none.
    pub fn parse(text: &[u8]) -> Result<Decimal, String> {
        let (cell, mark) = (Cell::Written(text), Evidence::For(DecimalMark::Point));
        Decimal::of(cell, &Spelling { mark, ..Spelling::default() })?.ok_or_else(|| cell.absence())
    }

    /// A cell's number, unless it is missing.
    pub(super) fn of(cell: Cell, spelling: &Spelling) -> Result<Option<Decimal>, String> {
        let too_large = || format!("{} is too large for a 64-bit float", cell.shown());
        cell.number(spelling)?.map(|number| Decimal::near(number).ok_or_else(too_large)).transpose()
    }

    /// Cuts a number to the digits that are kept. Returns `None` if it is too large for a float.
    #[inline(always)]
    pub(super) fn near(mut number: Number) -> Option<Decimal> {
        while number.digits > i64::MAX as u128 {
            (number.digits, number.exponent) =
                (number.digits / 10, number.exponent.saturating_add(1));
        }
        let (mut digits, mut exponent) = (number.digits as i64, number.exponent.min(400));
        if digits == 0 || exponent < -400 {
            return Some(Decimal::default());
        }
        while digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        let digits = if number.negative { -digits } else { digits };
        let decimal = Decimal { digits, exponent: exponent as i16 };
        (exponent <= 280 || decimal.to_f64().is_finite()).then_some(decimal)
    }

    /// The shortest decimal that gives a finite float back.
    pub(super) fn of_float(float: impl Float) -> Decimal {
        Number::of_float(float).and_then(Decimal::near).expect("the float is finite")
    }

    /// A faster [`Decimal::of_float`], whose digits may end in zeros.
    #[inline(always)]
    pub(super) fn padded(float: impl Float) -> Decimal {
        let Some((size, places)) = float.shortest() else { return Decimal::of_float(float) };
        let sign = (float.into().to_bits() as i64) >> 63;
        Decimal { digits: (size as i64 ^ sign) - sign, exponent: -(places as i16) }
    }

    /// The nearest float.
    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        Decimal::float(self.digits.into(), self.exponent.into())
    }

    /// The float nearest to `digits` times ten to the `exponent`.
    #[inline(always)]
    pub fn float(digits: i128, exponent: i32) -> f64 {
        match POWERS_OF_TEN.get(exponent.unsigned_abs() as usize) {
            // Both are exact as floats, so the result is rounded once.
            Some(&power) if (-(1 << 53)..1 << 53).contains(&digits) => {
                let (digits, power) = (digits as i64 as f64, power as f64);
                if exponent <= 0 { digits / power } else { digits * power }
            }
            _ => long_float(digits, exponent),
        }
    }

    /// How many units of ten to the `exponent` it has, rounded half to even, unless too many.
    #[inline(always)]
    pub fn units(self, exponent: i32) -> Option<i128> {
        let (digits, shift) = (self.digits, i32::from(self.exponent) - exponent);
        let rounded = |floor: i128, rest: i128, power: i128| {
            floor + i128::from(2 * rest + (floor & 1) > power)
        };
        Some(match POWERS_OF_TEN.get(shift.unsigned_abs() as usize) {
            Some(&power) if shift >= 0 => i128::from(digits) * i128::from(power),
            Some(&power) => {
                let (floor, rest) = (digits / power, digits % power);
                // Euclid's division, without a branch on the sign.
                let borrow = rest >> 63;
                rounded((floor + borrow).into(), (rest + (power & borrow)).into(), power.into())
            }
            None if digits == 0 || shift < -20 => 0,
            None => {
                let (digits, power) =
                    (i128::from(digits), 10i128.checked_pow(shift.unsigned_abs())?);
                if shift >= 0 {
                    return digits.checked_mul(power);
                }
                rounded(digits.div_euclid(power), digits.rem_euclid(power), power)
            }
        })
    }
}

/// The most decimal places that are divided out in integers.
const MAX_PLACES: usize = 50;

/// For each power of five, the leading 64 bits of its reciprocal, and how many fractional bits those are.
const RECIPROCALS: [(u64, u32); MAX_PLACES + 1] = {
    let (mut all, mut places) = ([(0, 0); _], 0);
    while places <= MAX_PLACES {
        let power = 5u128.pow(places as u32);
        let (mut quotient, mut rest, mut bits) = ((1 / power) as u64, 1 % power, 0);
        while quotient >> 63 == 0 {
            (quotient, rest, bits) =
                (2 * quotient + (2 * rest / power) as u64, 2 * rest % power, bits + 1);
        }
        all[places] = (quotient, bits);
        places += 1;
    }
    all
};

/// See [`Decimal::float`]. It multiplies the leading bits by a reciprocal, which nearly always decides.
fn long_float(digits: i128, exponent: i32) -> f64 {
    let shift = digits.unsigned_abs().leading_zeros();
    if let (Some(&(reciprocal, bits)), ..128) =
        (RECIPROCALS.get(exponent.wrapping_neg() as usize), shift)
    {
        // The bits that are cut from the factors and from their product add less than two to this.
        let least =
            (((digits.unsigned_abs() << shift >> 64) * u128::from(reciprocal)) >> 65) as i64;
        if least as f64 == least.saturating_add(2) as f64 {
            let power = 1023 + 64 + 65 - shift - bits - exponent.unsigned_abs();
            let sign = u64::from(digits < 0) << 63;
            return least as f64 * f64::from_bits(sign | u64::from(power) << 52);
        }
    }
    divided(digits, exponent)
}

/// The same by long division.
fn divided(digits: i128, exponent: i32) -> f64 {
    if digits == 0 || !(-(MAX_PLACES as i32)..=0).contains(&exponent) {
        return format!("{digits}e{exponent}").parse().expect("this is a float's syntax");
    }
    let (places, mut shift) = (exponent.unsigned_abs(), digits.unsigned_abs().leading_zeros());
    let (above, below) = (digits.unsigned_abs() << shift, 5u128.pow(places));
    let mut quotient = above / below;
    let mut rest = above - quotient * below;
    // With over 55 bits, the quotient's last can stand for the remainder when it is rounded.
    while quotient >> 55 == 0 {
        let more = below.leading_zeros();
        let next = (rest << more) / below;
        (quotient, rest, shift) =
            (quotient << more | next, (rest << more) - next * below, shift + more);
    }
    let size = (quotient | u128::from(rest != 0)) as f64;
    let power_of_two = f64::from_bits(u64::from(1023 - shift - places) << 52);
    size * power_of_two * digits.signum() as i8 as f64
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        let shift = i32::from(self.exponent) - i32::from(other.exponent);
        let power = |shift: i32| POWERS_OF_TEN.get(shift.max(0) as usize);
        if let (Some(&own), Some(&others)) = (power(shift), power(-shift)) {
            let size = |x: &Decimal, power: i64| i128::from(x.digits) * i128::from(power);
            return size(self, own).cmp(&size(other, others));
        }
        let finer = self.exponent.min(other.exponent).into();
        let size = |x: &Decimal| x.units(finer).unwrap_or(i128::from(x.digits.signum()) << 126);
        size(self).cmp(&size(other))
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        Decimal::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn floats_survive_and_keep_their_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut before = 0.0;
        for x in (0..5000).map(|_| f64::from_bits(rng.u64(..))).filter(|x| x.is_finite()) {
            let parsed = number(&format!("{x:e}"));
            assert_eq!((parsed.to_f64(), number(&format!("{x}"))), (x, parsed));
            assert_eq!(parsed < number(&format!("{before:e}")), x < before);
            before = x;
        }
    }

    #[test]
    fn long_numbers_give_the_nearest_float() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let exponent = rng.i32(-53..3);
            // Halfway between two floats, or just beside that.
            let half = i128::from(rng.i64(1 << 53..1 << 54) | 1)
                * 5i128.pow(exponent.unsigned_abs().min(31));
            for digits in [rng.i128(..) >> rng.u32(..128), half + rng.i128(-1..=1)] {
                let expected: f64 = format!("{digits}e{exponent}").parse().unwrap();
                assert_eq!(Decimal::float(digits, exponent), expected, "{digits}e{exponent}");
            }
        }
    }

    #[test]
    fn halves_round_to_even() {
        let units = ["0.5", "1.5", "-2.5", "-2.51", "+.6", "12E1"].map(|x| number(x).units(0));
        assert_eq!(units, [0, 2, -2, -3, 1, 120].map(Some));
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "-", ".", "e5", "1e", "1.2.3", "1,5", "NaN", "-inf", "1e999", "0x10"] {
            assert!(Decimal::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
