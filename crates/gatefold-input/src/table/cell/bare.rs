//! Numbers that stand for times.

use super::{DAY, Number, days_since_1970};
use crate::TimeUnit::{self, Microseconds, Milliseconds, Nanoseconds, Seconds};

/// In seconds, the years 1973, 2001 and 2103. Counts between them have digits that no other unit's do.
const EARLY: i64 = 100_000_000;
const RECENT: i64 = 1_000_000_000;
const LATE: i64 = 4_200_000_000;

/// How a number stands for a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::table) enum Bare {
    /// 20240305, 202403051430 or 20240305143000.
    Digits,
    /// A count since 1970.
    Count(TimeUnit),
}

impl Bare {
    pub(in crate::table) const ALL: [Bare; 5] = [
        Bare::Digits,
        Bare::Count(Seconds),
        Bare::Count(Milliseconds),
        Bare::Count(Microseconds),
        Bare::Count(Nanoseconds),
    ];

    /// How a number stands for a time, if only one way is likely.
    pub(in crate::table) fn of(number: Number) -> Option<Bare> {
        let whole = number.floor();
        let digits = whole.checked_ilog10().map_or(0, |power| power + 1);
        let leading = |count: u32| whole / 10i64.pow(digits.saturating_sub(count));
        let is_dated = |date: i64| (18_000_000..22_000_000).contains(&date) && day(date).is_some();
        // `2024030514` and `2403051430` would be seconds in the 2030s and 2040s.
        let has_date = (leading(8) > 19_000_000 || digits == 8) && is_dated(leading(8));
        let has_short_date =
            digits == 10 && whole >= 2 * RECENT && is_dated(20_000_000 + leading(6));
        let is_placeholder = 10i64.checked_pow(digits) == whole.checked_add(1);
        if has_date || has_short_date || is_placeholder {
            return (has_date && digit_time(number).is_some()).then_some(Bare::Digits);
        }
        let counts = |unit: TimeUnit, earliest| {
            (earliest..LATE).contains(&(whole / unit.per_second()).saturating_abs())
        };
        // These would be milliseconds: a mistyped `202413051430`, `240305143000` and `122520241430`.
        let is_other_date = digits == 12
            && ((19..21).contains(&leading(2))
                || is_dated(20_000_000 + leading(6))
                || (leading(2) <= 31 && (1900..2100).contains(&(leading(8) % 10_000))));
        let units = [
            (Seconds, EARLY),
            (Milliseconds, EARLY),
            (Microseconds, RECENT),
            (Nanoseconds, RECENT),
        ];
        let unit = units.into_iter().find(|&(unit, earliest)| counts(unit, earliest));
        unit.filter(|_| !is_other_date).map(|(unit, _)| Bare::Count(unit))
    }
}

/// The seconds since 1970 of a date's digits, with or without those of a time.
pub(super) fn digit_time(number: Number) -> Option<i64> {
    let digits = i64::try_from(number.size(0)?).ok().filter(|_| !number.negative)?;
    let digits = match digits.checked_ilog10()? + 1 {
        8 => digits * 1_000_000,
        12 => digits * 100,
        14 => digits,
        _ => return None,
    };
    let (hour, minute, second) = (digits / 10_000 % 100, digits / 100 % 100, digits % 100);
    let clock =
        (hour < 24 && minute < 60 && second < 60).then_some(3600 * hour + 60 * minute + second);
    Some(DAY * day(digits / 1_000_000)? + clock?)
}

fn day(digits: i64) -> Option<i64> {
    days_since_1970(digits / 10_000, digits / 100 % 100, digits % 100)
}
