//! A stock job's source, sized for a request.

/// The constant that holds the size of the table, in a job that can be sliced.
pub(crate) const CAPACITY: &str = "CAPACITY";

/// A job file, and values for its `const` and `type` items.
pub struct JobFile {
    /// What reports and errors call it.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
    /// The values.
    pub defines: Vec<(&'static str, String)>,
    /// Whether its logic grows with its table, of which it could take half at a time.
    pub can_be_halved: bool,
    /// Whether a table that is too large can be loaded in slices, one pass each.
    pub can_be_sliced: bool,
}

impl JobFile {
    /// A file with its own values.
    pub fn new(name: &'static str, source: &'static str) -> JobFile {
        JobFile { name, source, defines: Vec::new(), can_be_halved: false, can_be_sliced: false }
    }

    /// Gives one of its items a value.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> JobFile {
        self.defines.push((name, value.to_string()));
        self
    }

    /// Leaves the file's own value where there is none.
    pub(crate) fn with_any(self, name: &'static str, value: Option<impl ToString>) -> JobFile {
        value.into_iter().fold(self, |file, value| file.with(name, value))
    }

    /// The job for slices of this many rows.
    pub fn sliced(self, rows: usize) -> JobFile {
        self.with(CAPACITY, rows)
    }
}
