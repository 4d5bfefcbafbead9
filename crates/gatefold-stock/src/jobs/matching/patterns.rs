//! The patterns of `match`, from the command line and from files.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gatefold_input::Options;

use crate::request::{Request, Usage};

const MAX_PATTERN_BYTES: usize = 256;
const MAX_FILE_BYTES: u64 = 256 << 20;

/// The value of one `-e` or `-f`.
pub(super) enum Source {
    Text(OsString),
    File(PathBuf),
}

fn checked(pattern: &[u8]) -> Result<Vec<u8>, String> {
    match pattern.len() {
        0 => Err("a pattern cannot be empty".to_owned()),
        1..=MAX_PATTERN_BYTES => Ok(pattern.to_vec()),
        bytes => {
            Err(format!("a pattern has at most {MAX_PATTERN_BYTES} bytes, and this has {bytes}"))
        }
    }
}

fn read_patterns(path: &Path, options: &Options) -> Result<Vec<Vec<u8>>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = if path == "-" {
        io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
    };
    if read.with_context(|| format!("cannot read {name}"))? as u64 > MAX_FILE_BYTES {
        bail!("{name}: a file of patterns has at most {} MiB", MAX_FILE_BYTES >> 20);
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
        checked(line).map_err(|cause| anyhow::anyhow!("{name}, line {number}: {cause}"))
    };
    (1..).zip(lines).map(pattern).collect()
}

/// Every pattern, in the order given.
pub(super) fn patterns(sources: &[Source], request: &Request) -> Result<Vec<Vec<u8>>> {
    let mut patterns = Vec::new();
    for source in sources {
        match source {
            Source::Text(text) => patterns.push(checked(text.as_encoded_bytes()).map_err(Usage)?),
            Source::File(path) => {
                request.check_extra_input(path)?;
                patterns.extend(read_patterns(path, &request.options)?);
            }
        }
    }
    Ok(patterns)
}
