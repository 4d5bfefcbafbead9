//! Watches a long file for totals. Each block adds its own rows, and the last to finish judges.
//!
//! The sums come from numbers that the job has parsed anyway, so ordinary rows cost next to nothing.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::amounts::{Amounts, Scale, is_near, rounding, significant};
use super::labels::{Called, called};
use super::{Finding, Relation, Table};
use crate::Error;
use crate::table::block::{ColumnSum, Fault, Place};
use crate::table::lines::Passage;
use crate::table::scan::is_line_end;
use crate::table::text::fields::Fields;
use crate::table::text::screen::Screen;
use crate::table::text::split::Syntax;

/// More outliers than this are no subtotals, but the way that the data is.
const MAX_OUTLIERS: u64 = 100_000;

/// How many lines at each end of a block are tried, so that an empty column is not searched whole.
const END_LINES: usize = 8;

/// The first rows would have shown subtotals of smaller groups.
const MIN_GROUP: u64 = 25;

/// A total without a label has at least this many units, and at least this many significant ones if
/// its terms cancel, so that it is no sum by chance.
const MIN_TOTAL: u64 = 50;
const MIN_BALANCE: u64 = 100_000;

/// A row that may hold a total.
#[derive(Clone)]
struct Candidate {
    line: u64,
    /// Its number in the watched column, as it is written.
    cell: String,
    size: f64,
    /// All its cells. Their words are read only in the few rows that are judged.
    cells: Vec<String>,
}

impl Candidate {
    fn called(&self) -> Called {
        called(self.cells.iter().map(String::as_str))
    }

    /// Whether it is called a total in capitalised words, as a heading is and a word that was counted is not.
    fn is_titled_total(&self) -> bool {
        let titles = self.cells.iter().filter(|cell| !cell.starts_with(char::is_lowercase));
        called(titles.map(String::as_str)) == Called::Total
    }
}

#[derive(Default)]
struct State {
    /// None if the job does not read the column as numbers.
    sum: Option<ColumnSum>,
    first: Option<Candidate>,
    last: Option<Candidate>,
    /// The first of the largest, if that is an outlier.
    largest: Option<Candidate>,
    /// How many blocks have been cut and not yet added.
    awaited: usize,
    has_ended: bool,
}

pub(in crate::table::text) struct FileSums {
    file: String,
    heading: String,
    scale: Scale,
    /// The size of the second largest number in the first rows, as the largest may be their total.
    usual: f64,
    /// The size from which a number could be the subtotal of a group of rows like those.
    outlier: f64,
    state: Mutex<State>,
}

impl FileSums {
    /// Watches the column that is most likely to be added up: one that the job reads, whose numbers
    /// vary, and do not rise as numbers of rows do.
    pub(super) fn new(file: &str, table: &Table, columns: &[Amounts]) -> Option<FileSums> {
        let rank = |column: &&Amounts| {
            let units = column.units.iter().flatten();
            let distinct = units.clone().collect::<HashSet<_>>().len();
            (column.is_used, !units.is_sorted() || distinct == 1, distinct)
        };
        let column = columns.iter().filter(|own| !own.are_rounded).max_by_key(rank)?;
        let scale = column.scale;
        let mut sizes: Vec<u64> =
            column.units.iter().flatten().map(|it| it.unsigned_abs()).collect();
        sizes.sort_unstable();
        sizes.pop();
        let usual = scale.value(*sizes.last()?);
        // The largest tenth is left out, as subtotals may be among the first rows too.
        let ordinary = &sizes[..sizes.len() - sizes.len() / 10];
        let mean =
            ordinary.iter().map(|&size| scale.value(size)).sum::<f64>() / ordinary.len() as f64;
        let (file, heading) = (file.to_owned(), table.headings.names[scale.position].clone());
        let (outlier, state) = (mean * MIN_GROUP as f64, Mutex::default());
        Some(FileSums { file, heading, scale, usual, outlier, state })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::table::text) fn expect_block(&self) {
        self.state().awaited += 1;
    }

    /// Adds a block that was expected, once its rows have been read. `sum` works like
    /// [`TakeRows::sum`](crate::table::block::TakeRows::sum).
    pub(in crate::table::text) fn add(
        &self,
        passage: &Passage,
        screen: &Screen,
        sum: impl FnOnce(usize, f64) -> Option<ColumnSum>,
    ) -> Result<(), (Place, Fault)> {
        let sum = sum(self.scale.position, self.outlier);
        // Few blocks have a new largest number, and only those are split again to find its row.
        let is_record = |own: ColumnSum| {
            let known = self.state().sum.unwrap_or_default();
            own.large_terms > 0 && own.largest >= known.largest && known.large_terms <= MAX_OUTLIERS
        };
        let largest = sum.is_some_and(is_record).then(|| self.largest(passage, screen)).flatten();
        let [first, last] = self.ends(passage, screen);

        let mut state = self.state();
        state.sum = state.sum.into_iter().chain(sum).reduce(ColumnSum::plus);
        state.first = state.first.take().into_iter().chain(first).min_by_key(|row| row.line);
        state.last = state.last.take().into_iter().chain(last).max_by_key(|row| row.line);
        let rank =
            |a: &Candidate, b: &Candidate| a.size.total_cmp(&b.size).then(b.line.cmp(&a.line));
        state.largest = state.largest.take().into_iter().chain(largest).max_by(rank);
        state.awaited -= 1;
        self.judge(&mut state).map_err(|(line, cause)| (Place::Line(line), Fault::of_row(cause)))
    }

    /// Says that every block has been cut.
    pub(in crate::table::text) fn end(&self) -> Result<(), Error> {
        let mut state = self.state();
        state.has_ended = true;
        let file = self.file.clone();
        self.judge(&mut state).map_err(|(line, cause)| Error::Row { file, line, cause })
    }

    /// The size of a row's number in the watched column.
    fn size(&self, fields: Fields) -> Option<f64> {
        let units = self.scale.units(fields.written(self.scale.position)?.text())?;
        Some(self.scale.value(units.unsigned_abs()))
    }

    fn candidate(&self, fields: Fields, line: u64) -> Candidate {
        let cell = |field| String::from_utf8_lossy(field).trim().to_owned();
        let cells: Vec<String> = fields.iter().map(cell).collect();
        let size = self.size(fields).unwrap_or_default();
        Candidate { line, cell: cells[self.scale.position].clone(), size, cells }
    }

    fn largest(&self, passage: &Passage, screen: &Screen) -> Option<Candidate> {
        let (text, mut found) = (&passage.text, None);
        let Ok(()) = screen.separator.split(text, |span, fields, syntax| {
            let most = found.as_ref().map_or(self.outlier, |(_, row): &(_, Candidate)| row.size);
            if self.size(fields).is_some_and(|size| size > most)
                && screen.is_data(&text[span.clone()], fields, syntax) == Ok(true)
            {
                // Only the last of these has its line counted.
                found = Some((span.start, self.candidate(fields, 0)));
            }
            Ok::<(), Infallible>(())
        });
        found.map(|(start, row)| Candidate { line: passage.line_at(start), ..row })
    }

    /// The first and the last line that are rows with a number.
    fn ends(&self, passage: &Passage, screen: &Screen) -> [Option<Candidate>; 2] {
        let row = |line: &[u8]| {
            let start = line.as_ptr().addr() - passage.text.as_ptr().addr();
            let found = screen.separator.split(line, |_, fields, syntax| {
                let is_row = syntax == Syntax::OneLine
                    && self.size(fields).is_some()
                    && screen.is_data(line, fields, syntax) == Ok(true);
                if is_row { Err(self.candidate(fields, passage.line_at(start))) } else { Ok(()) }
            });
            found.err()
        };
        let lines = passage.text.split(|&byte| is_line_end(byte)).filter(|line| !line.is_empty());
        [lines.clone().take(END_LINES).find_map(row), lines.rev().take(END_LINES).find_map(row)]
    }

    fn judge(&self, state: &mut State) -> Result<(), (u64, String)> {
        if !state.has_ended || state.awaited > 0 {
            return Ok(());
        }
        state.largest.take_if(|_| state.sum.is_some_and(|all| all.large_terms > MAX_OUTLIERS));
        let found = self.total(state).or_else(|| self.subtotal(state));
        let Some((row, relation)) = found else { return Ok(()) };
        Err((row.line, Finding::new(&row.cell, &self.heading, relation).explain(row.line)))
    }

    /// A row that is the total of all others, or is called so and stands out at one end.
    fn total<'a>(&self, state: &'a State) -> Option<(&'a Candidate, Relation)> {
        let scale = state.sum.map_or(self.scale, |sum| self.scale.with(sum.places));
        let units = |row: &Candidate| scale.units(row.cell.as_bytes());
        let is_sum = |row: &&Candidate| {
            let Some((units, all)) = units(row).zip(state.sum) else { return false };
            let (size, others) = (units.unsigned_abs(), all.sum - i128::from(units));
            let least = if others == i128::from(units) { MIN_TOTAL } else { MIN_BALANCE };
            let is_unlikely = match size == all.largest {
                true => scale.value(size) >= self.scale.value(least),
                false => others == i128::from(units) && significant(units) >= MIN_BALANCE,
            };
            // The job may read more places than the file has.
            let miss = scale.value(others.abs_diff(units.into()).try_into().unwrap_or(u64::MAX));
            (all.terms > 3 && is_unlikely && miss <= self.scale.value(rounding(all.terms)))
                || (row.called() == Called::Total && is_near(units, others))
        };
        let is_mean = |row: &&Candidate| {
            let mean = |all: ColumnSum| all.sum / i128::from(all.terms.max(1));
            let both = units(row).zip(state.sum.map(mean));
            row.called() == Called::Mean && both.is_some_and(|(units, mean)| is_near(units, mean))
        };
        let is_largest = |row: &&Candidate| {
            let size = units(row).map_or(0, i64::unsigned_abs);
            row.is_titled_total()
                && scale.value(size) > self.usual
                && state.sum.is_none_or(|all| size == all.largest)
        };
        let mut ends = state.first.iter().chain(&state.last);
        let sum = ends.clone().chain(&state.largest).find(is_sum).map(|row| (row, Relation::Sum));
        sum.or_else(|| Some((state.last.as_ref().filter(is_mean)?, Relation::Mean)))
            .or_else(|| Some((ends.find(is_largest)?, Relation::Largest)))
    }

    /// The largest outlier, if all add up to the sum of the rest; or to a few times that, with a grand
    /// total or with groups of groups.
    fn subtotal<'a>(&self, state: &'a State) -> Option<(&'a Candidate, Relation)> {
        let (all, largest) = (state.sum?, state.largest.as_ref()?);
        let is_share = |large: i128| (1..=4).any(|times| large == times * (all.sum - large));
        // The last group may be too small for its subtotal to stand out.
        let last = state.last.as_ref().filter(|row| row.size <= self.outlier);
        let last = last.and_then(|row| self.scale.with(all.places).units(row.cell.as_bytes()));
        let with_last = all.large_sum + i128::from(last.unwrap_or(0));
        let are_few = all.large_terms > 1 && all.large_terms * MIN_GROUP <= all.terms;
        (are_few && (is_share(all.large_sum) || is_share(with_last)))
            .then_some((largest, Relation::Subtotal))
    }
}
