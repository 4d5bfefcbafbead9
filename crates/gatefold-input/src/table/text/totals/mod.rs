//! Finds rows that hold the totals of others, which would count those twice.
//!
//! A row is refused if one of its numbers is the sum of other rows', and its label or the size of
//! that number makes chance unlikely. The [`first_rows`] are searched closely. Of a longer file,
//! only [`sums`] are kept, which do not depend on where it is cut or in what order it is read.

mod amounts;
mod first_rows;
mod labels;
mod sums;

use self::amounts::Amounts;
pub(super) use self::sums::FileSums;
use super::column_types::{ColumnTypes, regular};
use super::sample::SampleRow;
use super::screen::Screen;
use crate::TableOptions;
use crate::error::quoted;
use crate::table::headings::Headings;
use crate::table::wanted::Wanted;

/// How many columns are searched in the first rows.
const MAX_COLUMNS: usize = 16;

/// What is known of a table once its first rows have been split.
pub(super) struct Table<'a> {
    /// The first rows of data.
    rows: Vec<&'a SampleRow>,
    /// Whether there are no others.
    is_whole: bool,
    headings: &'a Headings,
    screen: &'a Screen,
}

impl<'a> Table<'a> {
    pub(super) fn new(
        rows: &'a [SampleRow],
        is_whole: bool,
        headings: &'a Headings,
        screen: &'a Screen,
    ) -> Table<'a> {
        let is_kept = |row: &&SampleRow| !screen.drops(row.cells.iter().map(String::as_bytes));
        Table {
            rows: regular(rows, screen.most).filter(is_kept).collect(),
            is_whole,
            headings,
            screen,
        }
    }

    fn types(&self) -> &ColumnTypes {
        &self.screen.types
    }

    /// Gives what watches the rows after the first, if there are any; or else a row of totals among
    /// the first, with what to say about it.
    pub(super) fn watch(
        &self,
        file: &str,
        wanted: &Wanted,
        options: &TableOptions,
    ) -> Result<Option<FileSums>, (&'a SampleRow, Finding)> {
        // Nobody adds totals to a log, a matrix or a bare array.
        let types = self.types();
        let is_bare = !self.headings.has_header && types.typed().count() >= types.extent;
        if options.no_totals || is_bare || wanted.is_matrix() || self.screen.most == usize::MAX {
            return Ok(None);
        }
        let mut is_used = vec![false; types.width()];
        wanted.positions(self.headings).into_iter().flatten().for_each(|at| is_used[at] = true);
        let mut positions: Vec<usize> = types.numeric().collect();
        positions.sort_by_key(|&at| !is_used[at]);
        let amounts = |&at: &usize| Amounts::of(&self.rows, at, is_used[at], options.decimal_mark);
        let columns: Vec<Amounts> = positions.iter().take(MAX_COLUMNS).map(amounts).collect();
        match first_rows::find(self, &columns) {
            Some((row, position, relation)) => {
                let (row, heading) = (self.rows[row], &self.headings.names[position]);
                Err((row, Finding::new(row.cell(position), heading, relation)))
            }
            None if self.is_whole => Ok(None),
            None => Ok(FileSums::new(file, self, &columns)),
        }
    }
}

/// How a number stands to those of other rows.
#[derive(Clone, Copy)]
enum Relation {
    Sum,
    Mean,
    /// Its label calls it a total, and it is above all others.
    Largest,
    /// It is one of a few that add up to as much as all the rest.
    Subtotal,
}

/// What shows that a row holds totals.
pub(super) struct Finding(String);

impl Finding {
    fn new(cell: &str, heading: &str, relation: Relation) -> Finding {
        let relation = match relation {
            Relation::Sum => "the sum of other rows",
            Relation::Mean => "the mean of the rows above",
            Relation::Largest => "larger than in any other row",
            Relation::Subtotal => "one of a few that add up to the sum of all others",
        };
        let (cell, heading) = (quoted(cell.as_bytes()), quoted(heading.as_bytes()));
        Finding(format!("{cell} in column {heading} is {relation}"))
    }

    pub(super) fn explain(&self, line: u64) -> String {
        format!(
            "the row looks like totals, as {}; leave it out with `--drop-lines {line}` or \
             `--drop-label TEXT`, or give `--no-totals` if it is data",
            self.0
        )
    }
}
