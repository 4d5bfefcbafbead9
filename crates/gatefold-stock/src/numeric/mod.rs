//! The stock jobs on numeric tables.
//!
//! Jobs know only integers. The code here scales a table to them, leaves all work on its rows to
//! the job, and finishes from the job's exact totals, so every back end gives the same digits.

mod args;
mod dataset;
mod eigen;
mod factors;
mod kept;
mod kmeans;
mod limbs;
mod matmul;
mod moments;
mod pca;
mod product;
mod regress;
mod sample;
mod scales;
mod scratch;
mod spool;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatefold_input::Options;

pub use args::NumericArgs;
pub(crate) use kmeans::{Clustering, file as kmeans_file, start as kmeans};
pub(crate) use matmul::{file as matmul_file, start as matmul};
pub(crate) use pca::{Analysis, file as pca_file, start as pca};
pub(crate) use product::Product;
pub(crate) use regress::{Regression, file as regress_file, start as regress};

use crate::Datum;

/// What the user asked of a numeric job.
pub struct NumericRequest<'a> {
    /// The tables.
    pub inputs: &'a [PathBuf],
    /// How to read them, and which columns.
    pub options: &'a Options,
    /// The number of clusters.
    pub k: Option<u32>,
    /// The other options.
    pub args: &'a NumericArgs,
}

impl NumericRequest<'_> {
    /// How many columns `--columns` names, which sizes a job when there is no input to measure.
    fn named_columns(&self) -> Option<usize> {
        Some(self.options.columns.len()).filter(|&count| count > 0)
    }
}

/// A result to print, without the sign of a zero.
fn real(number: f64) -> Result<Datum> {
    ensure!(number.is_finite(), "a result is too large for a 64-bit float; scale the input down");
    Ok(Datum::Real(number + 0.0))
}

/// Headings, for a message.
fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MOST: usize = 30;
    let quoted = |name: &String| format!("`{}`", name.escape_debug());
    let mut names: Vec<String> = names.into_iter().map(quoted).collect();
    let more = names.len().saturating_sub(MOST);
    names.truncate(MOST);
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

// rustc must accept the job files too, and runs their tests. Jobs have no iterators to zip.
#[cfg(test)]
#[expect(clippy::needless_range_loop)]
#[path = "../../jobs/kmeans_exact.rs"]
mod kmeans_exact_job;
#[cfg(test)]
#[expect(clippy::needless_range_loop)]
#[path = "../../jobs/kmeans.rs"]
mod kmeans_job;
#[cfg(test)]
#[path = "../../jobs/matmul.rs"]
mod matmul_job;
#[cfg(test)]
#[expect(clippy::needless_range_loop)]
#[path = "../../jobs/moments.rs"]
mod moments_job;
