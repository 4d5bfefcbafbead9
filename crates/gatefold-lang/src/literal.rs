//! Reads the strings that the `new` of a decimal or a time takes.

use gatefold_ir::MICROS_PER_SECOND;
use jiff::civil::DateTime;

use crate::diagnostic::{Result, Span, error};

/// The units of a number such as `-12.5`.
pub(crate) fn decimal(text: &str, places: u32, span: Span) -> Result<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if !text.strip_prefix('-').unwrap_or(text).splitn(2, '.').all(is_digits) {
        return Err(
            error(span, format!("{text:?} is not a decimal")).help("write it as in `-12.5`")
        );
    } else if fraction.len() > places as usize {
        return Err(error(span, format!("{text} has more decimals than `Decimal<{places}>`"))
            .help("round it, or give the type more places"));
    }
    format!("{whole}{fraction:0<0$}", places as usize)
        .parse()
        .map_err(|_| error(span, format!("{text} does not fit in `Decimal<{places}>`")))
}

/// The seconds from 1970 to a time such as `2024-02-29T13:05:09`.
pub(crate) fn time(text: &str, span: Span) -> Result<i64> {
    // jiff takes more forms than `gatefold-job` does, and leap seconds.
    let bare = text.strip_suffix('Z').unwrap_or(text);
    let shape = bare.replace(|letter: char| letter.is_ascii_digit(), "0").replace(' ', "T");
    let is_plain = ["0000-00-00", "0000-00-00T00:00", "0000-00-00T00:00:00"].contains(&&*shape);
    match bare.parse::<DateTime>() {
        Ok(time) if is_plain && !bare.ends_with(":60") => {
            Ok(time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs())
        }
        _ => Err(error(span, format!("{text:?} is not a time"))
            .help("write one that exists, in UTC, as in `2024-02-29` or `2024-02-29T13:05:09`")),
    }
}

/// The microseconds from 1970 to a time such as `2024-02-29T13:05:09.25`.
pub(crate) fn micros(text: &str, span: Span) -> Result<i64> {
    let Some((whole, fraction)) = text.split_once('.') else {
        return Ok(time(text, span)? * MICROS_PER_SECOND);
    };
    let digits = fraction.strip_suffix('Z').unwrap_or(fraction);
    let is_fraction = whole.len() == "0000-00-00T00:00:00".len()
        && (1..=6).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    match format!("{digits:0<6}").parse::<i64>() {
        Ok(micros) if is_fraction => Ok(time(whole, span)? * MICROS_PER_SECOND + micros),
        _ => Err(error(span, format!("{text:?} is not a time"))
            .help("give its seconds up to six decimals, as in `2024-02-29T13:05:09.25`")),
    }
}
