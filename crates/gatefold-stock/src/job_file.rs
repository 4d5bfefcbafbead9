//! A stock job's source, sized for a request.

/// The name of the constant that holds the table's capacity, in a job that can be sliced.
pub(crate) const CAPACITY: &str = "CAPACITY";

/// A job file, and values for its `const` and `type` items.
pub struct JobFile {
    /// The name that reports and errors use for the job.
    pub name: &'static str,
    /// The job's Rust source.
    pub source: &'static str,
    /// Overrides of its `const` and `type` items, as `-D` would give them.
    pub defines: Vec<(&'static str, String)>,
    /// Whether the job's logic grows with its table, and the stock job could load half of the table
    /// at a time instead.
    pub can_be_halved: bool,
    /// Whether a table that is too large can be loaded in slices, one pass each.
    pub can_be_sliced: bool,
    /// How many rows its options give for all passes together, if that is not the table's capacity.
    pub rows: Option<usize>,
}

impl JobFile {
    /// Creates a job file with no overrides.
    pub fn new(name: &'static str, source: &'static str) -> JobFile {
        JobFile {
            name,
            source,
            defines: Vec::new(),
            can_be_halved: false,
            can_be_sliced: false,
            rows: None,
        }
    }

    /// Overrides one `const` or `type` item.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> JobFile {
        self.defines.push((name, value.to_string()));
        self
    }

    /// Overrides an item if `value` is given, and otherwise keeps the file's default.
    pub(crate) fn with_optional(self, name: &'static str, value: Option<impl ToString>) -> JobFile {
        value.into_iter().fold(self, |file, value| file.with(name, value))
    }

    /// Sizes the job's table for slices of this many rows.
    pub fn sliced(mut self, rows: usize) -> JobFile {
        self.defines.retain(|&(name, _)| name != CAPACITY);
        self.with(CAPACITY, rows)
    }
}
