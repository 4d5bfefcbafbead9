//! A column that was added to a data set is absent from its older files, where an `Option` field is
//! `None`. A column that no file has is more likely a misspelt name, and is an error.

use crate::Error;

/// A field, by its number, for which a file has no column, and the error that says so.
pub(crate) type Lack = (usize, Error);

/// The fields that every table so far has lacked, unless there has been no table.
#[derive(Default)]
pub(crate) struct Unfound(Option<Vec<Lack>>);

impl Unfound {
    /// Takes what one more table lacks.
    pub(crate) fn add(&mut self, lacks: Vec<Lack>) {
        match &mut self.0 {
            Some(so_far) => so_far.retain(|(field, _)| lacks.iter().any(|(own, _)| own == field)),
            None => self.0 = Some(lacks),
        }
    }

    /// To be called once no more tables can follow.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        self.0.take().into_iter().flatten().next().map_or(Ok(()), |(_, error)| Err(error))
    }
}
