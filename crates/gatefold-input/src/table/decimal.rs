//! Numbers as their users wrote them, without a float's rounding.

use std::cmp::Ordering;

use super::cell::{Cell, Evidence, Spelling};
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
        let Some(mut number) = cell.number(spelling)? else { return Ok(None) };
        while number.digits > i64::MAX as u128 {
            (number.digits, number.exponent) =
                (number.digits / 10, number.exponent.saturating_add(1));
        }
        let (mut digits, mut exponent) = (number.digits as i64, number.exponent.min(400));
        if digits == 0 || exponent < -400 {
            return Ok(Some(Decimal::default()));
        }
        while digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        let digits = if number.negative { -digits } else { digits };
        let decimal = Decimal { digits, exponent: exponent as i16 };
        if exponent > 280 && decimal.to_f64().is_infinite() {
            return Err(format!("{} is too large for a 64-bit float", cell.shown()));
        }
        Ok(Some(decimal))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        Decimal::float(self.digits.into(), self.exponent.into())
    }

    /// The float nearest to `digits` times ten to the `exponent`.
    pub fn float(digits: i128, exponent: i32) -> f64 {
        if digits.unsigned_abs() < 1 << 53 && exponent.unsigned_abs() < 19 {
            // Both are exact as floats, so the result is rounded once.
            let (digits, power) = (digits as i64 as f64, 10i64.pow(exponent.unsigned_abs()) as f64);
            return if exponent < 0 { digits / power } else { digits * power };
        }
        format!("{digits}e{exponent}").parse().expect("this is a float's syntax")
    }

    /// How many units of ten to the `exponent` it has, rounded half to even, unless too many.
    pub fn units(self, exponent: i32) -> Option<i128> {
        let (digits, shift) = (i128::from(self.digits), i32::from(self.exponent) - exponent);
        if digits == 0 || shift < -20 {
            return Some(0);
        }
        let power = 10i128.checked_pow(shift.unsigned_abs())?;
        if shift >= 0 {
            return digits.checked_mul(power);
        }
        let (floor, rest) = (digits.div_euclid(power), digits.rem_euclid(power));
        Some(floor + i128::from(2 * rest + (floor & 1) > power))
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Decimal) -> Ordering {
        let finer = self.exponent.min(other.exponent).into();
        let size = |x: &Decimal| x.units(finer).unwrap_or(i128::from(x.digits.signum()) << 126);
        size(self).cmp(&size(other))
    }
}

impl PartialOrd for Decimal {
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
