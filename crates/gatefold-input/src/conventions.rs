//! What all files of one input must agree on, as each is read by itself.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::table::Headers;

/// The first currency sign that a column has shown.
pub(crate) type Currency = Arc<OnceLock<char>>;

#[derive(Debug, Default)]
pub(crate) struct Conventions {
    /// For each field.
    currencies: Mutex<Vec<Currency>>,
    /// The first file whose header puts the fields in another order than the job's.
    reordered: OnceLock<String>,
    /// The first file without a header, whose columns the fields take in the job's order.
    unnamed: OnceLock<String>,
    pub(crate) headers: Headers,
}

impl Conventions {
    pub(crate) fn currency(&self, field: usize) -> Currency {
        let mut all = self.currencies.lock().unwrap_or_else(PoisonError::into_inner);
        let fields = all.len().max(field + 1);
        all.resize_with(fields, Currency::default);
        all[field].clone()
    }

    pub(crate) fn add_reordered(&self, file: &str) -> Result<(), String> {
        self.reordered.get_or_init(|| file.to_owned());
        self.check_order()
    }

    pub(crate) fn add_unnamed(&self, file: &str) -> Result<(), String> {
        self.unnamed.get_or_init(|| file.to_owned());
        self.check_order()
    }

    /// The parts of a file that was split have the order of the first one's header.
    fn check_order(&self) -> Result<(), String> {
        let Some((reordered, unnamed)) = self.reordered.get().zip(self.unnamed.get()) else {
            return Ok(());
        };
        Err(format!(
            "{unnamed} has no header, and that of {reordered} has the columns in another order than \
             the job; choose the columns by their numbers, with `--column` or `--columns`"
        ))
    }
}
