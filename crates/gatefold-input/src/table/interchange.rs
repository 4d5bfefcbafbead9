//! Checks that the order of a lookup table's columns cannot be mistaken, where their headings are
//! not its fields' names.

use gatefold_ir::{Column, ColumnKind};

use super::block::{Block, Fault};
use super::cell::{Cell, Spelling, WrittenNumber, WrittenTime, kmer, truth, variant};
use super::headings::{Headings, are_alike};
use super::wanted::Wanted;
use crate::error::quoted;

/// How many rows must suit two fields either way round.
const INSPECTED_ROWS: usize = 1000;

/// Refuses two columns that are taken by position and would suit each other's fields as well.
pub(super) fn check(
    head: Option<&dyn Block>,
    headings: &Headings,
    wanted: &Wanted,
) -> Result<(), String> {
    let fields = wanted.fields();
    let mut unnamed: Vec<usize> =
        (0..fields.len()).filter(|&at| headings.find(&wanted.names[at]) == Ok(None)).collect();
    // The parts of an array or of a tuple have no names of their own, only an order.
    unnamed.dedup_by_key(|at| stem(&fields[*at]));
    let is_record_field =
        |at: usize| wanted.record_names.iter().any(|name| are_alike(name, &headings.names[at]));
    // A first column that is named as one of a record's fields is what the job looks that up by.
    let is_settled = |first, second| first == 0 && is_record_field(0) && !is_record_field(second);
    let pairs = unnamed
        .iter()
        .enumerate()
        .flat_map(|(at, &first)| unnamed[at + 1..].iter().map(move |&second| (first, second)));
    let mut pairs: Vec<(usize, usize)> = pairs.filter(|&(a, b)| !is_settled(a, b)).collect();
    let mut rows = 0;
    if let Some(head) = head {
        // A fault only ends the inspection. Reading meets it again.
        _ = head.rows(&mut |row| {
            pairs.retain(|&(a, b)| {
                suits((row.cell)(a), &fields[b]) && suits((row.cell)(b), &fields[a])
            });
            rows += 1;
            (rows < INSPECTED_ROWS && !pairs.is_empty()).then_some(()).ok_or_else(Fault::default)
        });
    }
    let Some(&(first, second)) = pairs.first().filter(|_| rows > 0) else { return Ok(()) };
    let [one, other] = [first, second].map(|at| quoted(headings.names[at].as_bytes()));
    Err(format!(
        "either of the columns {one} and {other} could be the table's `{}`; choose with {} and {}",
        fields[first].name,
        wanted.flag(first, "NAME"),
        wanted.flag(second, "NAME"),
    ))
}

/// A field's name without the number of its place in an array.
fn stem(field: &Column) -> &str {
    let is_place = |letter: char| letter.is_ascii_digit() || letter == '_';
    let stem = field.name.trim_end_matches(is_place);
    if field.name[stem.len()..].starts_with('_') { stem } else { &field.name }
}

/// Whether a cell is of the kind that a field takes, whatever its size.
fn suits(cell: Cell, field: &Column) -> bool {
    let text = cell.spelled();
    let number = WrittenNumber::parse(&text).and_then(|number| number.either());
    let is_time = || WrittenTime::parse(&text).is_some();
    cell.is_missing()
        || match field.kind {
            ColumnKind::Int(_) | ColumnKind::Position(_) => {
                number.is_some_and(|number| number.places() == 0)
            }
            ColumnKind::Decimal(_) | ColumnKind::Float(_) => number.is_some(),
            ColumnKind::Timestamp | ColumnKind::TimestampMicros => {
                is_time() || number.is_some_and(|own| own.floor() > 10_000_000)
            }
            ColumnKind::Bool => truth(cell, &Spelling::default()).is_ok(),
            ColumnKind::Enum(leaf) => (field.enum_type.iter())
                .any(|names| variant(cell, (names, leaf), &Spelling::default()).is_ok()),
            ColumnKind::Kmer(bases) => kmer(cell, bases).is_ok(),
            ColumnKind::Text(_) | ColumnKind::Str | ColumnKind::Word => true,
        }
}
