//! Numbers as their users wrote them, without a float's rounding.

use std::cmp::Ordering;

use crate::error::quoted;

/// What spreadsheets, R, pandas and databases write for a missing value.
const MISSING: &[&str] = &["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"];

/// `digits` times ten to the `exponent`, within the range of an `f64`. At least 18 digits are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    /// The digits, without trailing zeros.
    pub digits: i64,
    /// The place of the last of them, or 0 for zero.
    pub exponent: i16,
}

impl Decimal {
    /// Reads a cell, or says why it is not a number.
    pub fn parse(cell: &[u8]) -> Result<Decimal, String> {
        let cell = cell.trim_ascii();
        let Some((digits, exponent)) = split(cell) else {
            let float = str::from_utf8(cell).ok().and_then(|text| text.parse::<f64>().ok());
            return Err(match float {
                _ if cell.is_empty() => "the value is missing".to_owned(),
                _ if is_missing(cell) => format!("the value is missing ({})", quoted(cell)),
                Some(_) => format!("{} is not a finite number", quoted(cell)),
                None => format!("{} is not a number", quoted(cell)),
            });
        };
        if digits == 0 || exponent < -400 {
            return Ok(Decimal::default());
        }
        let number = Decimal { digits, exponent: exponent.min(400) as i16 };
        if exponent > 280 && number.to_f64().is_infinite() {
            return Err(format!("{} is too large for a 64-bit float", quoted(cell)));
        }
        Ok(number)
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

pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|word| cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_number(cell: &[u8]) -> bool {
    split(cell.trim_ascii()).is_some()
}

/// The digits and the exponent.
fn split(cell: &[u8]) -> Option<(i64, i64)> {
    let (sign, text) = match cell {
        [b'-', text @ ..] => (-1, text),
        [b'+', text @ ..] | text => (1, text),
    };
    let (mut digits, mut exponent) = (0i64, 0i64);
    let (mut any, mut past_point, mut full) = (false, false, false);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => {
                match digits.checked_mul(10).and_then(|high| high.checked_add((byte - b'0').into()))
                {
                    Some(longer) if !full => digits = longer,
                    _ => (full, exponent) = (true, exponent + 1),
                }
                exponent -= i64::from(past_point);
                any = true;
            }
            b'.' if !past_point => past_point = true,
            b'e' | b'E' => {
                exponent += i64::from(str::from_utf8(&text[at + 1..]).ok()?.parse::<i32>().ok()?);
                break;
            }
            _ => return None,
        }
    }
    while digits != 0 && digits % 10 == 0 {
        (digits, exponent) = (digits / 10, exponent + 1);
    }
    any.then_some((sign * digits, exponent))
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
