//! One value in an array's row. Its type is known only at run time, so it is read from its bytes.

use gatefold_ir::Type;
use half::f16;
use npyz::{DType, Endianness, TimeUnits, TypeChar, TypeStr};

use crate::table::array::{Primitive, Unit};
use crate::table::block::MAX_ROW_BYTES;
use crate::table::cell::{Cell, DAY, days_since_1970};
use crate::table::headings::Headings;
use crate::table::lists::List;

pub(super) struct Item {
    /// Where it starts in a row.
    pub(super) offset: usize,
    pub(super) size: usize,
    ty: TypeStr,
}

impl Item {
    /// The values of a row whose size is known, with names such as `0`, `price` or `place.2`,
    /// unless there are more than `most`.
    pub(super) fn all(row: &DType, most: usize) -> Option<(Headings, Vec<Item>)> {
        let mut headings =
            Headings { has_header: matches!(row, DType::Record(_)), ..Headings::default() };
        let mut items = Vec::new();
        collect(row, String::new(), &mut 0, most, &mut headings, &mut items)?;
        Some((headings, items))
    }

    /// Whether it is a string of 32-bit characters, which needs [`Item::decode_text`].
    pub(super) fn is_wide_text(&self) -> bool {
        self.ty.type_char() == TypeChar::UnicodeStr
    }

    /// Its type, if it is a little-endian number or time of a common kind.
    pub(super) fn primitive(&self) -> Option<Primitive> {
        let bits = 8 * self.size as u32;
        let time = |unit| Primitive::Integer(Type::signed(64), unit);
        Some(match (self.ty.type_char(), self.size) {
            _ if self.ty.endianness() == Endianness::Big => return None,
            (TypeChar::Uint, 1 | 2 | 4 | 8) => Primitive::whole(Type::unsigned(bits)),
            (TypeChar::Int, 1 | 2 | 4 | 8) => Primitive::whole(Type::signed(bits)),
            (TypeChar::Float, 4) => Primitive::Single,
            (TypeChar::Float, 8) => Primitive::Double,
            (TypeChar::DateTime, 8) => match self.ty.time_units()? {
                TimeUnits::Day => time(Unit::Days),
                unit => time(Unit::Ticks(ticks_per_second(unit)?)),
            },
            _ => return None,
        })
    }

    pub(super) fn decode_text(&self, bytes: &[u8], text: &mut String) -> Result<(), String> {
        let codes = bytes.chunks(4).map(|code| self.bits(code) as u32);
        text.clear();
        for code in codes {
            text.push(
                char::from_u32(code).ok_or_else(|| format!("U+{code:X} is not a character"))?,
            );
        }
        Ok(())
    }

    /// The cell of a value with these bytes. A wide text has been `decoded` already.
    #[inline]
    pub(super) fn cell<'a>(&self, bytes: &'a [u8], decoded: &'a str) -> Cell<'a> {
        let unpadded = |text: &'a [u8]| {
            &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
        };
        match (self.ty.type_char(), self.size) {
            (TypeChar::Bool, 1) => Cell::Bool(bytes[0] != 0),
            (TypeChar::Uint, 1..=8) => Cell::Scaled(self.bits(bytes).into(), 0),
            (TypeChar::Int, size @ 1..=8) => {
                let spare = 64 - 8 * size;
                Cell::Scaled(((self.bits(bytes) << spare) as i64 >> spare).into(), 0)
            }
            (TypeChar::Float, 2) => Cell::Half(f16::from_bits(self.bits(bytes) as u16)),
            (TypeChar::Float, 4) => Cell::Single(f32::from_bits(self.bits(bytes) as u32)),
            (TypeChar::Float, 8) => Cell::Double(f64::from_bits(self.bits(bytes))),
            (TypeChar::DateTime, 8) => match (self.bits(bytes) as i64, self.ty.time_units()) {
                (i64::MIN, _) | (_, None) => Cell::Null,
                (count, Some(unit)) => time(count, unit),
            },
            (TypeChar::ByteStr, _) => Cell::String(unpadded(bytes)),
            (TypeChar::UnicodeStr, _) => Cell::String(unpadded(decoded.as_bytes())),
            (TypeChar::Float, _) => Cell::Other("a long double"),
            (TypeChar::Complex, _) => Cell::Other("a complex number"),
            (TypeChar::TimeDelta, _) => Cell::Other("a duration"),
            _ => Cell::Other("raw bytes"),
        }
    }

    #[inline]
    fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |high: u64, &byte: &u8| high << 8 | u64::from(byte);
        match self.ty.endianness() {
            Endianness::Big => bytes.iter().fold(0, append),
            _ => bytes.iter().rfold(0, append),
        }
    }
}

fn collect(
    dtype: &DType,
    name: String,
    offset: &mut usize,
    most: usize,
    headings: &mut Headings,
    items: &mut Vec<Item>,
) -> Option<()> {
    let inner =
        |part: &str| if name.is_empty() { part.to_owned() } else { format!("{name}.{part}") };
    match dtype {
        DType::Plain(ty) => {
            let size = ty.num_bytes()?;
            // The padding of an aligned record has no name.
            let names_fit = items.len() * name.len() <= MAX_ROW_BYTES;
            if !name.is_empty() {
                headings.names.push(name);
                items.push(Item { offset: *offset, size, ty: ty.clone() });
            }
            *offset += size;
            (names_fit && items.len() <= most).then_some(())
        }
        DType::Array(_, part) if part.num_bytes()? == 0 => Some(()),
        DType::Array(count, part) => {
            let (start, outer_lists) = (items.len(), headings.lists.len());
            for at in 0..*count {
                collect(part, inner(&at.to_string()), offset, most, headings, items)?;
            }
            // An array of arrays is one list.
            headings.lists.truncate(outer_lists);
            if !name.is_empty() {
                headings.lists.push(List { name, items: start..items.len() });
            }
            Some(())
        }
        DType::Record(fields) => fields.iter().try_for_each(|field| {
            collect(&field.dtype, inner(&field.name), offset, most, headings, items)
        }),
    }
}

/// A `datetime64`. One that cannot be counted in seconds becomes one far beyond any `Timestamp`.
fn time(count: i64, unit: TimeUnits) -> Cell<'static> {
    let months = |months: i64| {
        let days = days_since_1970(1970 + months.div_euclid(12), 1 + months.rem_euclid(12), 1);
        Cell::Date(days.map_or(i64::MAX, |days| DAY * days))
    };
    match unit {
        TimeUnits::Year => months(count.saturating_mul(12)),
        TimeUnits::Month => months(count),
        TimeUnits::Week => Cell::Date(count.saturating_mul(7 * DAY)),
        TimeUnits::Day => Cell::Date(count.saturating_mul(DAY)),
        TimeUnits::Hour => Cell::Time(count.saturating_mul(3600), 0),
        TimeUnits::Minute => Cell::Time(count.saturating_mul(60), 0),
        _ if let Some(per_second) = ticks_per_second(unit) => Cell::of_ticks(count, per_second),
        _ => Cell::Other("a time in an unknown unit"),
    }
}

/// How many of a unit make a second, unless it is longer than one.
fn ticks_per_second(unit: TimeUnits) -> Option<i64> {
    Some(match unit {
        TimeUnits::Second => 1,
        TimeUnits::Millisecond => 10i64.pow(3),
        TimeUnits::Microsecond => 10i64.pow(6),
        TimeUnits::Nanosecond => 10i64.pow(9),
        TimeUnits::Picosecond => 10i64.pow(12),
        TimeUnits::Femtosecond => 10i64.pow(15),
        TimeUnits::Attosecond => 10i64.pow(18),
        _ => return None,
    })
}
