//! What the jobs on numeric tables share.
//!
//! Jobs know only integers. The code here scales a table to them, leaves all work on its rows to
//! the job, and finishes from the job's exact totals, so every back end gives the same digits.

pub(crate) mod dataset;
pub(crate) mod limbs;
pub(crate) mod moments;
mod replay;
pub(crate) mod sample;
pub(crate) mod scales;
pub(crate) mod scratch;
pub(crate) mod spool;
pub(crate) mod stored;

use anyhow::{Result, ensure};
use gatefold_tools::flags::Flag;

use crate::sheet::Datum;

/// `--exact`, which the numeric jobs share.
pub(crate) fn exact_flag() -> Flag<()> {
    Flag::switch("--exact")
        .help("keep a large table's digits as a small one's, though it takes longer")
}

/// `--standardize`, which some of them share.
pub(crate) fn standardize_flag() -> Flag<()> {
    Flag::switch("--standardize").help("divide each column by its standard deviation")
}

/// Makes a cell of a result, which must be finite. Negative zero becomes zero.
#[inline]
pub(crate) fn real(number: f64) -> Result<Datum> {
    ensure!(number.is_finite(), "a result is too large for a 64-bit float; scale the input down");
    Ok(Datum::Real(number + 0.0))
}

/// Formats column names for a message, and shortens a long list.
pub(crate) fn quoted_list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MAX: usize = 30;
    let quoted = |name: &String| format!("`{}`", name.escape_debug());
    let mut names: Vec<String> = names.into_iter().map(quoted).collect();
    let more = names.len().saturating_sub(MAX);
    names.truncate(MAX);
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
