//! Turns a cell into seconds since 1970.

use super::bare::digit_time;
use super::{Bare, Cell, Number, Spelling, TIME_RANGE, WrittenTime};
use crate::TimeUnit;

/// The year 2286. A count of seconds beyond it is more likely one of a finer unit, or a date's digits.
const LATEST_COUNT: i64 = 10_000_000_000;

/// The second in which a cell's time lies, unless it is missing.
pub(super) fn seconds(cell: Cell, spelling: &Spelling) -> Result<Option<i64>, String> {
    let written = match cell {
        Cell::Written(text) | Cell::String(text) => WrittenTime::parse(text),
        _ => None,
    };
    let seconds = match (cell, written) {
        (Cell::Time(seconds, _) | Cell::Date(seconds), _) => Ok(seconds),
        (_, Some(written)) => written.seconds(spelling.order).map_err(str::to_owned),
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

fn of_number(number: Number, spelling: &Spelling) -> Result<i64, String> {
    let count = |unit: TimeUnit| number.floor().div_euclid(unit.per_second());
    if let Some(unit) = spelling.time_unit {
        return Ok(count(unit));
    }
    let (whole, own) = (number.floor(), Bare::of(number));
    // If the first rows showed no unit, later numbers are judged one by one. Only one unit may then
    // be taken, or the rows of a column could get different ones.
    let alone = own.filter(|&own| matches!(own, Bare::Digits | Bare::Count(TimeUnit::Seconds)));
    let look = match spelling.bare.or(alone) {
        Some(Bare::Digits) => {
            let cause = "is no date, in a column of dates such as 20240305";
            return digit_time(number).ok_or_else(|| cause.to_owned());
        }
        Some(usual @ Bare::Count(unit))
            if own.is_none_or(|own| own == usual)
                && count(unit).saturating_abs() < LATEST_COUNT =>
        {
            return Ok(count(unit));
        }
        Some(Bare::Count(_)) => "is not in the unit of the column's other times",
        None if (1900..2100).contains(&whole) => "looks like a year, which a `u16` would hold",
        None if (25_569..73_051).contains(&whole) => {
            "looks like a spreadsheet's count of days, whose column should be formatted as dates"
        }
        None => "could be a time in several ways, or none",
    };
    Err(format!("{look}; if it counts from 1970, give `--time-unit s`, `ms`, `us` or `ns`"))
}
