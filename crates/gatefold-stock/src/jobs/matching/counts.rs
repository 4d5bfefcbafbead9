//! Turns the totals of `match` into a count for each pattern.
//!
//! The job's table holds the distinct patterns in sorted order, and a total says how often one row was
//! the longest match. A pattern occurs wherever a row that starts with it was the longest. Those rows
//! directly follow its own, so its count is the sum of a range of totals.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use gatefold_format::Stored;
use gatefold_tools::Notice;
use serde::{Deserialize, Serialize};

use crate::plot::{Marks, Plot};
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{DAMAGED_STATE, Finisher, JobState, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::INCONSISTENT_TOTALS;

/// The state of `match`.
#[derive(Clone)]
pub(super) struct Patterns {
    /// The patterns as they are printed.
    texts: Vec<String>,
    /// For each, the rows whose totals add up to its count. They are numbered through all passes.
    rows: Vec<Range<usize>>,
    rows_per_pass: usize,
}

impl Patterns {
    /// The state for the patterns `listed`, of which `sorted` has one copy each.
    pub(super) fn new(listed: &[Vec<u8>], sorted: &[Vec<u8>], rows_per_pass: usize) -> Patterns {
        let rows = |pattern: &Vec<u8>| {
            let own = sorted.partition_point(|row| row < pattern);
            // A pattern hides a shorter one only within its own pass.
            let rest_of_pass =
                &sorted[own..sorted.len().min((own + 1).next_multiple_of(rows_per_pass))];
            own..own + rest_of_pass.partition_point(|row| row.starts_with(pattern))
        };
        let texts = listed.iter().map(|pattern| String::from_utf8_lossy(pattern).into_owned());
        Patterns { texts: texts.collect(), rows: listed.iter().map(rows).collect(), rows_per_pass }
    }
}

impl JobState for Patterns {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        let is_valid = |rows: &Range<usize>| !rows.is_empty() && rows.end <= self.texts.len();
        ensure!(self.rows_per_pass > 0 && self.rows.len() == self.texts.len(), DAMAGED_STATE);
        ensure!(self.rows.iter().all(is_valid), DAMAGED_STATE);
        let rows = self.rows.iter().map(|rows| rows.end).max().unwrap_or(0);
        Ok(Box::new(Counts { totals: vec![0; rows], patterns: *self }))
    }
}

struct Counts {
    patterns: Patterns,
    /// One for each row.
    totals: Vec<u64>,
}

impl Finisher for Counts {
    fn passes(&self) -> usize {
        self.totals.len().div_ceil(self.patterns.rows_per_pass)
    }

    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let per_pass = self.patterns.rows_per_pass;
        let of_pass = self.totals.chunks_mut(per_pass).nth(pass).context(INCONSISTENT_TOTALS)?;
        let totals = match (key, value) {
            (&[row], [_]) if row < of_pass.len() as u128 => &mut of_pass[row as usize..],
            // The first release's job has no key, and all of a pass's totals in one value.
            ([], all) if all.len() == per_pass => of_pass,
            _ => anyhow::bail!(INCONSISTENT_TOTALS),
        };
        for (total, &count) in totals.iter_mut().zip(value) {
            *total = count.try_into().ok().context(INCONSISTENT_TOTALS)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        let mut sums = vec![0];
        for (row, &total) in self.totals.iter().enumerate() {
            sums.push(sums[row] + i128::from(total));
        }
        let Patterns { texts, rows, .. } = self.patterns;
        let counts = Vec::from_iter(rows.into_iter().map(|rows| sums[rows.end] - sums[rows.start]));
        let bars = texts.iter().cloned().zip(counts.iter().map(|&count| count as f64)).collect();
        let plot = Plot::new("Matches", "pattern", "count", Marks::Bars(bars));
        let row = |(text, count)| vec![Datum::Text(text), Datum::Int(count)];
        let rows = texts.into_iter().zip(counts).map(row);
        let kinds = [DatumKind::Text, DatumKind::Int];
        Ok(Step::Done(Sheet::of(&["pattern", "count"], &kinds, rows, input_bytes, plot)))
    }
}

pub(super) const FORM: StoredForm = StoredForm::new::<Patterns>("match", 1);

/// The stored form of [`Patterns`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PatternsV1 {
    patterns: Vec<String>,
    patterns_per_pass: usize,
    /// The start and the end of each pattern's rows. By default, each has the row of its own number.
    #[serde(default)]
    rows: Option<Vec<[usize; 2]>>,
}

impl Stored for Patterns {
    type Format = PatternsV1;

    fn to_stored(&self) -> PatternsV1 {
        let rows = Some(self.rows.iter().map(|rows| [rows.start, rows.end]).collect());
        PatternsV1 { patterns: self.texts.clone(), patterns_per_pass: self.rows_per_pass, rows }
    }

    fn from_stored(PatternsV1 { patterns, patterns_per_pass, rows }: PatternsV1) -> Patterns {
        let rows = match rows {
            Some(rows) => rows.into_iter().map(|[start, end]| start..end).collect(),
            None => (0..patterns.len()).map(|own| own..own + 1).collect(),
        };
        Patterns { texts: patterns, rows, rows_per_pass: patterns_per_pass }
    }
}
