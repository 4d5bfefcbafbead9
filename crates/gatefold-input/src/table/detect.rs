//! Tells a table's format from its first bytes, or from its name where they cannot.

use std::path::Path;

use serde::de::IgnoredAny;

use super::scan::filled_lines;
use crate::compression::is_packed;
use crate::source::Source;
use crate::{Error, Options, TableFormat};

/// How many bytes are looked at.
const SNIFFED_BYTES: usize = 4096;

pub(super) const PARQUET_MAGIC: &[u8] = b"PAR1";

/// The format of a source that is not yet decoded, if it is a binary one.
pub(super) fn binary(source: &mut Source) -> Result<Option<TableFormat>, Error> {
    let start = source.peek(SNIFFED_BYTES)?;
    let name = Path::new(&*source.name);
    let name = if is_packed(name) { name.with_extension("") } else { name.to_owned() };
    // A heading could start with these letters, but no control character would follow.
    Ok(if start.starts_with(PARQUET_MAGIC) && start.iter().take(16).any(is_control) {
        Some(TableFormat::Parquet)
    } else if start.starts_with(b"\x93NUMPY") {
        Some(TableFormat::Npy)
    } else {
        ends_in(&name, &["bin", "raw"]).then_some(TableFormat::Raw)
    })
}

/// The format of a decoded source, if it is not one with delimiters or blanks between its fields.
pub(super) fn text(source: &mut Source, options: &Options) -> Result<Option<TableFormat>, Error> {
    let start = source.peek(SNIFFED_BYTES)?;
    let controls =
        start.iter().filter(|&byte| is_control(byte) && Some(*byte) != options.delimiter);
    let is_json = |number, first: &[u8]| {
        let line = filled_lines(&start).nth(number).map_or(&[][..], |(_, line)| line.trim_ascii());
        line.starts_with(first)
            && line.contains(&b',')
            && serde_json::from_slice::<IgnoredAny>(line).is_ok()
    };
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    let cause = match (marks.next(), marks.next()) {
        _ if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") => {
            "this is a workbook or a zip archive; save its sheet as CSV, or unpack it"
        }
        _ if controls.count() > 1 + start.len() / 32 => {
            "this is neither text nor a binary table of a known kind; for packed records give \
             `--input-format raw`, and for UTF-16 without a byte-order mark `--encoding utf-16le`"
        }
        (Some(b'{'), Some(b'"' | b'}')) => return Ok(Some(TableFormat::Jsonl)),
        (Some(b'['), second) if second == Some(&b'{') || is_json(0, b"[") => {
            "this is a JSON array, but a table has one JSON object on each line; \
             `jq -c '.[]'` makes that of an array of objects"
        }
        // Objects below a stray line would otherwise be split at their commas.
        _ => return Ok(is_json(1, b"{").then_some(TableFormat::Jsonl)),
    };
    Err(Error::of_file(&source.name, cause))
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Whether text has no use for this byte. Logs may have the escapes that colour a terminal.
fn is_control(byte: &u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != 0x1b
}
