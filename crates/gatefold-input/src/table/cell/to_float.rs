//! Converts a cell to the nearest `f32` or `f64`.

use std::io::Write;

use gatefold_ir::float::FloatFormat;

use super::{Cell, Evidence, Number, Spelling, Written};
use crate::DecimalMark;

/// The pattern of a cell's float, unless the value is missing, as a NaN is.
pub(super) fn pattern(
    cell: Cell,
    format: FloatFormat,
    spelling: &Spelling,
) -> Result<Option<u64>, String> {
    let (pattern, is_finite) = match cell {
        _ if cell.is_missing() => return Ok(None),
        Cell::Half(float) => (format.pattern(float.into()), float.is_finite()),
        Cell::Single(float) => (format.pattern(float.into()), float.is_finite()),
        Cell::Double(float) => (format.pattern(float), float.is_finite()),
        Cell::Written(text) | Cell::String(text) | Cell::Literal(text)
            if let Some(float) = infinity(text) =>
        {
            (format.pattern(float), false)
        }
        _ => match cell.number(spelling)? {
            // Digits beyond those of a `Number` can still decide which way it rounds.
            Some(number)
                if number.is_cut
                    && let Some(own) = parse(&cell.spelled(), format) =>
            {
                (own, true)
            }
            Some(number) => (nearest(number, format), true),
            None => return Ok(None),
        },
    };
    if is_finite && format.number(pattern).is_infinite() {
        let advice = if format == FloatFormat::Single { "; make the field `f64`" } else { "" };
        return Err(format!("{} is too large for `{format}`{advice}", cell.shown()));
    }
    Ok(Some(pattern))
}

/// The pattern that [`pattern`] would give, for a common spelling.
#[inline]
pub(super) fn quick_pattern(
    written: Written,
    format: FloatFormat,
    mark: Evidence<DecimalMark>,
) -> Option<u64> {
    let pattern = match mark {
        Evidence::None | Evidence::For(DecimalMark::Point) => parse(written.text(), format)?,
        _ => nearest(written.number(mark)?, format),
    };
    format.number(pattern).is_finite().then_some(pattern)
}

#[inline]
fn parse(text: &[u8], format: FloatFormat) -> Option<u64> {
    format.parse(str::from_utf8(text).ok()?)
}

/// Reads what Python, R, DuckDB and Gatefold write for an infinity.
fn infinity(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?.trim();
    let is_word = !text.contains(|letter: char| letter.is_ascii_digit());
    is_word
        .then(|| text.replace('∞', "inf").parse().ok())?
        .filter(|float: &f64| float.is_infinite())
}

/// Rust's parser rounds correctly, so the number is spelled out for it.
fn nearest(number: Number, format: FloatFormat) -> u64 {
    let Number { negative, digits, exponent, is_cut } = number;
    let (sign, rest) = (if negative { "-" } else { "" }, if is_cut { ".1" } else { "" });
    let mut buffer = [0; 64];
    let mut room = &mut buffer[..];
    write!(room, "{sign}{digits}{rest}e{exponent}").expect("it has at most 54 bytes");
    let unused = room.len();
    parse(&buffer[..buffer.len() - unused], format).expect("it is in Rust's syntax")
}

#[test]
fn the_quick_path_agrees_with_the_general_one() {
    let (mut random, mut quick) = (fastrand::Rng::with_seed(1), 0);
    let marks = [DecimalMark::Point, DecimalMark::Comma].map(Evidence::For);
    for mark in marks.into_iter().chain([Evidence::None, Evidence::Mixed]) {
        for length in (0..20_000).map(|at| at % 48) {
            let bytes = if length > 12 { &b"0123456789"[..] } else { b"000123456789..,-+eEinf " };
            let mut rest = Vec::from_iter((0..length).map(|_| *random.choice(bytes).unwrap()));
            rest.extend(b"1.2345678901234567");
            let written = Written { rest: &rest, length };
            let format = random.choice([FloatFormat::Single, FloatFormat::Double]).unwrap();
            let Some(found) = quick_pattern(written, format, mark) else { continue };
            let spelling = Spelling { mark, ..Spelling::default() };
            let general = pattern(Cell::Written(written.text()), format, &spelling);
            assert_eq!(general, Ok(Some(found)), "{}", written.text().escape_ascii());
            quick += 1;
        }
    }
    assert!(quick > 20_000, "{quick}");
}
