//! Turns a cell into seconds or microseconds since 1970.

use gatefold_ir::MICROS_PER_SECOND;

use super::bare::digit_time;
use super::{ATTOSECONDS, Bare, Cell, Number, Spelling, WrittenTime, time_range};
use crate::TimeUnit;

/// The year 2286. A count of seconds beyond it is more likely one of a finer unit, or a date's digits.
const LATEST_COUNT: i64 = 10_000_000_000;

/// The second in which a cell's time lies, unless it is missing.
pub(super) fn seconds(cell: Cell, spelling: &Spelling) -> Result<Option<i64>, String> {
    Ok(micros(cell, spelling)?.map(|micros| micros.div_euclid(MICROS_PER_SECOND)))
}

/// The microsecond in which a cell's time lies, unless it is missing.
pub(super) fn micros(cell: Cell, spelling: &Spelling) -> Result<Option<i64>, String> {
    let written = match cell {
        Cell::Written(text) | Cell::String(text) => WrittenTime::parse(text),
        _ => None,
    };
    let micros = match (cell, written) {
        (Cell::Time(seconds, fraction), _) => {
            Ok(in_micros(seconds, fraction as i64 / (ATTOSECONDS / MICROS_PER_SECOND)))
        }
        (Cell::Date(seconds), _) => Ok(in_micros(seconds, 0)),
        (_, Some(written)) => (written.seconds(spelling.order).map_err(str::to_owned))
            .map(|seconds| in_micros(seconds, written.micros)),
        _ if cell.is_missing() => return Ok(None),
        _ => match cell.number(spelling) {
            Ok(Some(number)) if !matches!(cell, Cell::Bool(_)) => of_number(number, spelling),
            _ => return Err(cell.is_no("time such as `2024-03-05 14:30:00`")),
        },
    };
    match micros {
        Ok(micros) if time_range(MICROS_PER_SECOND).contains(&micros) => Ok(Some(micros)),
        Ok(_) => Err(format!("{} is not in the years 0 to 9999", cell.shown())),
        Err(cause) => Err(format!("{} {cause}", cell.shown())),
    }
}

/// A time that this saturates is far outside the years 0 to 9999.
fn in_micros(seconds: i64, micros: i64) -> i64 {
    seconds.saturating_mul(MICROS_PER_SECOND).saturating_add(micros)
}

/// The first six of the digits after a second's point, as microseconds.
#[inline]
pub(super) fn fraction(digits: &[u8]) -> i64 {
    let padded = (0..6).map(|at| digits.get(at).map_or(0, |digit| digit - b'0'));
    padded.fold(0, |high, digit| 10 * high + i64::from(digit))
}

fn of_number(number: Number, spelling: &Spelling) -> Result<i64, String> {
    let count = |unit: TimeUnit| number.times_ten_to(6 - unit.per_second().ilog10() as i32).floor();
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
            return digit_time(number)
                .map(|seconds| in_micros(seconds, 0))
                .ok_or_else(|| cause.to_owned());
        }
        Some(usual @ Bare::Count(unit))
            if own.is_none_or(|own| own == usual)
                && count(unit).div_euclid(MICROS_PER_SECOND).abs() < LATEST_COUNT =>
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
