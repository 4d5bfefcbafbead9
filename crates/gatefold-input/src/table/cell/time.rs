//! Turns a cell into seconds since 1970.

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

use super::{Cell, Number, Spelling, WrittenTime};

pub(in crate::table) const DAY: i64 = 86_400;

const EPOCH: Date = date(1970, 1, 1);

/// The years 0 to 9999.
pub(in crate::table) const TIME_RANGE: RangeInclusive<i64> = -62_167_219_200..=253_402_300_799;

/// What a number looks like as a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::table) enum Bare {
    /// 20240305.
    Date,
    /// 2024.
    Year,
    /// 45356: a spreadsheet's count of days, in the years 1970 to 2099.
    Serial,
    Seconds,
}

impl Bare {
    pub(in crate::table) const ALL: [Bare; 4] =
        [Bare::Date, Bare::Year, Bare::Serial, Bare::Seconds];

    pub(in crate::table) fn of(number: Number) -> Bare {
        match number.floor() {
            1900..2100 => Bare::Year,
            25_569..73_051 => Bare::Serial,
            19_000_000..22_000_000 if digit_date(number).is_some() => Bare::Date,
            _ => Bare::Seconds,
        }
    }
}

/// The second in which a cell's time lies, unless it is missing.
pub(super) fn seconds(cell: Cell, spelling: &Spelling) -> Result<Option<i64>, String> {
    let written = match cell {
        Cell::Written(text) | Cell::String(text) => WrittenTime::parse(text),
        _ => None,
    };
    let seconds = match (cell, written) {
        (Cell::Time(seconds), _) => Ok(seconds),
        (_, Some(written)) => written.seconds(spelling.order),
        _ if cell.is_missing() => return Ok(None),
        _ => match cell.number(spelling) {
            Ok(Some(number)) if !matches!(cell, Cell::Bool(_)) => of_number(number, spelling),
            _ => return Err(cell.is_no("time such as `2024-03-05 14:30:00`")),
        },
    };
    match seconds {
        Ok(seconds) if TIME_RANGE.contains(&seconds) => Ok(Some(seconds)),
        Ok(_) => Err(format!("{} is not in the years 0 to 9999", cell.shown())),
        Err(cause) => Err(format!("{} {cause}", cell.shown())),
    }
}

fn of_number(number: Number, spelling: &Spelling) -> Result<i64, &'static str> {
    match spelling.bare.unwrap_or_else(|| Bare::of(number)) {
        Bare::Date => digit_date(number).ok_or("is no date, in a column of dates such as 20240305"),
        Bare::Year => Err("looks like a year, not seconds since 1970; make the field `u16`"),
        Bare::Serial => Err("looks like a spreadsheet's count of days, not seconds since 1970; \
             format the column as dates before saving it"),
        Bare::Seconds => Some(number.floor()).filter(|seconds| TIME_RANGE.contains(seconds)).ok_or(
            "is not in the years 0 to 9999 as seconds since 1970; \
             for milliseconds or a finer unit, make the field `i64`",
        ),
    }
}

fn digit_date(number: Number) -> Option<i64> {
    let digits = i64::try_from(number.size(0)?).ok().filter(|_| !number.negative)?;
    Some(DAY * days_since_1970(digits / 10_000, digits / 100 % 100, digits % 100)?)
}

/// None if the calendar has no such day.
pub(in crate::table) fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    Some(date.ok()?.duration_since(EPOCH).as_secs() / DAY)
}

pub(super) fn civil(seconds: i64) -> Option<DateTime> {
    DateTime::from(EPOCH).checked_add(SignedDuration::from_secs(seconds)).ok()
}
