//! Reads the patterns of `match`, and of any other job whose records are matches.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use gatefold_input::{MAX_TEXT_BYTES, Options, Spellings};

/// A copy of a pattern, if it has from 1 to `width` bytes.
pub(crate) fn checked(pattern: &[u8], width: usize) -> Result<Vec<u8>, String> {
    match pattern.len() {
        0 => Err("a pattern cannot be empty".to_owned()),
        bytes if bytes <= width => Ok(pattern.to_vec()),
        bytes => Err(format!("a pattern has at most {width} bytes, and this has {bytes}")),
    }
}

/// Reads a file with a pattern of at most `width` bytes on each line.
pub fn read_patterns(path: &Path, width: usize, options: &Options) -> Result<Vec<Vec<u8>>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = if path == "-" {
        io::stdin().take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes))
    };
    if read.with_context(|| format!("cannot read {name}"))? as u64 > MAX_TEXT_BYTES {
        bail!("{name}: a file of patterns has at most {} MiB", MAX_TEXT_BYTES >> 20);
    }
    if !options.is_raw() {
        bytes = gatefold_input::text(&name.to_string(), bytes, options.encoding)?.into_bytes();
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(|&byte| byte == end);
    let mut lines: Vec<&[u8]> =
        lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    if lines.is_empty() {
        bail!("{name}: there are no patterns in it");
    }
    let pattern = |(number, line)| {
        checked(line, width).map_err(|cause| anyhow::anyhow!("{name}, line {number}: {cause}"))
    };
    (1..).zip(lines).map(pattern).collect()
}

/// The options under which reading stops at text in which one of these patterns would be missed.
pub fn checking_spellings(patterns: &[Vec<u8>], options: &Options) -> Options {
    let spellings = if options.is_raw() { None } else { Spellings::of(patterns).map(Arc::new) };
    Options { spellings, ..options.clone() }
}
