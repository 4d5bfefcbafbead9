//! Learns from a file's first rows how the columns that a job reads spell numbers, dates and text.

use gatefold_ir::ColumnKind;

use super::array::ArrayValues;
use super::block::{Block, Fault};
use super::cell::{Bare, Cell, Evidence, Number, Spelling, WrittenNumber, WrittenTime};
use super::headings::{Headings, Locale};
use crate::{DateOrder, DecimalMark, Na, TableOptions};

/// How many rows are looked at, unless a used column is still in doubt.
const SURVEYED_ROWS: usize = 1000;

/// A column that is read: its position, and its field's kind unless it may be any number.
pub(super) type Used = (usize, Option<ColumnKind>);

/// What one column's written numbers show about their decimal mark.
#[derive(Clone, Default)]
struct Marks {
    shown: Evidence<DecimalMark>,
    /// Whether the mark itself was seen. Groups alone could be those of network addresses.
    has_fraction: bool,
    /// Whether there is a number such as `1.234`.
    has_open_point: bool,
    /// Whether there is one such as `1,234` or `1.234 €`.
    doubts_point: bool,
    /// Whether one such as `1.234` ends in a zero, which only a writer of fixed places leaves.
    has_trailing_zero: bool,
    /// Whether there is a whole number such as `800`, which a writer of fixed places would not give.
    has_small: bool,
    /// Whether there is one such as `1500`, which a writer of groups would not give.
    has_ungrouped: bool,
    has_words: bool,
}

impl Marks {
    fn add(&mut self, text: &[u8], number: &WrittenNumber) {
        let (has_point, has_comma) = (text.contains(&b'.'), text.contains(&b','));
        self.shown.add(number.mark());
        match number.mark() {
            Some(DecimalMark::Point) => self.has_fraction |= has_point,
            Some(DecimalMark::Comma) => self.has_fraction |= has_comma,
            None if number.is_ambiguous() => {
                self.has_open_point |= has_point;
                self.doubts_point |= has_comma || !number.suggests_point();
                self.has_trailing_zero |= number.either().is_some_and(|own| own.places() < 3);
            }
            None => match number.either().map_or(0, |own| own.floor().unsigned_abs()) {
                0 => {}
                1..1000 => self.has_small = true,
                _ => self.has_ungrouped = true,
            },
        }
    }

    /// The mark that the column proves to be its file's.
    fn proved(&self) -> Option<DecimalMark> {
        self.shown.settled().filter(|_| self.has_fraction && !self.has_words)
    }

    /// Whether the point in `12.000` can be taken for a decimal point, where nothing proves a mark.
    fn allow_point(&self, kind: Option<ColumnKind>, locale: Locale) -> bool {
        let lacks_places = matches!(kind, Some(ColumnKind::Int(_) | ColumnKind::Decimal(..3)));
        let is_like_groups = self.has_small
            && !self.has_ungrouped
            && (self.has_trailing_zero || !self.has_open_point || locale != Locale::Point);
        !(lacks_places || is_like_groups || self.doubts_point || locale == Locale::Comma)
    }
}

/// What one column's values show.
#[derive(Clone, Default)]
struct Tally {
    marks: Marks,
    currency: Option<char>,
    order: Evidence<DateOrder>,
    needs_order: bool,
    /// How many numbers could be times, and how many stand for one in each way of [`Bare::ALL`].
    numbers: usize,
    bare: [usize; Bare::ALL.len()],
    /// How many texts there are without quotes, and how many of them are two capital letters.
    texts: usize,
    codes: usize,
}

impl Tally {
    fn add(&mut self, cell: Cell, kind: Option<ColumnKind>) {
        match (cell, kind) {
            _ if cell.is_missing() => {}
            (Cell::Written(text), Some(kind)) if kind.is_text() => {
                self.texts += 1;
                self.codes += usize::from(matches!(text, [b'A'..=b'Z', b'A'..=b'Z']));
            }
            (_, Some(kind)) if kind.is_text() => {}
            (Cell::Written(text) | Cell::String(text), _) => self.add_written(text, kind),
            (_, Some(ColumnKind::Timestamp | ColumnKind::TimestampMicros)) => {
                self.add_time(cell.number(&Spelling::default()).ok().flatten());
            }
            _ => {}
        }
    }

    fn add_written(&mut self, text: &[u8], kind: Option<ColumnKind>) {
        let is_time = kind.and_then(ColumnKind::ticks_per_second).is_some();
        let Some(number) = WrittenNumber::parse(text) else {
            self.marks.has_words = true;
            if is_time && let Some(time) = WrittenTime::parse(text) {
                self.order.add(time.order());
                self.needs_order |= time.is_ambiguous();
            }
            return;
        };
        self.marks.add(text, &number);
        self.currency = self.currency.or(number.currency);
        self.add_time(number.either().filter(|_| is_time));
    }

    fn add_time(&mut self, number: Option<Number>) {
        // 0 and -1 stand in for times of every kind.
        let Some(number) = number.filter(|number| !matches!(number.floor(), 0 | -1)) else {
            return;
        };
        self.numbers += 1;
        if let Some(at) = Bare::ALL.iter().position(|&bare| Some(bare) == Bare::of(number)) {
            self.bare[at] += 1;
        }
    }

    /// Whether more rows could settle what these leave open.
    fn is_in_doubt(&self, kind: Option<ColumnKind>) -> bool {
        let Marks { shown, has_open_point, doubts_point, .. } = self.marks;
        let needs_mark = has_open_point
            || doubts_point
            || matches!(kind, Some(ColumnKind::Decimal(3..) | ColumnKind::Float(_)));
        (needs_mark && shown == Evidence::None)
            || (self.needs_order && self.order == Evidence::None)
    }

    /// How most of its numbers stand for times. Among any dates such as 20240305, the rest are no counts.
    /// Without a majority one way is still chosen, so that a number in any other is an error.
    fn bare(&self) -> Option<Bare> {
        let counted = Bare::ALL.into_iter().zip(self.bare).filter(|&(_, count)| count > 0);
        let usual = counted.clone().find(|&(_, count)| 2 * count > self.numbers);
        let is_mixed = counted.clone().count() > 1;
        usual.or(counted.clone().find(|&(bare, _)| is_mixed || bare == Bare::Digits)).map(|it| it.0)
    }
}

/// The spelling of each used column, with the first currency sign that it has.
pub(super) fn spellings(
    head: Option<&dyn Block>,
    headings: &Headings,
    used: &[Used],
    options: &TableOptions,
) -> Vec<(Spelling, Option<char>)> {
    let tallies = tally(head, used);
    // Columns that the job reads as numbers or times speak for each other. No other does.
    let (mut file_mark, mut file_order) = (Evidence::None, Evidence::None);
    for tally in &tallies {
        file_mark.add(tally.marks.proved());
        file_order.add(tally.order.settled());
    }
    let is_open = |tally: &Tally| tally.marks.has_open_point && tally.marks.shown == Evidence::None;
    // Another column's decimal commas still cast doubt on a point.
    let has_commas = file_mark == Evidence::None
        && tallies.iter().any(is_open)
        && has_decimal_commas(head, headings);
    let locale = if has_commas { Locale::Comma } else { headings.locale };
    let given = options.decimal_mark;
    let given = given.or((headings.locale == Locale::Specified).then_some(DecimalMark::Point));
    let spelling = |(tally, &(_, kind)): (&Tally, &Used)| {
        let assumed = match (tally.marks.allow_point(kind, locale), tally.marks.has_open_point) {
            (false, _) => Evidence::Mixed,
            // A later decimal comma then shows that this was wrong.
            (true, true) => Evidence::For(DecimalMark::Point),
            (true, false) => Evidence::None,
        };
        let mark = tally.marks.shown.or(file_mark).or(assumed);
        let are_codes = tally.codes > 0 && 2 * tally.codes >= tally.texts;
        let spelling = Spelling {
            mark: given.map_or(mark, Evidence::For),
            order: options.date_order.map_or(tally.order.or(file_order), Evidence::For),
            time_unit: options.time_unit,
            bare: tally.bare(),
            na: options.na.map_or(
                if are_codes { Evidence::Mixed } else { Evidence::None },
                Evidence::<Na>::For,
            ),
            currency: None,
        };
        (spelling, tally.currency)
    };
    tallies.iter().zip(used).map(spelling).collect()
}

fn tally(head: Option<&dyn Block>, used: &[Used]) -> Vec<Tally> {
    let (mut rows, mut tallies) = (0, vec![Tally::default(); used.len()]);
    let Some(head) = head else { return tallies };
    // A binary number has no spelling, unless it stands for a time.
    let columns = head.columns();
    let is_plain = |&(at, kind): &Used| {
        let array = || columns.and_then(|columns| columns.array(at));
        kind.is_none()
            && array().is_some_and(|array| matches!(array.values, ArrayValues::Primitives(_)))
    };
    if used.iter().all(is_plain) {
        return tallies;
    }
    // A fault only ends the survey. Reading meets it again, after any earlier one.
    _ = head.rows(&mut |row| {
        tallies
            .iter_mut()
            .zip(used)
            .for_each(|(tally, &(at, kind))| tally.add((row.cell)(at), kind));
        rows += 1;
        let is_in_doubt = |(tally, &(_, kind)): (&Tally, &Used)| tally.is_in_doubt(kind);
        let goes_on = rows < SURVEYED_ROWS || tallies.iter().zip(used).any(is_in_doubt);
        goes_on.then_some(()).ok_or_else(Fault::default)
    });
    tallies
}

/// Whether any column of a text has numbers with decimal commas.
fn has_decimal_commas(head: Option<&dyn Block>, headings: &Headings) -> bool {
    let all: Vec<Used> = (0..headings.names.len()).map(|at| (at, None)).collect();
    let tallies = tally(head.filter(|_| headings.line.is_some()), &all);
    tallies.iter().any(|tally| tally.marks.proved() == Some(DecimalMark::Comma))
}
