//! The rows that a run prints, whichever job made them.

mod cell;
mod delimited;
mod print;

use gatefold_stock::Datum;

use crate::cli::Usage;
pub use cell::{Cell, decode};
pub use print::{Output, Printer};

/// The number of the column that `--sort` names.
pub fn column_number(columns: &[String], name: &str) -> Result<usize, Usage> {
    columns.iter().position(|known| known == name).ok_or_else(|| {
        Usage(format!("there is no column `{name}` to sort by; there are {}", columns.join(", ")))
    })
}

/// The first of a stock job's rows by a column: the largest first, and equal ones as they were.
pub fn largest(
    rows: impl Iterator<Item = Vec<Datum>>,
    column: usize,
    top: usize,
) -> Vec<Vec<Datum>> {
    let order = |rows: &mut Vec<Vec<Datum>>| {
        rows.sort_by(|a, b| compare(&b[column], &a[column]));
        rows.truncate(top);
    };
    // Rows that cannot be among the first are dropped on the way.
    let (mut kept, most_kept) = (Vec::new(), top.saturating_mul(2).max(1 << 12));
    for row in rows {
        kept.push(row);
        if kept.len() == most_kept {
            order(&mut kept);
        }
    }
    order(&mut kept);
    kept
}

/// A column may mix integers with reals.
fn compare(a: &Datum, b: &Datum) -> std::cmp::Ordering {
    let size = |datum| Cell::from(datum).number();
    // Numbers are finite, so any two have an order.
    let by_size = size(a).partial_cmp(&size(b)).filter(|order| order.is_ne());
    by_size.or_else(|| Cell::from(a).partial_cmp(&Cell::from(b))).expect("no number is NaN")
}
