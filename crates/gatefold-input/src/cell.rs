//! Turns the text of a cell into leaves.

use gatefold_ir::{Column, ColumnKind, I256, Layout, Type};

use crate::error::quoted;

/// Writes the cell into a row of zeros, or says why it does not suit the column.
pub(crate) fn write(
    cell: &[u8],
    column: &Column,
    layout: &Layout,
    row: &mut [u8],
) -> Result<(), String> {
    let cell = if let ColumnKind::Text(_) = column.kind { cell } else { cell.trim_ascii() };
    if cell.is_empty() {
        return column.present.map(drop).ok_or_else(|| "the value is missing".to_owned());
    }
    if let Some(present) = column.present {
        layout.fields[present].write(row, 1);
    }
    let field = &layout.fields[column.leaf];
    match column.kind {
        ColumnKind::Int(ty) => field.write(row, integer(cell, ty)?),
        ColumnKind::Bool => field.write(row, truth(cell)?.into()),
        // A text's leaves are packed and little-endian, so together they are its bytes.
        ColumnKind::Text(most) => {
            let text = text(cell, most)?;
            row[field.offset..][..text.len()].copy_from_slice(text);
        }
        ColumnKind::Kmer(k) => field.write(row, kmer(cell, k)?),
        ColumnKind::Decimal(_) | ColumnKind::Timestamp => {
            return Err("this kind of field cannot be read".to_owned());
        }
        ColumnKind::Word => return Err("a table cannot hold a `Word`; use `Text`".to_owned()),
    }
    Ok(())
}

fn integer(cell: &[u8], ty: Type) -> Result<u128, String> {
    let (negative, digits) = match cell {
        [b'-', digits @ ..] => (true, digits),
        [b'+', digits @ ..] | digits => (false, digits),
    };
    // A column that once had a gap comes back from pandas as `326.0`.
    let digits = match digits.iter().rposition(|&byte| byte != b'0') {
        Some(point) if digits[point] == b'.' => &digits[..point],
        _ => digits,
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(format!("{} is not an integer", quoted(cell)));
    }
    let append = |sum: u128, digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
    let size = digits.iter().try_fold(0, append).map_or(I256::MAX, I256::from);
    let number = if negative { -size } else { size };
    let holds = |ty: &Type| (ty.lowest()..=ty.highest()).contains(&number);
    if holds(&ty) {
        return Ok(ty.pattern(number));
    }
    // The suggestion must also hold the values that came before, where some type can.
    let signed = ty.signed || negative;
    let wider = [8, 16, 32, 64, 128].map(|bits| Type { bits, signed }).into_iter();
    let mut wider = wider.filter(|wider| wider.bits > ty.bits || wider.bits == 128);
    let advice = match wider.find(holds).or(Some(Type::unsigned(128)).filter(holds)) {
        Some(wider) => format!("; make the field `{wider}`"),
        None => " or any other integer type".to_owned(),
    };
    Err(format!("{} does not fit `{ty}`{advice}", quoted(cell)))
}

fn kmer(cell: &[u8], k: u32) -> Result<u128, String> {
    let code = |base: &u8| b"ACGT".iter().position(|&known| known == base.to_ascii_uppercase());
    let packed = cell.iter().try_fold(0, |high: u128, base| Some(high << 2 | code(base)? as u128));
    let packed = packed.filter(|_| cell.len() == k as usize);
    packed.ok_or_else(|| format!("{} is not {k} letters of `ACGT`", quoted(cell)))
}

fn truth(cell: &[u8]) -> Result<bool, String> {
    if cell == b"1" || cell.eq_ignore_ascii_case(b"true") {
        Ok(true)
    } else if cell == b"0" || cell.eq_ignore_ascii_case(b"false") {
        Ok(false)
    } else {
        Err(format!("{} is not `true`, `false`, `1` or `0`", quoted(cell)))
    }
}

fn text(cell: &[u8], most: usize) -> Result<&[u8], String> {
    if cell.contains(&0) {
        return Err(format!("{} holds a NUL byte, which `Text` cannot", quoted(cell)));
    }
    if cell.len() > most {
        let (text, bytes) = (quoted(cell), cell.len());
        return Err(format!(
            "{text} has {bytes} bytes and does not fit `Text<{most}>`; \
             make the field `Text<{bytes}>` or longer"
        ));
    }
    Ok(cell)
}
