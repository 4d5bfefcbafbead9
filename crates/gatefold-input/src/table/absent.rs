//! A column that was added to a data set is absent from its older files, where an `Option` field is
//! `None`. A column that no file has is more likely a misspelt name, and is an error.

use crate::Error;

/// A field for which a file has no column.
pub(crate) struct AbsentField {
    /// Its number among the job's fields.
    pub(super) field: usize,
    /// What to report if no other file has the column either.
    pub(super) error: Error,
}

/// The fields that are absent from every table so far. It is `None` before the first table.
#[derive(Default)]
pub(crate) struct AlwaysAbsent(Option<Vec<AbsentField>>);

impl AlwaysAbsent {
    /// Adds a table, given the fields that are absent from it.
    pub(crate) fn add(&mut self, absent: Vec<AbsentField>) {
        match &mut self.0 {
            Some(so_far) => so_far.retain(|old| absent.iter().any(|new| new.field == old.field)),
            None => self.0 = Some(absent),
        }
    }

    /// Fails if any field was in no table. Call it once no more tables can follow.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        self.0.take().into_iter().flatten().next().map_or(Ok(()), |first| Err(first.error))
    }
}
