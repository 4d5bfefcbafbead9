//! Reads the commonest spellings with few branches. Any other gives none, and is left to [`Cell`],
//! which would also give the same for these.
//!
//! [`Cell`]: super::Cell

use super::lanes::{self, ZEROS, beyond_nine, value};
use super::{DAY, Evidence, Number, TIME_RANGE, days_since_1970};
use crate::DecimalMark;
use gatefold_tools::vectors::first_word;

/// A field of a text, with what follows it, so that several bytes can be read at once.
#[derive(Clone, Copy)]
pub(in crate::table) struct Written<'a> {
    pub(in crate::table) rest: &'a [u8],
    pub(in crate::table) length: usize,
}

impl<'a> Written<'a> {
    /// A field is not read quickly with fewer bytes from its start on.
    pub(in crate::table) const READ_AHEAD: usize = 16;

    #[inline]
    pub(in crate::table) fn text(self) -> &'a [u8] {
        &self.rest[..self.length]
    }

    /// Digits, perhaps with a minus, the column's decimal mark and an exponent.
    #[inline(always)]
    pub(in crate::table) fn number(self, mark: Evidence<DecimalMark>) -> Option<Number> {
        let negative = (self.length > 0) & (self.rest.first() == Some(&b'-'));
        let sign = usize::from(negative);
        let body = Written { rest: &self.rest[sign..], length: self.length - sign };
        let byte = lanes::mark_byte(mark);
        let (digits, exponent) =
            body.short_number(byte).or_else(|| long_number(body.text(), byte))?;
        let number = Number { negative, digits: digits.into(), exponent, is_cut: false };
        lanes::is_sure(mark, -exponent).then_some(number)
    }

    /// One to eight digits and nothing else.
    #[inline(always)]
    pub(super) fn digits(self) -> Option<u64> {
        let word = self.padded_word()?;
        (beyond_nine(word) == 0).then(|| value(word).into())
    }

    #[inline(always)]
    fn padded_word(self) -> Option<u64> {
        let bytes = self.rest.first_chunk().filter(|_| (1..=8).contains(&self.length))?;
        Some(lanes::padded(u64::from_le_bytes(*bytes), self.length as u64))
    }

    #[inline(always)]
    fn short_number(self, mark: u8) -> Option<(u64, i32)> {
        let (digits, places, is_number) = lanes::short_number(self.padded_word()?, mark);
        is_number.then_some((digits.into(), -(places as i32)))
    }

    /// Up to 16 bytes of printable ASCII without spaces around them or an apostrophe before, the
    /// first in the lowest bits.
    #[inline(always)]
    pub(super) fn short_text(self) -> Option<u128> {
        const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
        const TOP_BITS: u128 = u128::from_le_bytes([0x80; 16]);
        let bytes = self.rest.first_chunk().filter(|_| (1..=16).contains(&self.length))?;
        let (word, own) = (u128::from_le_bytes(*bytes), u128::MAX >> (128 - 8 * self.length));
        let is_printable = (word.wrapping_sub(SPACES) | word) & TOP_BITS & own == 0;
        let is_plain = (bytes[0] != b' ') & (bytes[0] != b'\'') & (bytes[self.length - 1] != b' ');
        (is_printable & is_plain).then_some(word & own)
    }

    /// Seconds since 1970, of `2024-03-05`, `2024-03-05 14:30:00`, `2024-03-05T14:30:00Z` or an
    /// access log's `05/Mar/2024:14:30:00 +0100`.
    #[inline]
    pub(super) fn time(self) -> Option<i64> {
        let text = self.text();
        if text.len() > lanes::MAX_TIME_BYTES {
            return log_time(text);
        }
        let words = [0, 8, 16].map(|at| first_word(text.get(at..).unwrap_or_default()));
        let (seconds, is_read) = lanes::time(words, text.len() as u64);
        is_read.then_some(seconds)
    }

    /// Microseconds since 1970, of the same times, and of `2024-03-05 14:30:00.25` with or without a `Z`.
    #[inline]
    pub(super) fn micros(self) -> Option<i64> {
        const WHOLE: usize = "2024-03-05 14:30:00".len();
        let (whole, digits) = match self.text().get(WHOLE..) {
            Some([b'.', digits @ .., b'Z'] | [b'.', digits @ ..]) => {
                (Written { length: WHOLE, ..self }, digits)
            }
            _ => (self, b"0".as_slice()),
        };
        let is_fraction = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        let seconds = whole.time().filter(|_| is_fraction)?;
        Some(seconds * gatefold_ir::MICROS_PER_SECOND + super::time::fraction(digits))
    }
}

fn log_time(text: &[u8]) -> Option<i64> {
    let (date, zone) = text.split_last_chunk()?;
    let [a, b, b'/', m, o, n, b'/', c, d, e, f, b':', ref time @ ..] = *date else { return None };
    let [b' ', sign @ (b'+' | b'-'), g, h, i, j] = *zone else { return None };
    let months = b"JanFebMarAprMayJunJulAugSepOctNovDec".as_chunks().0;
    let month = months.iter().position(|name| *name == [m, o, n])? as i64 + 1;
    let days = days_since_1970(100 * pair(c, d)? + pair(e, f)?, month, pair(a, b)?)?;
    let offset = clock(&[g, h, b':', i, j, b':', b'0', b'0'])?;
    let seconds = DAY * days + clock(time)? + if sign == b'+' { -offset } else { offset };
    TIME_RANGE.contains(&seconds).then_some(seconds)
}

/// The seconds from midnight to `14:30:00`.
#[inline(always)]
fn clock(text: &[u8]) -> Option<i64> {
    let (seconds, is_clock) = lanes::clock(u64::from_le_bytes(text.try_into().ok()?));
    is_clock.then_some(seconds)
}

/// The number that two digits make.
#[inline(always)]
fn pair(high: u8, low: u8) -> Option<i64> {
    let (high, low) = (high.wrapping_sub(b'0'), low.wrapping_sub(b'0'));
    (high < 10 && low < 10).then(|| i64::from(10 * high + low))
}

/// The digits and the exponent of a number without a sign or groups, if 64 bits hold the digits.
pub(super) fn long_number(text: &[u8], mark: u8) -> Option<(u64, i32)> {
    let (whole, after_whole) = append_digits(0, text)?;
    let fraction = after_whole.strip_prefix(&[mark]).unwrap_or(after_whole);
    let (digits, rest) = append_digits(whole, fraction)?;
    let places = i16::try_from(fraction.len() - rest.len()).ok()?;
    let power: i16 = match rest {
        _ if after_whole.len() == text.len() && places == 0 => return None,
        [] => 0,
        [b'e' | b'E', power @ ..] => str::from_utf8(power).ok()?.parse().ok()?,
        _ => return None,
    };
    Some((digits, i32::from(power) - i32::from(places)))
}

/// The number with the digits that the text starts with after its own, and the rest of the text.
#[inline]
fn append_digits(mut number: u64, mut text: &[u8]) -> Option<(u64, &[u8])> {
    while let Some((&bytes, rest)) = text.split_first_chunk()
        && let digits = u64::from_le_bytes(bytes) ^ ZEROS
        && beyond_nine(digits) == 0
    {
        (number, text) =
            (number.checked_mul(100_000_000)?.checked_add(value(digits).into())?, rest);
    }
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (number, text) = (number.checked_mul(10)?.checked_add((digit - b'0').into())?, rest);
    }
    Some((number, text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DecimalMark::{Comma, Point};
    use crate::table::cell::{Cell, Spelling, WrittenNumber, time};

    /// How many of these texts `quick` reads, which must be as `slow` does.
    fn agreed<T: PartialEq + std::fmt::Debug>(
        texts: impl Iterator<Item = Vec<u8>>,
        quick: impl Fn(Written) -> Option<T>,
        slow: impl Fn(&[u8]) -> Option<T>,
    ) -> usize {
        let read = |text: &Vec<u8>| {
            let rest = &[text, &b"-1.2345678901234"[..]].concat();
            let found = quick(Written { rest, length: text.len() });
            assert!(found.is_none() || found == slow(text), "{}: {found:?}", text.escape_ascii());
            found.is_some()
        };
        texts.filter(read).count()
    }

    #[test]
    fn numbers_are_those_of_the_full_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        for mark in [Evidence::None, Evidence::For(Point), Evidence::For(Comma), Evidence::Mixed] {
            let bytes = b"000112233445566778899012345678..,,--+eE /:\xfa";
            let texts = (0..40_000).map(|at| {
                (0..random.usize(..=at % 24)).map(|_| *random.choice(bytes).unwrap()).collect()
            });
            let slow = |text: &[u8]| WrittenNumber::parse(text)?.choose(text, mark).ok();
            assert!(agreed(texts, |written| written.number(mark), slow) > 5000);
        }
    }

    #[test]
    fn units_are_those_of_the_full_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let marks = [Evidence::None, Evidence::For(Comma), Evidence::Mixed];
        for (mark, places) in marks.into_iter().flat_map(|mark| [0, 2, 3, 9].map(|it| (mark, it))) {
            let bytes = b"000112233445566778899012345678..,,--+ /:\"\xfa";
            let texts = (0..20_000)
                .map(|_| (0..random.usize(..10)).map(|_| *random.choice(bytes).unwrap()).collect());
            let quick = |written: Written| {
                let word = u64::from_le_bytes(*written.rest.first_chunk()?);
                let (units, is_read) = lanes::units(word, written.length as u64, mark, places);
                is_read.then_some(i128::from(units))
            };
            let slow = |text: &[u8]| {
                let number = WrittenNumber::parse(text)?.choose(text, mark).ok()?;
                Some(number.size(places)? as i128 * if number.negative { -1 } else { 1 })
            };
            assert!(agreed(texts, quick, slow) > 100);
        }
    }

    #[test]
    fn digits_are_those_of_the_standard_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..10_000).map(|_| {
            (0..random.usize(..11))
                .map(|_| *random.choice(b"01234567890123/:. \xfa").unwrap())
                .collect()
        });
        let slow = |text: &[u8]| str::from_utf8(text).ok()?.parse().ok();
        assert!(agreed(texts, |written| written.digits(), slow) > 1000);
    }

    #[test]
    fn times_are_those_of_the_full_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..20_000).map(|_| {
            let mut text = b"2024-02-28T23:50:50Z".to_vec();
            text.truncate(random.choice([10, 11, 19, 20]).unwrap());
            if random.bool() {
                text = b"28/Feb/2024:23:50:50 +0130".to_vec();
            }
            for _ in 0..2 {
                let at = random.usize(..text.len());
                text[at] = *random.choice(b"0001234569 Z:-").unwrap();
            }
            text
        });
        let slow = |text: &[u8]| time::seconds(Cell::Written(text), &Spelling::default()).ok()?;
        assert!(agreed(texts, |written| written.time(), slow) > 1000);
    }

    #[test]
    fn fractions_of_a_second_are_read_as_the_general_path_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..20_000).map(|_| {
            let mut text = b"1969-02-28T23:50:50.123456789".to_vec();
            text.truncate(random.usize(19..=text.len()));
            text.extend(random.bool().then_some(b'Z'));
            let at = random.usize(..text.len());
            text[at] = *random.choice(b"0001234569 Z:-.").unwrap();
            text
        });
        let slow = |text: &[u8]| time::micros(Cell::Written(text), &Spelling::default()).ok()?;
        assert!(agreed(texts, |written| written.micros(), slow) > 1000);
    }
}
