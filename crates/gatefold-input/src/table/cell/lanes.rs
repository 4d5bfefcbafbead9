//! Reads the commonest spellings without any branch, so that a loop over many fields is vectorised.
//!
//! Each function takes a field's first bytes as little-endian words, with whatever follows the field,
//! and its length. It gives a value, and whether that is the one that a [`Cell`] would give.
//!
//! [`Cell`]: super::Cell

use super::{DAY, Evidence};
use crate::DecimalMark::{self, Comma};

const ONES: u64 = u64::from_le_bytes([1; 8]);
const TOP_BITS: u64 = ONES * 0x80;
pub(super) const ZEROS: u64 = ONES * b'0' as u64;

/// The length of `2024-03-05`.
pub(in crate::table) const DATE_BYTES: usize = 10;

/// The length of `2024-03-05T14:30:00Z`.
pub(super) const MAX_TIME_BYTES: usize = 20;

/// A number of up to eight bytes with its minus and its mark, in units of the last of some places.
#[inline(always)]
pub(in crate::table) fn units(
    word: u64,
    length: u64,
    mark: Evidence<DecimalMark>,
    places: u32,
) -> (i64, bool) {
    let is_negative = word & 0xff == u64::from(b'-');
    let has_digits = (length > u64::from(is_negative)) & (length <= 8);
    // A minus becomes a leading zero.
    let word = if is_negative { word ^ u64::from(b'-' ^ b'0') } else { word };
    let (digits, own_places, is_number) = short_number(padded(word, length), mark_byte(mark));
    let lacking = u64::from(places).wrapping_sub(own_places);
    let factor = |bit: u64, power: u32| if lacking & bit == 0 { 1 } else { power };
    let power = factor(1, 10) * factor(2, 100) * factor(4, 10_000);
    let size = (u64::from(digits) * u64::from(power)) as i64;
    let is_read = has_digits & is_number & (lacking < 8) & is_sure(mark, own_places as i32);
    (if is_negative { -size } else { size }, is_read)
}

#[inline(always)]
pub(super) fn mark_byte(mark: Evidence<DecimalMark>) -> u8 {
    if mark == Evidence::For(Comma) { b',' } else { b'.' }
}

/// Whether the mark before this many places is a decimal one. Before three, it could also part groups.
#[inline(always)]
pub(super) fn is_sure(mark: Evidence<DecimalMark>, places: i32) -> bool {
    (mark != Evidence::Mixed) | (places != 3)
}

/// One to eight bytes after leading zeros, with each digit turned into its value.
#[inline(always)]
pub(super) fn padded(word: u64, length: u64) -> u64 {
    // The shift drops what follows, and brings in the zeros.
    (word ^ ZEROS) << (length.wrapping_neg().wrapping_mul(8) % 64)
}

/// The digits and the places of a [`padded`] word, and whether it has only digits and at most one mark.
#[inline(always)]
pub(super) fn short_number(word: u64, mark: u8) -> (u32, u64, bool) {
    let strays = beyond_nine(word);
    let first_stray = (strays & strays.wrapping_neg()) >> 7;
    let stray_byte = (first_stray << 8).wrapping_sub(first_stray);
    let is_mark = (word ^ (ONES * u64::from(mark ^ b'0'))) & stray_byte == 0;
    // The whole part moves over the mark.
    let moved = (first_stray << 8).saturating_sub(1);
    let digits = word & !moved | word << 8 & moved;
    let places = u64::from((!moved).count_ones()) / 8 % 8;
    (value(digits), places, is_mark & (beyond_nine(digits) == 0))
}

/// The top bit of each byte that is over nine, and perhaps of later ones.
#[inline(always)]
pub(super) fn beyond_nine(word: u64) -> u64 {
    (word.wrapping_add(ONES * (0x80 - 10)) | word) & TOP_BITS
}

/// The number that eight digits make, of which the first is in the lowest byte.
#[inline(always)]
pub(super) fn value(digits: u64) -> u32 {
    const BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    const PAIRS: u64 = 0x0000_ffff_0000_ffff;
    let twos = (digits & BYTES) * 10 + (digits >> 8 & BYTES);
    let fours = (twos & PAIRS) * 100 + (twos >> 16 & PAIRS);
    ((fours & 0xffff_ffff) * 10_000 + (fours >> 32)) as u32
}

/// One to `most` bytes of printable ASCII, the first in the lowest bits. They have no spaces around
/// them, and no quote or apostrophe before.
#[inline(always)]
pub(in crate::table) fn text(word: u64, length: u64, most: usize) -> (i64, bool) {
    let spare_bits = length.wrapping_neg().wrapping_mul(8) % 64;
    let (own, first, last) = (u64::MAX >> spare_bits, word & 0xff, word << spare_bits >> 56);
    let is_printable = (word.wrapping_sub(ONES * u64::from(b' ')) | word) & TOP_BITS & own == 0;
    let is_not = |byte: u64, other: u8| byte != u64::from(other);
    let is_plain =
        is_not(first, b' ') & is_not(first, b'\'') & is_not(first, b'"') & is_not(last, b' ');
    ((word & own) as i64, (length.wrapping_sub(1) < most as u64) & is_printable & is_plain)
}

/// The seconds from 1970 to `2024-03-05`.
#[inline(always)]
pub(in crate::table) fn date(words: [u64; 2], length: u64) -> (i64, bool) {
    let (seconds, is_date) = start_of_day(words);
    (seconds, is_date & (length == DATE_BYTES as u64))
}

/// The seconds from 1970 to `2024-03-05`, `2024-03-05 14:30:00` or `2024-03-05T14:30:00Z`.
#[inline(always)]
pub(in crate::table) fn time([first, second, third]: [u64; 3], length: u64) -> (i64, bool) {
    let (start, is_date) = start_of_day([first, second]);
    let (seconds, is_clock) = clock(second >> 24 | third << 40);
    let is_byte = |word: u64, byte: u8| word & 0xff == u64::from(byte);
    let has_clock = is_clock
        & (is_byte(second >> 16, b' ') | is_byte(second >> 16, b'T'))
        & ((length == MAX_TIME_BYTES as u64 - 1)
            | (length == MAX_TIME_BYTES as u64) & is_byte(third >> 24, b'Z'));
    (
        start + if has_clock { seconds } else { 0 },
        is_date & (has_clock | (length == DATE_BYTES as u64)),
    )
}

/// The seconds from midnight to `14:30:00`.
#[inline(always)]
pub(super) fn clock(word: u64) -> (i64, bool) {
    let (pair_at, is_formed) = pairs(word, b"00:00:00");
    let (hour, minute, second) = (pair_at(0), pair_at(3), pair_at(6));
    let is_clock = is_formed & (hour < 24) & (minute < 60) & (second < 60);
    ((3600 * hour + 60 * minute + second) as i64, is_clock)
}

#[inline(always)]
fn start_of_day([first, second]: [u64; 2]) -> (i64, bool) {
    /// The days from the March that starts the count to 1 January 1970.
    const DAYS_TO_1970: i64 = 719_468 + 146_097;
    // The day's digits take the place of the two dashes.
    let has_dashes = first & 0xff00_00ff_0000_0000 == u64::from_le_bytes(*b"\0\0\0\0-\0\0-");
    let digits = first & 0xffff_ffff | first >> 8 & 0xffff << 32 | second << 48;
    let (pair_at, is_formed) = pairs(digits, b"00000000");
    let (century, year, month, day) = (pair_at(0), pair_at(2), pair_at(4), pair_at(6));
    let is_leap = if year == 0 { century } else { year } % 4 == 0;
    let last_day = if month == 2 { 28 + u64::from(is_leap) } else { 30 | (month ^ month >> 3) & 1 };
    let is_day = (month.wrapping_sub(1) < 12) & (day.wrapping_sub(1) < last_day);

    // Years are counted from March, so that a leap day comes last, and from 400 years before the year 0.
    let (is_early, borrows) = (month <= 2, (month <= 2) & (year == 0));
    let century = century + 4 - u64::from(borrows);
    let year = if borrows { 99 } else { year - u64::from(is_early) };
    let month = if is_early { month + 12 } else { month };
    let days = 146_097 * century / 4 + 1461 * year / 4 + (979 * month - 2919) / 32 + day;
    ((days as i64 - 1 - DAYS_TO_1970) * DAY, has_dashes & is_formed & is_day)
}

/// Compares a word with a model, which has a zero for any digit. Returns a function that gives the
/// number of the two digits at a position, and whether the word is like the model.
#[inline(always)]
fn pairs(word: u64, model: &[u8; 8]) -> (impl Fn(u32) -> u64, bool) {
    let fixed = u64::from_le_bytes(model.map(|byte| if byte == b'0' { 0 } else { 0xff }));
    let digits = word ^ u64::from_le_bytes(*model);
    let low = digits & (ONES * 0x0f);
    let pairs = low * 10 + (low >> 8);
    (move |at| pairs >> (8 * at) & 0xff, beyond_nine(digits) | digits & fixed == 0)
}

#[test]
fn every_date_is_that_of_the_calendar() {
    for year in (0..=9999).filter(|year| year % 100 < 5 || year % 100 == 99 || year / 100 == 20) {
        for (month, day) in
            (0..14).flat_map(|month| [0, 1, 28, 29, 30, 31, 32].map(|day| (month, day)))
        {
            let text = format!("{year:04}-{month:02}-{day:02},after");
            let words = [0, 1].map(|at| u64::from_le_bytes(text.as_bytes().as_chunks().0[at]));
            let (seconds, is_read) = date(words, DATE_BYTES as u64);
            let expected = super::days_since_1970(year, month, day).map(|days| DAY * days);
            assert_eq!(is_read.then_some(seconds), expected, "{text}");
        }
    }
}
