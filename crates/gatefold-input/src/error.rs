//! What can be wrong with an input.

use std::io;

/// How many characters of a user's text an error repeats.
const QUOTED_CHARS: usize = 60;

/// How many names an error lists.
const LISTED_NAMES: usize = 50;

/// What to do about text that is not UTF-8.
pub(crate) const ENCODING_HINT: &str =
    "if the file has another encoding, name it with `--encoding`, as in `--encoding latin1`";

/// What overrules every finding about the contents of a text.
pub(crate) const RAW_HINT: &str = "`--input-format raw` takes any file's bytes as they are";

/// Why an input could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An option has a value that cannot be used.
    #[error("{0}")]
    Option(String),
    /// A file could not be opened, read or decompressed.
    #[error("{file}: {cause}")]
    Io {
        /// The file's name.
        file: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// A text cannot be cut into words.
    #[error("{file}, byte offset {offset}: {cause}")]
    Text {
        /// The file's name.
        file: String,
        /// The place, from 0, after decompression.
        offset: u64,
        /// What is wrong there.
        cause: String,
    },
    /// A table's header or one of its rows is wrong as a whole, or a line of FASTA or FASTQ is.
    #[error("{file}, line {line}: {cause}")]
    Row {
        /// The file's name.
        file: String,
        /// The line, from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// A table's cell does not suit its field.
    #[error("{file}, line {line}, column {}: {cause}", quoted(.column.as_bytes()))]
    Cell {
        /// The file's name.
        file: String,
        /// The line, from 1, on which the row starts.
        line: u64,
        /// The column's heading.
        column: String,
        /// What is wrong there.
        cause: String,
    },
    /// A row of a binary table, or a value in it, does not suit the job.
    #[error("{file}, row {row} (from 0){}: {cause}", in_column(.column))]
    Record {
        /// The file's name.
        file: String,
        /// The row, from 0.
        row: u64,
        /// The column's heading.
        column: Option<String>,
        /// What is wrong there.
        cause: String,
    },
}

impl Error {
    /// Wraps an I/O error with the file that it concerns, for `map_err`.
    pub(crate) fn at(file: impl ToString) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { file: file.to_string(), cause }
    }

    /// Says what is wrong with a file as a whole.
    pub(crate) fn of_file(file: impl ToString, cause: impl ToString) -> Error {
        Error::at(file)(io::Error::other(cause.to_string()))
    }
}

fn in_column(heading: &Option<String>) -> String {
    heading.iter().map(|name| format!(", column {}", quoted(name.as_bytes()))).collect()
}

/// A user's text in backquotes, cut short and without control characters that a terminal obeys.
pub(crate) fn quoted(text: &[u8]) -> String {
    let mut shown = String::from("`");
    for (count, letter) in String::from_utf8_lossy(text).chars().enumerate() {
        if count == QUOTED_CHARS {
            shown.push_str("...");
            break;
        } else if letter.is_control() {
            shown.extend(letter.escape_debug());
        } else {
            shown.push(letter);
        }
    }
    shown + "`"
}

/// Names in backquotes, for a message.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(LISTED_NAMES).map(|name| quoted(name.as_ref().as_bytes()));
    let list = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(LISTED_NAMES) {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}
