//! A job's results.

use std::fmt;

use gatefold_results::{RowSource, write_side_output};
use gatefold_runtime::{Outcome, Stats};
use gatefold_store::Outputs;

use super::Value;
use crate::arrange::arrange;
use crate::output_options::OutputOptions;
use crate::{Error, show};

/// A job's results, in the order that the command prints them. Each row has a value for each column.
///
/// The job has succeeded by now. Rows beyond its memory are read back from a temporary file as they
/// are taken, and only that can still fail.
pub struct Rows {
    columns: Vec<String>,
    statistics: serde_json::Value,
    rows: Box<dyn RowSource>,
}

impl Rows {
    pub(super) fn new(outcome: Outcome, counts: &Stats) -> anyhow::Result<Rows> {
        let (table, extras) = arrange(outcome, &OutputOptions::default())?;
        let mut outputs = Outputs::default();
        extras.side_outputs.into_iter().try_for_each(|it| write_side_output(it, &mut outputs))?;
        outputs.publish()?;
        Ok(Rows {
            columns: table.headings.into_iter().map(|heading| heading.name).collect(),
            statistics: serde_json::to_value(show::AllStats::new(extras.stats, None, counts))?,
            rows: table.rows.into_source(),
        })
    }

    /// The columns' names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// A count or a figure that `--stats` writes under this name, such as `records`, a simulation's
    /// `cycles`, or the `r_squared` of `regress`. Time is not measured, so there are no `seconds`.
    pub fn statistic(&self, name: &str) -> Option<f64> {
        self.statistics.get(name)?.as_f64()
    }
}

impl Iterator for Rows {
    type Item = Result<Vec<Value>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = Vec::with_capacity(self.columns.len());
        match self.rows.next_row(&mut |cell| row.push(Value::of(cell))) {
            Ok(is_row) => is_row.then_some(Ok(row)),
            Err(cause) => Some(Err(Error::new(cause.into()))),
        }
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").field("columns", &self.columns).finish_non_exhaustive()
    }
}
