//! Writes a workbook's values as the fields of a grid, and reads them back as cells.
//!
//! Text is in quotes, and every other value is bare. So a number never depends on a decimal mark,
//! and a text that looks like a number gets the same checks as in a CSV file.

use calamine::{Data, ExcelDateTime};

use crate::error::quoted;
use crate::table::cell::Cell;

/// A spreadsheet shows so many digits of a number, which hides the rounding errors of its formulas.
const SHOWN_DIGITS: usize = 15;

/// From here on, a double does not hold every whole number.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The days after a workbook's epoch that can be dates. The last is in the year 9999.
const DAYS: std::ops::Range<f64> = 0.0..2_958_466.0;

/// These stand for cells that have no trustworthy value, in the manner of a spreadsheet's errors.
pub(super) const UNCALCULATED: &str = "#UNCALCULATED";
pub(super) const MERGED: &str = "#MERGED";
const ROUNDED: &str = "#ROUNDED";

/// The field for a value, unless the cell looks empty. A number keeps all of its digits if it
/// `is_for_float`, and otherwise those that a spreadsheet shows.
pub(super) fn field(value: &Data, is_for_float: bool) -> Option<String> {
    Some(match value {
        Data::Empty => return None,
        Data::String(text) if text.trim().is_empty() => return None,
        Data::String(text) => in_quotes(text),
        Data::Int(number) => number.to_string(),
        Data::Float(number) if is_for_float && number.is_finite() => number.to_string(),
        Data::Float(number) => shown(*number),
        Data::Bool(truth) => truth.to_string(),
        Data::DateTime(time) => iso_time(time),
        Data::DateTimeIso(text) | Data::DurationIso(text) => in_quotes(text),
        Data::Error(error) => {
            let name = error.to_string();
            format!(
                "#{}",
                name.replace(|it: char| !it.is_ascii_graphic() || "#,\"".contains(it), "")
            )
        }
    })
}

fn in_quotes(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace("\r\n", "\n").replace('\r', "\n"))
}

fn shown(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < FIRST_INEXACT {
        return (number as i64).to_string();
    }
    let rounded = format!("{number:.*e}", SHOWN_DIGITS - 1).parse().unwrap_or(number);
    match number.abs() < FIRST_INEXACT || (rounded == number && number.is_finite()) {
        true => rounded.to_string(),
        // A library may write more digits than a double holds, which is all that is left of them.
        false => ROUNDED.to_owned(),
    }
}

fn iso_time(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    let clock = |millis: u64| {
        let (seconds, fraction) = (millis / 1000, format!(".{:03}", millis % 1000));
        let fraction = fraction.trim_end_matches(['0', '.']);
        format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    if !DAYS.contains(&days) {
        return shown(days);
    }
    if time.is_duration() || days < 1.0 {
        return clock((days * 86_400_000.0).round() as u64);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let seconds = 3600 * u64::from(hour) + 60 * u64::from(minute) + u64::from(second);
    match 1000 * seconds + u64::from(milli) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        millis => format!("{year:04}-{month:02}-{day:02}T{}Z", clock(millis)),
    }
}

/// The cell for a field, which is given without its quotes.
pub(in crate::table) fn cell(field: &[u8], is_quoted: bool) -> Cell<'_> {
    let is_number = |rest: &[u8]| rest.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    match field {
        _ if is_quoted => Cell::Written(field.trim_ascii()),
        b"#N/A" => Cell::Null,
        [b'#', ..] => Cell::Error(field),
        [b'-' | b'0'..=b'9', rest @ ..] if is_number(rest) => Cell::Literal(field),
        _ => Cell::Written(field),
    }
}

/// Says why a [`Cell::Error`] has no value, and what to do about it.
pub(in crate::table) fn explain_error(name: &str) -> String {
    match name {
        UNCALCULATED => "the formula has never been calculated; open the workbook in Excel or \
             LibreOffice, calculate it, and save it"
            .to_owned(),
        MERGED => "the cell is merged with a number above, which could count once or in every \
             row; unmerge the cells, and fill in each"
            .to_owned(),
        ROUNDED => format!(
            "the number has more than the {SHOWN_DIGITS} digits that a workbook keeps; \
             store it as text"
        ),
        _ => format!(
            "the cell has the error {}; mend its formula, or make it empty with `IFERROR`",
            quoted(name.as_bytes())
        ),
    }
}
