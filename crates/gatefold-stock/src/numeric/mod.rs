//! The stock jobs on numeric tables.
//!
//! Jobs know only integers. The code here scales a table to them, leaves all work on its rows to
//! the job, and finishes from the job's exact totals, so every back end gives the same digits.

mod args;
mod dataset;
mod grid;
mod kmeans;
mod matmul;
mod moments;
mod pca;
mod regress;
mod seeding;
mod spool;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatefold_input::Options;

pub use args::NumericArgs;
pub use kmeans::kmeans;
pub use matmul::matmul;
pub use pca::pca;
pub use regress::regress;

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

/// The values for a job file's items when there is no input to measure.
pub fn sizes(job: &str, request: &NumericRequest) -> Vec<(&'static str, String)> {
    let named = Some(request.options.columns.len()).filter(|&count| count > 0);
    let size = |name, extra: usize| named.map(|count| (name, (count + extra).to_string()));
    match job {
        "kmeans" => {
            let mut sizes = kmeans::widths(request.args.bits());
            sizes.extend(request.k.into_iter().flat_map(|k| kmeans::clusters(k as usize)));
            sizes.extend(size("DIMENSIONS", 0));
            sizes
        }
        "regress" => Vec::from_iter(size("COLUMNS", 1)),
        "pca" => Vec::from_iter(size("COLUMNS", 0)),
        "matmul" => Vec::from_iter(size("INNER", 0)),
        _ => Vec::new(),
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
#[path = "../../jobs/kmeans.rs"]
mod kmeans_job;
#[cfg(test)]
#[path = "../../jobs/matmul.rs"]
mod matmul_job;
#[cfg(test)]
#[expect(clippy::needless_range_loop)]
#[path = "../../jobs/moments.rs"]
mod moments_job;
