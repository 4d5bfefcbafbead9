//! Reads a table's header, and finds a job's columns in it.

use csv::{ByteRecord, ReaderBuilder};

use crate::error::{ENCODING_HINT, quoted};

/// The delimiters that are tried. Of equally good ones, the first wins.
pub(crate) const DELIMITERS: &[u8] = b",;\t";

/// How many headings an error lists.
const LISTED: usize = 50;

pub(crate) struct Header {
    pub(crate) delimiter: u8,
    pub(crate) headings: Vec<String>,
}

impl Header {
    /// Splits the header at whichever of `delimiters` it holds most often outside quotes.
    pub(crate) fn parse(text: &[u8], delimiters: &[u8]) -> Result<Header, String> {
        if str::from_utf8(text).is_err() {
            return Err(format!("invalid UTF-8 in the header; {ENCODING_HINT}"));
        }
        let unquoted = text.split(|&byte| byte == b'"').step_by(2).flatten();
        let uses = |&delimiter: &&u8| unquoted.clone().filter(|&byte| byte == delimiter).count();
        let delimiter = delimiters.iter().rev().max_by_key(uses).copied().unwrap_or(b',');
        let record = parser(text, delimiter).into_byte_records().flatten().next();
        let headings = record.iter().flat_map(ByteRecord::iter);
        let headings = headings.map(|name| String::from_utf8_lossy(name).trim().to_owned());
        Ok(Header { delimiter, headings: headings.collect() })
    }

    /// The column's position. Case is ignored, unless only case tells two headings apart.
    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        let (name, lower) = (name.trim(), name.trim().to_lowercase());
        let mut found: Vec<usize> = (0..self.headings.len()).collect();
        found.retain(|&at| self.headings[at].to_lowercase() == lower);
        if found.iter().any(|&at| self.headings[at] == name) {
            found.retain(|&at| self.headings[at] == name);
        }
        let name = quoted(name.as_bytes());
        match found[..] {
            [only] => Ok(only),
            [] => Err(format!("there is no column {name}; the header has {}", self.list())),
            [first, second, ..] => Err(format!(
                "{name} could be column {} or column {}; rename one of them",
                first + 1,
                second + 1
            )),
        }
    }

    /// Whether any heading is this name, in any case.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.headings.iter().any(|heading| heading.to_lowercase() == name.trim().to_lowercase())
    }

    pub(crate) fn list(&self) -> String {
        let shown = self.headings.iter().take(LISTED).map(|name| quoted(name.as_bytes()));
        let list = shown.collect::<Vec<_>>().join(", ");
        match self.headings.len().saturating_sub(LISTED) {
            0 => list,
            more => format!("{list} and {more} more"),
        }
    }
}

/// A parser that takes every row as it comes, since a chunk has no header to compare it with.
pub(crate) fn parser(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}
