//! Reads a column of a text's fields, many at a time.
//!
//! The first bytes of each field are gathered into words, and a loop without branches, which the
//! compiler vectorises, turns those into values. Any field that it cannot read is left to its cell.

use gatefold_ir::{Column, ColumnKind, Type};

use super::primitives::range_of;
use crate::table::array::WrittenColumn;
use crate::table::cell::{Spelling, lanes};
use gatefold_tools::vectors::with_byte_vectors;

/// How many fields are gathered at a time.
const TILE: usize = 64;

/// Stands for a field that could not be read. No lane gives this value.
const UNREAD: i64 = i64::MIN;

/// Sets the value of each row, and returns the rows that it left as zeros; or returns none if the field
/// is of a kind that it does not read.
#[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined into the loop")]
pub(super) fn read(
    column: WrittenColumn,
    (field, leaf): (&Column, Type),
    spelling: &Spelling,
    values: &mut [i64],
) -> Option<Vec<usize>> {
    Some(match field.kind {
        ColumnKind::Int(_) | ColumnKind::Decimal(_) => {
            let places = if let ColumnKind::Decimal(places) = field.kind { places } else { 0 };
            let (range, mark) = (range_of(leaf), spelling.mark);
            let (lowest, highest) = (*range.start(), *range.end());
            read_with(
                column,
                values,
                #[inline(always)]
                move |[word], length| {
                    let (units, is_read) = lanes::units(word, length, mark, places);
                    (units, is_read & (lowest <= units) & (units <= highest))
                },
            )
        }
        // A column's first field most likely shows whether any has a time of day.
        ColumnKind::Timestamp
            if column.written(0).is_some_and(|first| first.length == lanes::DATE_BYTES) =>
        {
            read_with(
                column,
                values,
                #[inline(always)]
                |words, length| lanes::date(words, length),
            )
        }
        ColumnKind::Timestamp => read_with(
            column,
            values,
            #[inline(always)]
            |words, length| lanes::time(words, length),
        ),
        // An `Option` must also tell the words for a missing value.
        ColumnKind::Text(most @ ..=8) if field.present.is_none() => read_with(
            column,
            values,
            #[inline(always)]
            move |[word], length| lanes::text(word, length, most),
        ),
        _ => return None,
    })
}

/// `lane` takes a field's first words and its length, and gives a value and whether that is right.
fn read_with<const WORDS: usize>(
    column: WrittenColumn,
    values: &mut [i64],
    lane: impl Fn([u64; WORDS], u64) -> (i64, bool) + Copy,
) -> Vec<usize> {
    let mut unread = Vec::new();
    with_byte_vectors(
        #[inline(always)]
        |_| {
            // The loop over the lanes is vectorised only if it has a fixed length, and if the compiler
            // sees that its stores cannot change what it reads.
            let (lane, mut found) = (lane, [0; TILE]);
            let (mut words, mut lengths) = ([[0; TILE]; WORDS], [0; TILE]);
            for (number, (rows, values)) in
                column.rows.chunks(TILE).zip(values.chunks_mut(TILE)).enumerate()
            {
                let column = WrittenColumn { rows, ..column };
                // Most writers quote all of a column's fields or few of them.
                match column.starts_with_quote() {
                    true => gather(column, true, &mut words, &mut lengths),
                    false => gather(column, false, &mut words, &mut lengths),
                }
                for row in 0..TILE {
                    let (own, is_read) =
                        lane(std::array::from_fn(|at| words[at][row]), lengths[row]);
                    found[row] = if is_read { own } else { UNREAD };
                }
                values.copy_from_slice(&found[..values.len()]);
                let are_all_read = found.iter().fold(true, |all, &value| all & (value != UNREAD));
                if !are_all_read {
                    for (row, value) in values.iter_mut().enumerate().filter(|it| *it.1 == UNREAD) {
                        *value = 0;
                        unread.push(number * TILE + row);
                    }
                }
            }
        },
    );
    unread
}

/// Takes each field's first words and its length. No lane reads a field whose quotes are left on, nor
/// one that is too near the text's end, which gets a length of zero.
#[inline(always)]
fn gather<const WORDS: usize>(
    column: WrittenColumn,
    strips_quotes: bool,
    words: &mut [[u64; TILE]; WORDS],
    lengths: &mut [u64; TILE],
) {
    for (row, &[first, _]) in column.rows.iter().take(TILE).enumerate() {
        let (mut start, mut length) = column.span(first);
        if strips_quotes && column.text.get(start) == Some(&b'"') {
            (start, length) = (start + 1, length - 2);
        }
        let Some(bytes) = column.text.get(start..start + 8 * WORDS) else {
            lengths[row] = 0;
            continue;
        };
        for (words, &word) in words.iter_mut().zip(bytes.as_chunks().0) {
            words[row] = u64::from_le_bytes(word);
        }
        lengths[row] = length as u64;
    }
}
