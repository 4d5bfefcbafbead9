//! Converts a cell to the leaves of a job's field.

use std::borrow::Cow;

use gatefold_ir::text::TextList;
use gatefold_ir::{ColumnKind, Type};

use super::{Cell, Evidence, Number, Spelling, Written, WrittenTime, time, to_float};
use crate::Na;
use crate::composition::composed;
use crate::quoting::is_missing_text;

/// The most places of a `Decimal`.
const MAX_PLACES: u32 = 18;

/// The most bytes of a `Text`.
const MAX_TEXT: usize = 256;

const UNITS: Type = Type::signed(64);

/// The bit pattern of a cell in a field of one leaf, unless the value is missing. The error says why
/// the cell does not suit the field.
#[inline]
pub(in crate::table) fn pattern(
    cell: Cell,
    kind: ColumnKind,
    spelling: &Spelling,
) -> Result<Option<u128>, String> {
    let number = || cell.number(spelling).map_err(|cause| with_other_kind(cause, cell));
    Ok(match kind {
        // A short cut for the integers of binary formats.
        ColumnKind::Int(ty)
            if let Cell::Scaled(digits, 0) = cell
                && let Some(pattern) = fit(Number::scaled(digits, 0), 0, ty) =>
        {
            Some(pattern)
        }
        ColumnKind::Int(ty) | ColumnKind::Position(ty) => number()?
            .map(|number| fit(number, 0, ty).ok_or_else(|| integer_advice(cell, number, ty)))
            .transpose()?,
        ColumnKind::Decimal(places) => number()?
            .map(|number| {
                fit(number, places, UNITS).ok_or_else(|| decimal_advice(cell, number, places))
            })
            .transpose()?,
        ColumnKind::Float(format) => to_float::pattern(cell, format, spelling)
            .map_err(|cause| with_other_kind(cause, cell))?
            .map(u128::from),
        // A short cut for the ISO times of JSON.
        ColumnKind::Timestamp
            if let Cell::String(rest) = cell
                && let Some(time) = (Written { rest, length: rest.len() }).time() =>
        {
            Some((time as u64).into())
        }
        ColumnKind::Timestamp => time::seconds(cell, spelling)?.map(|time| (time as u64).into()),
        ColumnKind::TimestampMicros
            if let Cell::String(rest) = cell
                && let Some(time) = (Written { rest, length: rest.len() }).micros() =>
        {
            Some((time as u64).into())
        }
        ColumnKind::TimestampMicros => time::micros(cell, spelling)?.map(|it| (it as u64).into()),
        ColumnKind::Text(_) | ColumnKind::Str => {
            unreachable!("`text` and `listed_text` read texts")
        }
        ColumnKind::Enum(_) => unreachable!("`variant` reads an enum, by its column's names"),
        ColumnKind::Word => return Err("a table cannot hold a `Word`; use `Text`".to_owned()),
        _ if cell.is_missing() => None,
        _ if matches!(cell, Cell::Error(_)) => return Err(cell.is_no("value")),
        ColumnKind::Bool => Some(truth(cell, spelling)?.into()),
        ColumnKind::Kmer(k) => Some(kmer(cell, k)?),
    })
}

/// The pattern that [`pattern`] or [`text`] would give the field's first leaf, for a common spelling.
#[inline(always)]
pub(in crate::table) fn quick_pattern(
    written: Written,
    kind: ColumnKind,
    is_optional: bool,
    spelling: &Spelling,
) -> Option<u128> {
    match kind {
        // Most integers are a few digits, which need neither scaling nor 128 bits.
        ColumnKind::Int(ty) if let Some(size) = written.digits() => {
            let bits = (ty.bits - u32::from(ty.signed)).min(63);
            (size >> bits == 0).then_some(size.into())
        }
        ColumnKind::Int(ty) => fit(written.number(spelling.mark)?, 0, ty),
        ColumnKind::Decimal(places) => fit(written.number(spelling.mark)?, places, UNITS),
        ColumnKind::Float(format) => {
            to_float::quick_pattern(written, format, spelling.mark).map(u128::from)
        }
        ColumnKind::Timestamp => written.time().map(|time| (time as u64).into()),
        ColumnKind::TimestampMicros => written.micros().map(|time| (time as u64).into()),
        ColumnKind::Text(_) if is_optional && is_missing_text(written.text()) => None,
        ColumnKind::Text(most) if written.length <= most => written.short_text(),
        _ => None,
    }
}

/// The number's pattern in units of the last of these places, if the type holds it exactly.
#[inline(always)]
pub(super) fn fit(number: Number, places: u32, ty: Type) -> Option<u128> {
    let (size, highest) =
        (number.size(places)?, u128::MAX >> (128 - ty.bits + u32::from(ty.signed)));
    if number.negative && size > 0 {
        (ty.signed && size - 1 <= highest).then_some(size.wrapping_neg() & ty.mask())
    } else {
        (size <= highest).then_some(size)
    }
}

#[cold]
fn with_other_kind(cause: String, cell: Cell) -> String {
    let text = cell.spelled();
    if WrittenTime::parse(&text).is_some() {
        format!("{cause}; make the field `Timestamp`")
    } else if text.eq_ignore_ascii_case(b"true") || text.eq_ignore_ascii_case(b"false") {
        format!("{cause}; make the field `bool`")
    } else {
        cause
    }
}

#[cold]
fn integer_advice(cell: Cell, number: Number, ty: Type) -> String {
    if number.places() > 0 {
        return format!("{} is not an integer; {}", cell.shown(), suitable_decimal(number));
    }
    // The suggestion must also hold the values that came before, where some type can.
    let signed = ty.signed || number.negative;
    let wider = [8, 16, 32, 64, 128].map(|bits| Type { bits, signed }).into_iter();
    let wider = wider.filter(|wider| wider.bits > ty.bits || wider.bits == 128);
    let advice = match wider.chain([Type::unsigned(128)]).find(|&ty| fit(number, 0, ty).is_some()) {
        Some(wider) => format!("; make the field `{wider}`"),
        None => " or any other integer type".to_owned(),
    };
    format!("{} does not fit `{ty}`{advice}", cell.shown())
}

#[cold]
fn decimal_advice(cell: Cell, number: Number, places: u32) -> String {
    let problem =
        if number.places() > places { "has more places than" } else { "is too large for" };
    format!("{} {problem} `Decimal<{places}>`; {}", cell.shown(), suitable_decimal(number))
}

fn suitable_decimal(number: Number) -> String {
    match number.places() {
        places @ ..=MAX_PLACES if fit(number, places, UNITS).is_some() => {
            format!("make the field `Decimal<{places}>` or `f64`")
        }
        0 if fit(number, 0, Type::signed(128)).is_some() => "make the field `i128`".to_owned(),
        _ => format!("a `Decimal` holds {MAX_PLACES} digits, so make the field `f64`"),
    }
}

pub(in crate::table) fn kmer(cell: Cell, k: u32) -> Result<u128, String> {
    let bases = if let Cell::Written(text) | Cell::String(text) = cell { text } else { &[] };
    // RNA has U where DNA has T.
    let code = |base: &u8| {
        b"ACGTU".iter().position(|&known| known == base.to_ascii_uppercase()).map(|at| at.min(3))
    };
    let packed = bases.iter().try_fold(0, |high: u128, base| Some(high << 2 | code(base)? as u128));
    let packed = packed.filter(|_| bases.len() == k as usize);
    packed.ok_or_else(|| format!("{} is not {k} letters of `ACGT`", cell.shown()))
}

pub(in crate::table) fn truth(cell: Cell, spelling: &Spelling) -> Result<bool, String> {
    if let Cell::Written(text) | Cell::String(text) = cell {
        let is = |word: &str| text.trim_ascii().eq_ignore_ascii_case(word.as_bytes());
        let words = [("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n")];
        if let Some((yes, _)) = words.into_iter().find(|(yes, no)| is(yes) || is(no)) {
            return Ok(is(yes));
        }
    }
    let bit = cell.number(spelling).ok().flatten().and_then(|number| fit(number, 0, Type::BOOL));
    let advice = || format!("{} is not `true`, `false`, `yes`, `no`, `1` or `0`", cell.shown());
    bit.map(|bit| bit == 1).ok_or_else(advice)
}

/// Writes a cell's text over the zeros of `room` and returns true, or returns false if it is missing.
#[inline]
pub(in crate::table) fn text(
    cell: Cell,
    is_optional: bool,
    na: Evidence<Na>,
    room: &mut [u8],
) -> Result<bool, String> {
    let most = room.len();
    match text_of(cell, is_optional, na)? {
        CellText::Missing => Ok(false),
        CellText::Bytes(text) => copy(cell, &text, room),
        CellText::Spelled => (cell.spell(&mut &mut *room).map(|()| true))
            .map_err(|_| text_advice(cell, cell.spelled().len(), most)),
    }
}

/// Adds a cell's text to a list and returns its number there, unless it is missing.
#[inline]
pub(in crate::table) fn listed_text(
    cell: Cell,
    is_optional: bool,
    na: Evidence<Na>,
    list: &mut TextList,
) -> Result<Option<u32>, String> {
    let number = match text_of(cell, is_optional, na)? {
        CellText::Missing => return Ok(None),
        CellText::Bytes(text) => list.push(&text),
        CellText::Spelled => list.push(&cell.spelled()),
    };
    number.map(Some).ok_or_else(|| "the column has over 4 GiB of text in one block".to_owned())
}

/// What a cell gives to a field of text.
enum CellText<'a> {
    Missing,
    /// UTF-8 in NFC, without NUL.
    Bytes(Cow<'a, [u8]>),
    /// The usual spelling of its number, time or truth value.
    Spelled,
}

#[inline(always)]
fn text_of(cell: Cell<'_>, is_optional: bool, na: Evidence<Na>) -> Result<CellText<'_>, String> {
    let text = match cell {
        Cell::Written([]) => return Ok(CellText::Missing),
        Cell::Written(text) if is_optional && text.trim_ascii().is_empty() => {
            return Ok(CellText::Missing);
        }
        Cell::Written(text) if is_optional && is_missing_text(text) => match (na, text) {
            (Evidence::For(Na::Text), _) => text,
            (Evidence::Mixed, b"NA") => {
                return Err("`NA` could be missing, or a code like the column's others; give \
                     `--na missing` or `--na text`"
                    .to_owned());
            }
            _ => return Ok(CellText::Missing),
        },
        Cell::Written(text) | Cell::String(text) => text,
        Cell::Ragged(..) | Cell::Other(_) | Cell::Error(_) => return Err(cell.is_no("text")),
        Cell::Time(..) | Cell::Date(_)
            if let Err(cause) = time::seconds(cell, &Spelling::default()) =>
        {
            return Err(cause);
        }
        _ if cell.is_missing() => return Ok(CellText::Missing),
        _ => return Ok(CellText::Spelled),
    };
    // Unlike `all`, this has no early exit, and so is vectorised.
    if text.iter().fold(true, |all, byte| all & (1..0x80).contains(byte)) {
        return Ok(CellText::Bytes(text.into()));
    }
    match str::from_utf8(text) {
        Err(_) => Err(cell.is_no("text")),
        Ok(text) if text.contains('\0') => {
            Err(format!("{} holds a NUL byte, which `Text` and `Str` cannot", cell.shown()))
        }
        Ok(text) => Ok(CellText::Bytes(composed(text))),
    }
}

#[inline]
fn copy(cell: Cell, text: &[u8], room: &mut [u8]) -> Result<bool, String> {
    let most = room.len();
    let room = room.get_mut(..text.len()).ok_or_else(|| text_advice(cell, text.len(), most))?;
    room.copy_from_slice(text);
    Ok(true)
}

#[cold]
fn text_advice(cell: Cell, bytes: usize, most: usize) -> String {
    let advice = match bytes {
        ..=MAX_TEXT => format!("make the field `Text<{bytes}>` or longer, or `Str`"),
        _ => "make the field `Str`, which has any length".to_owned(),
    };
    format!("{} has {bytes} bytes and does not fit `Text<{most}>`; {advice}", cell.shown())
}
