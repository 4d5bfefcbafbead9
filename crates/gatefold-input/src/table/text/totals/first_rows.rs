//! Searches a table's first rows for totals, subtotals and means.
//!
//! A sum without a label that says so is weighed by its *odds*: roughly, how many ordinary rows it
//! takes for one to be such a sum by chance. `1, 2, 3` has almost none, and `110, 23, 47, 180` many.

use super::amounts::{Amounts, is_near, rounding, significant};
use super::labels::{Called, called};
use super::{Relation, Table};

/// The odds at which a first or a last row is taken for the total of all others.
const WHOLE_ODDS: u64 = 100;

/// The odds that subtotals need, as they have many more places to appear in by chance.
const SUBTOTAL_ODDS: u64 = 2000;

/// How much less a sum counts if it is right only to within rounding, for each unit of that.
const ROUNDED_ODDS: u64 = 300;

/// How much an empty label, or one such as `All`, adds to the odds.
const HINT: u64 = 10;

/// The row, the column's position, and how the number there stands to others.
pub(super) fn find(table: &Table, columns: &[Amounts]) -> Option<(usize, usize, Relation)> {
    columns.first()?;
    let labels =
        table.rows.iter().map(|row| called(row.cells.iter().map(String::as_str))).collect();
    let mut gaps = vec![0; table.types().width()];
    for row in &table.rows {
        for (at, count) in gaps.iter_mut().enumerate() {
            *count += usize::from(row.cell(at).is_empty());
        }
    }
    let is_mostly_filled = |at: &usize| 2 * gaps[*at] < table.rows.len();
    let filled = (0..gaps.len()).filter(is_mostly_filled).collect();
    let search = Search { table, labels, filled };
    let found = |column: &Amounts, row| (row, column.scale.position, Relation::Sum);
    let labelled = columns.iter().find_map(|column| {
        search.labelled(column).map(|(row, relation)| (row, column.scale.position, relation))
    });
    // With more columns, one has a sum by chance more often.
    let any_is_used = columns[0].is_used;
    let weighed: Vec<&Amounts> = columns.iter().filter(|own| own.is_used == any_is_used).collect();
    let agreed = |find: &dyn Fn(&Amounts) -> Option<usize>| {
        let rows: Vec<Option<usize>> = weighed.iter().map(|column| find(column)).collect();
        let is_agreed = |row: &usize| {
            3 * rows.iter().filter(|&&other| other == Some(*row)).count() >= rows.len()
        };
        let mut finds = weighed.iter().zip(&rows);
        finds.find_map(|(column, row)| Some(found(column, row.filter(is_agreed)?)))
    };
    labelled
        .or_else(|| agreed(&|column| search.total_of_all(column)))
        .or_else(|| agreed(&|column| search.subtotals_apart(column)))
        .or_else(|| agreed(&|column| search.subtotal(&terms(column))))
        .or_else(|| agreed(&|column| search.subtotal(&search.upwards(column))))
}

/// A row, and its number.
type Term = (usize, i64);

fn terms(column: &Amounts) -> Vec<Term> {
    column.units.iter().enumerate().filter_map(|(row, units)| Some((row, (*units)?))).collect()
}

/// Some rows' numbers taken together.
#[derive(Clone, Copy, Default)]
struct Run {
    sum: i128,
    /// How many are not zero.
    terms: usize,
    largest: u64,
    /// Their greatest common divisor.
    divisor: u64,
}

impl Run {
    fn of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Run {
        terms.into_iter().fold(Run::default(), |run, &(_, units)| run.and(units))
    }

    fn and(self, units: i64) -> Run {
        Run {
            sum: self.sum + i128::from(units),
            terms: self.terms + usize::from(units != 0),
            largest: self.largest.max(units.unsigned_abs()),
            divisor: greatest_common_divisor(self.divisor, units.unsigned_abs()),
        }
    }

    /// The odds of a number that counts as this large, or 0 if it is not the run's sum.
    fn odds(self, total: i64, size: u64) -> u64 {
        let (magnitude, largest) = (u128::from(total.unsigned_abs()), u128::from(self.largest));
        let (error, slack) = (self.sum.abs_diff(total.into()), rounding(self.terms as u64));
        // Round numbers are sums by chance more often.
        let size = size.min(total.unsigned_abs() / self.divisor.div_ceil(4).max(1));
        let odds = match self.terms {
            _ if error > u128::from(slack) => 0,
            0 | 1 => 0,
            // Terms that cancel have sums as small as themselves.
            _ if magnitude <= largest => significant(total) / 100,
            // These are `a, a, 2a` and `a, 2a, 3a`.
            2 if magnitude == 2 * largest || 2 * magnitude == 3 * largest => 1,
            2 => significant(total),
            3 => size.saturating_mul(2),
            _ => size.saturating_mul(6),
        };
        if error == 0 { odds } else { odds / (ROUNDED_ODDS * slack) }
    }

    /// Whether a number that is called a total is this run's.
    fn has_total(self, total: i64) -> bool {
        match self.terms {
            0 => false,
            1 => i128::from(total) == self.sum,
            _ => is_near(total, self.sum),
        }
    }
}

/// Rows that are each the sum of those since the one before.
#[derive(Clone, Copy)]
struct Chain {
    first: usize,
    odds: u64,
    subtotals: Run,
}

struct Search<'a> {
    table: &'a Table<'a>,
    /// For each row.
    labels: Vec<Called>,
    /// The positions of the columns that most rows have something in.
    filled: Vec<usize>,
}

impl Search<'_> {
    /// A row that is called a total or a mean, and is one. Only the first and the last of those that
    /// are called totals are tried, as a firm named Total would be a sum somewhere by chance.
    fn labelled(&self, column: &Amounts) -> Option<(usize, Relation)> {
        let terms = terms(column);
        let with = |label| {
            let places = terms.iter().enumerate();
            places.filter(move |(_, (row, _))| self.labels[*row] == label).map(|(at, _)| at)
        };
        let totals: Vec<usize> = with(Called::Total).collect();
        let is_whole = self.table.is_whole;
        let relation = |at: usize| {
            let (total, above, below) = (terms[at].1, &terms[..at], &terms[at + 1..]);
            let next = totals.iter().find(|&&next| next > at).map(|next| &terms[at + 1..*next]);
            let group = next.or(is_whole.then_some(below)).filter(|_| at == 0);
            let others = Run::of(above.iter().chain(below));
            if Run::of(above).has_total(total)
                || group.is_some_and(|group| Run::of(group).has_total(total))
                || (is_whole && others.has_total(total))
            {
                return Some((terms[at].0, Relation::Sum));
            }
            // Rows may have been filtered out, or left out of the total.
            let is_at_end = is_whole && totals.len() == 1 && (above.is_empty() || below.is_empty());
            let is_capitalised = || {
                let cells = self.table.rows[terms[at].0].cells.iter();
                let cells = cells.filter(|cell| !cell.starts_with(char::is_lowercase));
                called(cells.map(String::as_str)) == Called::Total
            };
            let is_largest =
                column.is_used && others.terms > 1 && total > 0 && total as u64 > others.largest;
            (is_at_end && is_largest && is_capitalised())
                .then_some((terms[at].0, Relation::Largest))
        };
        let mean = || {
            let at = with(Called::Mean).next().filter(|&at| at > 1)?;
            let (scaled, sum) = (i128::from(terms[at].1) * at as i128, Run::of(&terms[..at]).sum);
            (2 * (scaled - sum).abs() <= at as i128).then_some((terms[at].0, Relation::Mean))
        };
        [totals.first(), totals.last()]
            .into_iter()
            .flatten()
            .find_map(|&at| relation(at))
            .or_else(mean)
    }

    /// A row anywhere that is the sum of all others.
    fn total_of_all(&self, column: &Amounts) -> Option<usize> {
        let terms = terms(column);
        let sum = Run::of(&terms).sum;
        let is_total = |&(at, &(row, total)): &(usize, &Term)| {
            if sum.abs_diff(2 * i128::from(total)) > u128::from(rounding(terms.len() as u64)) {
                return false;
            }
            let odds = Run::of(terms[..at].iter().chain(&terms[at + 1..]))
                .odds(total, total.unsigned_abs());
            let is_at_end = at == 0 || at + 1 == terms.len();
            let needed = WHOLE_ODDS * if is_at_end { 1 } else { 10 };
            match self.hint(row) {
                1 if self.is_ordinary(row) => odds >= 100 * needed,
                hint => odds.saturating_mul(hint) >= needed,
            }
        };
        let found = terms.iter().enumerate().filter(|_| self.table.is_whole).find(is_total);
        found.map(|(_, &(row, _))| row)
    }

    /// The first of several labelled rows that, wherever they stand, add up to as much as all others;
    /// or to a few times that, with a grand total or with groups of groups.
    fn subtotals_apart(&self, column: &Amounts) -> Option<usize> {
        let terms = terms(column);
        let find = |is_labelled: &dyn Fn(usize) -> bool, least: u64| {
            let (labelled, others): (Vec<Term>, Vec<Term>) =
                terms.iter().partition(|(row, _)| is_labelled(*row));
            let (totals, others) = (Run::of(&labelled), Run::of(&others));
            let is_share = (1..=4).any(|times| totals.sum == times * others.sum);
            let is_large = significant(others.sum.try_into().unwrap_or(0)) >= least;
            (is_share && is_large && totals.terms > 1 && others.terms > totals.terms)
                .then(|| labelled[0].0)
        };
        let is_called_total = |row: usize| self.labels[row] == Called::Total;
        self.table.is_whole.then_some(())?;
        find(&is_called_total, 1).or_else(|| find(&|row| self.hint(row) > 1, WHOLE_ODDS))
    }

    /// The rows from the bottom up, as a subtotal may head its group. Where more rows follow, the
    /// last group is cut short, and is left out.
    fn upwards(&self, column: &Amounts) -> Vec<Term> {
        let terms = terms(column).into_iter().rev();
        let cut_group = terms.clone().position(|(row, _)| self.hint(row) > 1);
        let cut_rows = cut_group.map_or(usize::MAX, |subtotal| subtotal + 1);
        terms.skip(if self.table.is_whole { 0 } else { cut_rows }).collect()
    }

    /// The first of some rows that are each the sum of those since the last.
    fn subtotal(&self, terms: &[Term]) -> Option<usize> {
        let (mut from_start, mut since) = (Run::default(), Run::default());
        let mut chain: Option<Chain> = None;
        for &(row, total) in terms {
            let odds = |run: Run| {
                let is_above_terms = total.unsigned_abs() > run.largest;
                let odds = if is_above_terms { run.odds(total, significant(total)) } else { 0 };
                (odds > 1).then(|| odds.saturating_mul(self.hint(row)))
            };
            let longer = chain.zip(odds(since)).map(|(chain, odds)| Chain {
                odds: chain.odds.saturating_mul(odds),
                subtotals: chain.subtotals.and(total),
                ..chain
            });
            let subtotals = Run::default().and(total);
            match longer.or_else(|| Some(Chain { first: row, odds: odds(from_start)?, subtotals }))
            {
                Some(found) if found.odds >= SUBTOTAL_ODDS => return Some(found.first),
                Some(found) => (chain, since) = (Some(found), Run::default()),
                None => since = since.and(total),
            }
            from_start = from_start.and(total);
        }
        // Chance seldom divides a whole table into groups, with at most a grand total left over.
        let covers_table = |chain: &Chain| {
            let is_covered =
                since.terms == 0 || (since.terms == 1 && since.sum == chain.subtotals.sum);
            self.table.is_whole && chain.subtotals.terms > 1 && is_covered
        };
        chain.filter(|chain| covers_table(chain) && chain.odds >= WHOLE_ODDS).map(|it| it.first)
    }

    /// What a row's labels multiply its odds by.
    fn hint(&self, row: usize) -> u64 {
        let is_hinted = self.labels[row] != Called::Nothing
            || self.filled.iter().any(|&at| self.table.rows[row].cell(at).is_empty());
        if is_hinted { HINT } else { 1 }
    }

    /// Whether a row has labels, and other rows have each of them too.
    fn is_ordinary(&self, row: usize) -> bool {
        let (rows, types) = (&self.table.rows, self.table.types());
        let mut labels = (0..types.extent).filter(|&at| types.column(at).is_none()).peekable();
        let recurs = |at| rows.iter().filter(|own| own.cell(at) == rows[row].cell(at)).count() > 1;
        labels.peek().is_some() && labels.all(recurs)
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
