//! Exact numbers.

use std::fmt;

/// All that an `i64` holds.
pub(in crate::table) const POWERS_OF_TEN: [i64; 19] = {
    let mut powers = [1; 19];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

/// `digits` times ten to the `exponent`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::table) struct Number {
    pub(in crate::table) negative: bool,
    pub(in crate::table) digits: u128,
    pub(in crate::table) exponent: i32,
    /// Whether more digits follow than `digits` holds, so that it fits no field.
    pub(super) is_cut: bool,
}

impl Number {
    #[inline]
    pub(in crate::table) fn scaled(digits: i128, places: i32) -> Number {
        let (negative, exponent) = (digits < 0, places.saturating_neg());
        Number { negative, digits: digits.unsigned_abs(), exponent, is_cut: false }
    }

    /// Without trailing zeros.
    fn trimmed(mut self) -> Number {
        if self.digits == 0 {
            return Number::default();
        }
        while !self.is_cut && self.digits.is_multiple_of(10) {
            (self.digits, self.exponent) = (self.digits / 10, self.exponent.saturating_add(1));
        }
        self
    }

    /// How many decimal places it needs.
    pub(in crate::table) fn places(self) -> u32 {
        self.trimmed().exponent.min(0).unsigned_abs()
    }

    /// Its size in units of the last of these decimal places, if that is whole and not too large.
    #[inline(always)]
    pub(super) fn size(self, places: u32) -> Option<u128> {
        let shift = self.exponent.saturating_add_unsigned(places);
        match (u64::try_from(self.digits), POWERS_OF_TEN.get(shift as usize)) {
            (Ok(digits), Some(&power)) if !self.is_cut => Some(u128::from(digits) * power as u128),
            _ => self.unusual_size(places),
        }
    }

    fn unusual_size(self, places: u32) -> Option<u128> {
        let shift = |number: Number| number.exponent.saturating_add_unsigned(places);
        let power = POWERS_OF_TEN.get(shift(self).unsigned_abs() as usize);
        if let (Ok(digits), Some(power), false) = (i64::try_from(self.digits), power, self.is_cut) {
            return (digits % power == 0).then_some((digits / power) as u128);
        }
        let number = if shift(self) < 0 || self.digits == 0 { self.trimmed() } else { self };
        let power = 10u128.checked_pow(shift(number).try_into().ok()?)?;
        number.digits.checked_mul(power).filter(|_| !self.is_cut)
    }

    pub(in crate::table) fn times_ten_to(self, power: i32) -> Number {
        Number { exponent: self.exponent.saturating_add(power), ..self }
    }

    /// The greatest integer that is not above it, or the nearest that an `i64` holds.
    pub(in crate::table) fn floor(self) -> i64 {
        let power = 10u128.saturating_pow(self.exponent.unsigned_abs());
        let size = match self.exponent {
            0.. => self.digits.saturating_mul(power),
            _ if self.negative => self.digits.div_ceil(power),
            _ => self.digits / power,
        };
        i64::try_from(size).unwrap_or(i64::MAX) * if self.negative { -1 } else { 1 }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.negative { "-" } else { "" }, self.digits);
        match self.exponent {
            0 => write!(f, "{sign}{digits}"),
            exponent @ -38..0 => {
                let (places, power) = (-exponent as usize, 10u128.pow(exponent.unsigned_abs()));
                write!(f, "{sign}{}.{:0places$}", digits / power, digits % power)
            }
            exponent => write!(f, "{sign}{digits}e{exponent}"),
        }
    }
}
