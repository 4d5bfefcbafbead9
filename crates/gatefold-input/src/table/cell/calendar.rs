//! Days and seconds since 1970.

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

pub(in crate::table) const DAY: i64 = 86_400;

const EPOCH: Date = date(1970, 1, 1);

/// The years 0 to 9999.
pub(in crate::table) const TIME_RANGE: RangeInclusive<i64> = -62_167_219_200..=253_402_300_799;

/// The same years, in ticks of which a second has this many.
pub(in crate::table) const fn time_range(per_second: i64) -> RangeInclusive<i64> {
    *TIME_RANGE.start() * per_second..=(*TIME_RANGE.end() + 1) * per_second - 1
}

/// None if the calendar has no such day.
pub(in crate::table) fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    Some(date.ok()?.duration_since(EPOCH).as_secs() / DAY)
}

pub(super) fn civil(seconds: i64) -> Option<DateTime> {
    DateTime::from(EPOCH).checked_add(SignedDuration::from_secs(seconds)).ok()
}
