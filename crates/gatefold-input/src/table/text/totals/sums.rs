//! Watches a long file for totals. Each block sums its own rows, and the last to finish judges.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::amounts::{Amounts, Scale, is_near, significant};
use super::labels::{Called, called};
use super::{Finding, Relation, Table};
use crate::Error;
use crate::table::block::{Fault, Place};
use crate::table::lines::Passage;
use crate::table::text::fields::Fields;
use crate::table::text::split::Separator;

/// The first rows would have shown subtotals of smaller groups.
const LEAST_GROUP: u64 = 100;

/// A total without a label has at least this many units, and at least this many significant ones if
/// its terms cancel, so that it is no sum by chance.
const LEAST_TOTAL: u64 = 50;
const LEAST_BALANCE: u64 = 100_000;

/// How many numbers there are of each length in bits, and their sum.
#[derive(Clone)]
struct Bins([(u64, i128); 65]);

impl Default for Bins {
    fn default() -> Bins {
        Bins([(0, 0); 65])
    }
}

/// What one block adds.
#[derive(Default)]
pub(in crate::table::text) struct BlockSums {
    /// None if nothing is watched.
    scale: Option<Scale>,
    bins: Bins,
    /// The numbers and the spans of the first row, the last, and the first of the largest.
    first: Option<(i64, Range<usize>)>,
    last: (i64, Range<usize>),
    largest: (i64, Range<usize>),
}

impl BlockSums {
    #[inline(always)]
    pub(in crate::table::text) fn add(&mut self, fields: Fields, span: &Range<usize>) {
        let Some(scale) = self.scale else { return };
        let Some(units) = fields.written(scale.position).and_then(|own| scale.units(own)) else {
            return;
        };
        let (count, sum) = &mut self.bins.0[64 - units.unsigned_abs().leading_zeros() as usize];
        (*count, *sum) = (*count + 1, *sum + i128::from(units));
        self.last = (units, span.clone());
        if units.unsigned_abs() > self.largest.0.unsigned_abs() || self.first.is_none() {
            self.first.get_or_insert((units, span.clone()));
            self.largest = (units, span.clone());
        }
    }
}

/// A row that may hold the total.
#[derive(Clone)]
struct Candidate {
    units: i64,
    line: u64,
    text: Vec<u8>,
}

#[derive(Default)]
struct State {
    bins: Bins,
    /// The first row, the last and the largest.
    candidates: Option<[Candidate; 3]>,
    /// How many blocks have been cut and not yet added.
    awaited: usize,
    has_ended: bool,
}

pub(in crate::table::text) struct FileSums {
    file: String,
    separator: Separator,
    heading: String,
    scale: Scale,
    state: Mutex<State>,
}

impl FileSums {
    /// Watches the column that is most likely to be added up: one that the job reads, whose numbers
    /// vary, and do not rise as numbers of rows do. One column costs little enough for every row.
    pub(super) fn new(file: &str, table: &Table, columns: &[Amounts]) -> Option<FileSums> {
        let rank = |column: &&Amounts| {
            let units = column.units.iter().flatten();
            let distinct = units.clone().collect::<HashSet<_>>().len();
            (column.is_used && !units.is_sorted(), !column.units.is_sorted(), distinct)
        };
        let scale = columns.iter().filter(|own| !own.are_rounded).max_by_key(rank)?.scale;
        let (file, heading) = (file.to_owned(), table.headings.names[scale.position].clone());
        let separator = table.screen.separator;
        Some(FileSums { file, separator, heading, scale, state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::table::text) fn expect_block(&self) {
        self.state().awaited += 1;
    }

    pub(in crate::table::text) fn for_block(&self) -> BlockSums {
        BlockSums { scale: Some(self.scale), ..BlockSums::default() }
    }

    /// Adds a block that was expected.
    pub(in crate::table::text) fn add(
        &self,
        block: BlockSums,
        passage: &Passage,
    ) -> Result<(), (Place, Fault)> {
        let candidate = |(units, span): (i64, Range<usize>)| Candidate {
            units,
            line: passage.line(span.start),
            text: passage.text[span].to_vec(),
        };
        let own = block.first.map(|first| [first, block.last, block.largest].map(candidate));
        let mut state = self.state();
        for ((count, sum), (own_count, own_sum)) in state.bins.0.iter_mut().zip(block.bins.0) {
            (*count, *sum) = (*count + own_count, *sum + own_sum);
        }
        state.candidates = match (state.candidates.take(), own) {
            (Some([first, last, largest]), Some([own_first, own_last, own_largest])) => {
                let size = |own: &Candidate| (own.units.unsigned_abs(), u64::MAX - own.line);
                Some([
                    std::cmp::min_by_key(first, own_first, |own| own.line),
                    std::cmp::max_by_key(last, own_last, |own| own.line),
                    std::cmp::max_by_key(largest, own_largest, size),
                ])
            }
            (known, own) => known.or(own),
        };
        state.awaited -= 1;
        self.judge(&state).map_err(|(line, cause)| (Place::Line(line), Fault::of_row(cause)))
    }

    /// Says that every block has been cut.
    pub(in crate::table::text) fn end(&self) -> Result<(), Error> {
        let mut state = self.state();
        state.has_ended = true;
        let file = self.file.clone();
        self.judge(&state).map_err(|(line, cause)| Error::Row { file, line, cause })
    }

    fn judge(&self, state: &State) -> Result<(), (u64, String)> {
        let is_complete = state.has_ended && state.awaited == 0;
        let Some(candidates) = state.candidates.as_ref().filter(|_| is_complete) else {
            return Ok(());
        };
        let [first, last, largest] = candidates;
        let (count, sum) = totals(&state.bins.0[1..]);
        for row in candidates {
            let cells = self.cells(row);
            let others = sum - i128::from(row.units);
            let is_largest = row.line == largest.line;
            let labels = cells.iter().map(String::as_str);
            let is_unlikely = count > 3
                && match is_largest {
                    true => row.units.unsigned_abs() >= LEAST_TOTAL,
                    false => significant(row.units) >= LEAST_BALANCE,
                };
            let is_capitalised = |cell: &&str| !cell.starts_with(char::is_lowercase);
            let relation = if (is_unlikely && i128::from(row.units) == others)
                || (called(labels.clone()) == Called::Total && is_near(row.units, others))
            {
                Relation::Sum
            } else if is_largest && has_subtotals(&state.bins, count, sum) {
                Relation::Subtotal
            } else if is_largest
                && [first.line, last.line].contains(&row.line)
                && called(labels.filter(is_capitalised)) == Called::Total
            {
                Relation::Largest
            } else {
                continue;
            };
            let finding = Finding::new(&cells[self.scale.position], &self.heading, relation);
            return Err((row.line, finding.explain(row.line)));
        }
        Ok(())
    }

    fn cells(&self, row: &Candidate) -> Vec<String> {
        let mut cells = Vec::new();
        let Ok(()) = self.separator.split(&row.text, |_, fields, _| {
            cells.extend(fields.iter().map(|own| String::from_utf8_lossy(own).trim().to_owned()));
            Ok::<(), Infallible>(())
        });
        cells
    }
}

fn totals(bins: &[(u64, i128)]) -> (u64, i128) {
    bins.iter().fold((0, 0), |(count, sum), own| (count + own.0, sum + own.1))
}

/// Whether a few large numbers add up to the sum of all the rest, or with a grand total to twice that.
fn has_subtotals(bins: &Bins, count: u64, sum: i128) -> bool {
    (1..bins.0.len()).any(|least| {
        let (large_count, large_sum) = totals(&bins.0[least..]);
        let rest = sum - large_sum;
        large_count > 1
            && large_count * LEAST_GROUP <= count
            && rest != 0
            && (large_sum == rest || large_sum == 2 * rest)
    })
}
