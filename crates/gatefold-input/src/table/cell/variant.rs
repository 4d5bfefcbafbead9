//! Reads a cell as a variant of an enum.

use gatefold_ir::{EnumType, Type, Variant};

use super::{Cell, Spelling};

/// How many variants a message lists.
const LISTED: usize = 12;

/// The pattern of the variant that a cell stands for, unless it is missing. A variant that is called
/// `None` or `Na` comes before the missing value of that spelling.
pub(in crate::table) fn variant(
    cell: Cell,
    (enum_type, leaf): (&EnumType, Type),
    spelling: &Spelling,
) -> Result<Option<u128>, String> {
    let named = match cell {
        Cell::Written(text) | Cell::String(text) => by_name(text.trim_ascii(), enum_type),
        Cell::Bool(_) => by_name(&cell.spelled(), enum_type),
        _ => None,
    };
    let by_number = || {
        let number = cell.number(spelling).ok().flatten().filter(|_| enum_type.is_numbered)?;
        enum_type.with_pattern(super::field::fit(number, 0, leaf)?)
    };
    match named.or_else(by_number) {
        Some(variant) => Ok(Some(variant.pattern)),
        None if cell.is_missing() => Ok(None),
        None => Err(advice(cell, enum_type, spelling)),
    }
}

/// The variant with just this name, or else the only one whose name differs from it by case and by
/// what separates its words, as `InProgress` does from `in_progress`.
fn by_name<'a>(text: &[u8], enum_type: &'a EnumType) -> Option<&'a Variant> {
    fn letters(text: &[u8]) -> impl Iterator<Item = u8> {
        text.iter().filter(|byte| !b"_- ".contains(byte)).map(u8::to_ascii_lowercase)
    }
    enum_type.named(text).or_else(|| {
        // `A-` and `-1` are not `A` and `_1`.
        let variants = enum_type
            .variants
            .iter()
            .filter(|_| !text.is_empty() && !text.starts_with(b"-") && !text.ends_with(b"-"));
        let mut alike = variants.filter(|it| letters(it.name.as_bytes()).eq(letters(text)));
        alike.next().filter(|_| alike.next().is_none())
    })
}

#[cold]
fn advice(cell: Cell, enum_type: &EnumType, spelling: &Spelling) -> String {
    let EnumType { name, variants, is_numbered } = enum_type;
    let mut listed = Vec::from_iter(variants.iter().take(LISTED).map(|it| it.name.as_str()));
    listed.extend((variants.len() > LISTED).then_some("and others"));
    let remedy = match cell.number(spelling) {
        Ok(Some(_)) if !is_numbered => "to read numbers, give each variant its own, as in `A = 1`",
        _ => "add it, or make the field a `Text`",
    };
    format!("{} is no variant of `{name}`, which has {}; {remedy}", cell.shown(), listed.join(", "))
}
