//! The stock jobs. This crate is internal to Gatefold: its interface may change in any release.
//!
//! Each is a file in `jobs/`, compiled like a user's. Only how its results are shown is set here.

mod engine;
mod plot;
mod sheet;

pub use engine::{Engine, TableTooLarge};
pub use plot::{Marks, Plot, Series};
pub use sheet::{Datum, Sheet};

/// A job that comes with Gatefold.
pub struct StockJob {
    /// What the command line calls it.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Its job file.
    pub source: &'static str,
    /// The headings of its results.
    pub columns: &'static [&'static str],
    /// The column that orders its results, largest first, if its key does not.
    pub sort_by: Option<&'static str>,
}

/// Every stock job.
pub const JOBS: &[StockJob] = &[StockJob {
    name: "wordcount",
    summary: "How often each word occurs in text, the commonest first",
    source: include_str!("../jobs/wordcount.rs"),
    columns: &["word", "count"],
    sort_by: Some("count"),
}];

// rustc must accept the job files too, and runs their tests.
#[cfg(test)]
#[path = "../jobs/wordcount.rs"]
mod wordcount;
