//! `--sort`: reading its list of columns, and ordering the rows that a stock job makes itself.

use std::cmp::Ordering;

use gatefold_cpu::SortKey;
use gatefold_stock::{Datum, Usage};

use super::heading::distinct_names;
use super::{Cell, Heading};

/// Reads a list such as `A,B:asc`. A name may hold commas and colons itself, so the list is not
/// split first: at each place, the longest name that fits is taken.
pub fn sort_keys(list: &str, headings: &[Heading]) -> Result<Vec<SortKey>, Usage> {
    let names = distinct_names(headings);
    let (mut keys, mut rest) = (Vec::new(), Some(list));
    while let Some(text) = rest {
        let fitting = names.iter().enumerate().filter_map(|(column, name)| {
            let (descending, rest) = after_name(text.strip_prefix(name)?)?;
            Some((SortKey { column, descending }, rest))
        });
        let Some((key, after)) = fitting.max_by_key(|(key, _)| names[key.column].len()) else {
            return Err(Usage(format!(
                "there is no column `{}` to sort by; there are {}, each of which may end in \
                 `:asc` or `:desc`",
                text.split(',').next().unwrap_or_default(),
                names.join(", ")
            )));
        };
        keys.push(key);
        rest = after;
    }
    Ok(keys)
}

/// If a name can end before this text: whether it sorts descending, and any list that follows.
fn after_name(text: &str) -> Option<(bool, Option<&str>)> {
    let directions = [("", true), (":desc", true), (":asc", false)];
    directions.into_iter().find_map(|(ending, descending)| match text.strip_prefix(ending)? {
        "" => Some((descending, None)),
        more => Some((descending, Some(more.strip_prefix(',')?))),
    })
}

/// The first `top` rows in this order. Empty cells come last, and equal rows stay as they were.
pub fn first_in_order(
    rows: impl Iterator<Item = Vec<Datum>>,
    keys: &[SortKey],
    top: usize,
) -> Vec<Vec<Datum>> {
    let order = |rows: &mut Vec<Vec<Datum>>| {
        rows.sort_by(|a, b| {
            let mut orderings = keys.iter().map(|key| compare(key, a, b));
            orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        });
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

fn compare(key: &SortKey, a: &[Datum], b: &[Datum]) -> Ordering {
    let [a, b] = [a, b].map(|row| Cell::from(&row[key.column]));
    let ascending = a.partial_cmp(&b).expect("a stock job's numbers are finite");
    let empty_last = (a == Cell::Empty).cmp(&(b == Cell::Empty));
    empty_last.then(if key.descending { ascending.reverse() } else { ascending })
}
