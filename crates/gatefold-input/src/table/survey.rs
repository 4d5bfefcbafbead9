//! Learns from a file's first rows how its columns spell numbers and dates.

use super::block::{Block, Fault};
use super::cell::{Bare, Cell, Evidence, Number, Spelling, WrittenNumber, WrittenTime};
use super::headings::Headings;
use crate::{DateOrder, DecimalMark, TableOptions};

/// How many rows are looked at, unless a used column is still in doubt.
const SURVEYED_ROWS: usize = 1000;

/// What one column's values show.
#[derive(Clone, Default)]
struct Tally {
    others: usize,
    mark: Evidence<DecimalMark>,
    /// Whether the mark itself was seen. Groups alone could be those of network addresses.
    has_fraction: bool,
    needs_mark: bool,
    order: Evidence<DateOrder>,
    needs_order: bool,
    /// How many numbers look like each of [`Bare::ALL`].
    bare: [usize; 4],
}

impl Tally {
    fn add(&mut self, cell: Cell) {
        match cell {
            Cell::Half(_)
            | Cell::Single(_)
            | Cell::Double(_)
            | Cell::Literal(_)
            | Cell::Scaled(..) => {
                self.add_number(cell.number(&Spelling::default()).ok().flatten());
            }
            Cell::Bool(_) => {}
            _ if cell.is_missing() => {}
            Cell::Written(text) | Cell::String(text) => self.add_text(text),
            Cell::Null | Cell::Time(..) | Cell::Date(_) | Cell::Ragged(..) | Cell::Other(_) => {
                self.others += 1
            }
        }
    }

    fn add_number(&mut self, value: Option<Number>) {
        value.into_iter().for_each(|value| self.bare[Bare::of(value) as usize] += 1);
    }

    fn add_text(&mut self, text: &[u8]) {
        if let Some(number) = WrittenNumber::parse(text) {
            self.add_number(number.either());
            self.mark.add(number.mark());
            self.needs_mark |= number.is_ambiguous();
            self.has_fraction |= number.mark().is_some_and(|mark| {
                text.contains(if mark == DecimalMark::Point { &b'.' } else { &b',' })
            });
            return;
        }
        self.others += 1;
        if let Some(time) = WrittenTime::parse(text) {
            self.order.add(time.order());
            self.needs_order |= time.is_ambiguous();
        }
    }

    fn is_in_doubt(&self) -> bool {
        (self.needs_mark && self.mark == Evidence::None)
            || (self.needs_order && self.order == Evidence::None)
    }
}

pub(super) struct Survey {
    columns: Vec<Tally>,
    /// What all columns show together, for those that show nothing themselves.
    file: Spelling,
}

impl Survey {
    pub(super) fn of(head: Option<&dyn Block>, headings: &Headings, used: &[usize]) -> Survey {
        let (mut rows, mut columns) = (0, vec![Tally::default(); headings.names.len()]);
        if let Some(head) = head {
            // A fault only ends the survey. Reading meets it again, after any earlier one.
            _ = head.rows(&mut |row| {
                columns.iter_mut().enumerate().for_each(|(at, tally)| tally.add(row(at)));
                rows += 1;
                let goes_on =
                    rows < SURVEYED_ROWS || used.iter().any(|&at| columns[at].is_in_doubt());
                goes_on.then_some(()).ok_or_else(Fault::default)
            });
        }
        let mut file = Spelling::default();
        for tally in &columns {
            file.mark.add(tally.mark.settled().filter(|_| tally.has_fraction && tally.others == 0));
            file.order.add(tally.order.settled());
        }
        if headings.doubts_point {
            file.mark = file.mark.or(Evidence::Mixed);
        }
        Survey { columns, file }
    }

    pub(super) fn spelling(&self, position: usize, options: &TableOptions) -> Spelling {
        let tally = &self.columns[position];
        let seen = Bare::ALL.into_iter().zip(tally.bare).filter(|&(_, count)| count > 0);
        Spelling {
            mark: options.decimal_mark.map_or(tally.mark.or(self.file.mark), Evidence::For),
            order: options.date_order.map_or(tally.order.or(self.file.order), Evidence::For),
            bare: seen.max_by_key(|&(_, count)| count).map(|(bare, _)| bare),
        }
    }
}
