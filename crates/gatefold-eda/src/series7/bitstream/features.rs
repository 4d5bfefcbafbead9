//! FASM, the text that lists which features of which tiles a design turns on.
//!
//! A line is `TILE.FEATURE`, `TILE.FEATURE[3]` or `TILE.FEATURE[3:0] = 4'b1010`, and `#` starts a
//! comment. That is the part of the format that nextpnr and the database use.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::Error;

/// For each feature, the indices that are on. One without indices has the index 0.
#[derive(Debug, Default, PartialEq)]
pub(in crate::series7) struct Features(BTreeMap<String, BTreeSet<usize>>);

impl Features {
    pub fn parse(text: &str) -> Result<Features, Error> {
        let mut features = Features::default();
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        for line in lines.filter(|line| !line.is_empty()) {
            let unreadable = || Error::Unexpected(format!("`{line}` is no line of FASM"));
            let (name, indices) = parse_line(line).ok_or_else(unreadable)?;
            features.0.entry(name.to_owned()).or_default().extend(indices);
        }
        Ok(features)
    }

    pub fn enable(&mut self, feature: String, index: usize) {
        self.0.entry(feature).or_default().insert(index);
    }

    /// Turns on these indices of a feature, and turns off its others.
    pub fn replace(&mut self, feature: String, indices: impl IntoIterator<Item = usize>) {
        self.0.insert(feature, indices.into_iter().collect());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().flat_map(|(name, on)| on.iter().map(move |&index| (name.as_str(), index)))
    }
}

fn parse_line(line: &str) -> Option<(&str, Vec<usize>)> {
    let (target, digits) = match line.split_once('=') {
        Some((target, value)) => (target.trim_end(), value.split_once("'b")?.1),
        None => (line, "1"),
    };
    let (name, range) = match target.strip_suffix(']') {
        Some(indexed) => indexed.split_once('[')?,
        None => (target, "0"),
    };
    let (high, low) = range.split_once(':').unwrap_or((range, range));
    let (high, low): (usize, usize) = (high.parse().ok()?, low.parse().ok()?);
    let fits = digits.len() <= high.checked_sub(low)?.saturating_add(1);
    let is_binary = digits.bytes().all(|digit| matches!(digit, b'0' | b'1'));
    let on = digits.bytes().rev().zip(low..=high).filter(|&(digit, _)| digit == b'1');
    (fits && is_binary && name.contains('.')).then(|| (name, on.map(|(_, index)| index).collect()))
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, on) in &self.0 {
            match on.last() {
                None => {}
                Some(0) => writeln!(f, "{name}")?,
                Some(&high) => {
                    let digit = |index| if on.contains(&index) { '1' } else { '0' };
                    let digits: String = (0..=high).rev().map(digit).collect();
                    writeln!(f, "{name}[{high}:0] = {}'b{digits}", high + 1)?;
                }
            }
        }
        Ok(())
    }
}
