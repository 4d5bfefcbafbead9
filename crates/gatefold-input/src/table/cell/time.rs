//! Turns a cell into seconds since 1970.

use super::bare::digit_date;
use super::{Bare, Cell, Number, Spelling, TIME_RANGE, WrittenTime};

/// The second in which a cell's time lies, unless it is missing.
pub(super) fn seconds(cell: Cell, spelling: &Spelling) -> Result<Option<i64>, String> {
    let written = match cell {
        Cell::Written(text) | Cell::String(text) => WrittenTime::parse(text),
        _ => None,
    };
    let seconds = match (cell, written) {
        (Cell::Time(seconds, _) | Cell::Date(seconds), _) => Ok(seconds),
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
