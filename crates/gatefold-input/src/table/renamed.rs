//! Notices a column that one file heads differently from another. An `Option` field may lack its
//! column, so it would silently be `None` in all of that file's rows.

use std::sync::{Mutex, PoisonError};

use super::headings::{Headings, are_alike, letters};
use crate::error::quoted;

/// What a file's header has.
#[derive(Debug)]
pub(super) struct Header {
    file: String,
    /// Whether it has each of the job's fields.
    has_field: Vec<bool>,
    /// The headings that no field takes.
    unused: Vec<String>,
}

impl Header {
    pub(super) fn new(
        file: &str,
        headings: &Headings,
        used: &[usize],
        has_field: Vec<bool>,
    ) -> Header {
        let mut names = headings.names.clone();
        used.iter().for_each(|&position| names[position].clear());
        names.retain(|name| letters(name.chars()).next().is_some());
        Header { file: file.to_owned(), has_field, unused: names }
    }

    /// A field that only the other file has, and a column of this one that may be meant for it. A file
    /// with a field of its own is no other part of the same table, but another side of a join.
    fn doubt(&self, other: &Header) -> Option<(usize, &String)> {
        let mut fields = self.has_field.iter().zip(&other.has_field);
        if fields.clone().any(|(&own, &others)| own && !others) {
            return None;
        }
        let lacking = fields.position(|(&own, &others)| others && !own)?;
        let is_own = |name: &&String| !other.unused.iter().any(|others| are_alike(name, others));
        Some((lacking, self.unused.iter().find(is_own)?))
    }
}

/// The distinct headers of an input's files so far.
#[derive(Debug, Default)]
pub(crate) struct Headers(Mutex<Vec<Header>>);

impl Headers {
    /// Adds a header, unless it and an earlier one leave a field in doubt. `names` are the fields'.
    pub(super) fn add(&self, new: Header, names: &[String]) -> Result<(), String> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.iter().any(|old| old.has_field == new.has_field && old.unused == new.unused) {
            return Ok(());
        }
        for (one, other) in all.iter().flat_map(|old| [(old, &new), (&new, old)]) {
            if let Some((field, column)) = one.doubt(other) {
                let [field, column] = [&names[field], column].map(|name| quoted(name.as_bytes()));
                return Err(format!(
                    "{} lacks the column {field} of {}, but has {column}, which may or may not mean the \
                     same; head them alike, or give the job an `Option` field for {column} too",
                    one.file, other.file
                ));
            }
        }
        all.push(new);
        Ok(())
    }
}
