//! One round of a run.

use anyhow::Result;
use gatefold_ir::{Contents, TableShape};

/// Passes over the input whose tables do not depend on each other's totals.
pub struct Round {
    /// The number of the job that they run.
    pub job: usize,
    /// How many there are: 1 at least.
    pub passes: usize,
    /// Makes the table for the pass with this index. The table is empty if the job has none.
    pub table: Box<dyn FnMut(usize) -> Result<Contents>>,
}

impl Round {
    /// One pass of a job that has no table.
    pub fn plain(job: usize) -> Round {
        Round { job, passes: 1, table: Box::new(|_| Ok(Contents::new())) }
    }

    /// Makes a round that loads these rows' leaves a table at a time, with one pass for each slice.
    pub fn sliced<T>(job: usize, shape: TableShape, leaves: Vec<T>) -> Round
    where
        T: Copy + Into<u128> + 'static,
    {
        let step = shape.capacity * (shape.key.len() + shape.value.len());
        let passes = leaves.len().div_ceil(step).max(1);
        let table = move |pass| {
            let slice = leaves.chunks(step).nth(pass).unwrap_or_default();
            Ok(shape.fill(&Vec::from_iter(slice.iter().map(|&leaf| leaf.into())))?)
        };
        Round { job, passes, table: Box::new(table) }
    }
}
