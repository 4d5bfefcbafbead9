//! The lines and the labels of the rows that a user leaves out.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::Serialize;

/// Lines such as `1-3,17`, counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LineNumbers(Vec<RangeInclusive<u64>>);

impl LineNumbers {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, line: u64) -> bool {
        self.0.iter().any(|range| range.contains(&line))
    }
}

impl FromStr for LineNumbers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<LineNumbers, Self::Err> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let first = first.trim().parse().ok().filter(|&first| first > 0)?;
            let last = if last.trim().is_empty() { u64::MAX } else { last.trim().parse().ok()? };
            (first <= last).then_some(first..=last)
        };
        let ranges = text.split(',').map(range).collect::<Option<_>>();
        ranges.map(LineNumbers).ok_or("give lines from 1 and ranges of them, as in `1-3,17,90-`")
    }
}

/// The text of a cell. A `*` at either end stands for any text there.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Label(String);

impl Label {
    /// Whether one of a row's cells has this label. The empty label means only the first cell.
    pub(crate) fn matches<'a>(&self, cells: impl Iterator<Item = &'a [u8]>) -> bool {
        let (has_prefix, has_suffix) = (self.0.starts_with('*'), self.0.ends_with('*'));
        let text = self.0.trim_matches('*').as_bytes();
        let mut cells = cells.take(if self.0.is_empty() { 1 } else { usize::MAX });
        cells.any(|cell| match (cell.trim_ascii(), has_prefix, has_suffix) {
            (cell, false, false) => cell == text,
            (cell, true, false) => cell.ends_with(text),
            (cell, false, true) => cell.starts_with(text),
            (cell, true, true) => memchr::memmem::find(cell, text).is_some(),
        })
    }
}

impl From<String> for Label {
    fn from(text: String) -> Label {
        Label(text)
    }
}
