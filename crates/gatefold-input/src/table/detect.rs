//! Tells a table's format from its first bytes, or from its name where they cannot.

use std::path::Path;

use serde::de::IgnoredAny;

use super::arrow::ipc;
use super::json::push_with_nulls;
use super::scan::filled_lines;
use super::{npy, sequences, workbook};
use crate::compression::is_packed;
use crate::source::Source;
use crate::{Error, Options, TableFormat};

/// How many bytes are looked at.
const SNIFFED_BYTES: usize = 4096;

pub(super) const PARQUET_MAGIC: &[u8] = b"PAR1";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Every binary format has a control character among so many of its first bytes.
const SIGNATURE_BYTES: usize = 32;

const EXPORT: &str = "export its table as Parquet or CSV";

/// Formats that are not read: where each has which signature, what it is, and what to do about it.
const FOREIGN: [(usize, &[u8], &str, &str); 18] = [
    (0, b"ORC", "an ORC file", "convert it to Parquet"),
    (0, b"Obj\x01", "an Avro file", "convert it to Parquet"),
    (0, b"FEA1", "a Feather file of version 1", "save it as version 2, or as Parquet"),
    (0, b"PARE", "an encrypted Parquet file", "decrypt it"),
    (0, b"SQLite format 3\0", "an SQLite database", EXPORT),
    (8, b"DUCK", "a DuckDB database", EXPORT),
    (4, b"Standard Jet DB", "an Access database", EXPORT),
    (4, b"Standard ACE DB", "an Access database", EXPORT),
    (0, b"\x89HDF\r\n\x1a\n", "an HDF5 file", "save its data set as .npy or Parquet"),
    (0, b"CDF", "a NetCDF file", "save its variable as .npy or Parquet"),
    (0, b"\x80\x02", "a Python pickle", EXPORT),
    (0, b"\x80\x03", "a Python pickle", EXPORT),
    (0, b"\x80\x04\x95", "a Python pickle", EXPORT),
    (0, b"\x80\x05\x95", "a Python pickle", EXPORT),
    (0, b"X\n\0\0\0", "an R object", EXPORT),
    (0, b"RDX", "an R workspace", EXPORT),
    (12, b"\xc2\xea\x81\x60", "a SAS data set", EXPORT),
    (0, ZIP_MAGIC, "a zip archive", "unpack it"),
];

/// The unsupported formats whose signature is plain text, in upper or lower case.
const FOREIGN_TEXT: [(&str, &str, &str); 6] = [
    ("<stata_dta>", "a Stata file", EXPORT),
    ("$FL2@(#)", "an SPSS file", EXPORT),
    ("MATLAB 5.0 MAT-file", "a MATLAB file", "save its matrix as .npy or CSV"),
    ("MATLAB 7.3 MAT-file", "a MATLAB file", "save its matrix as .npy or CSV"),
    ("<?xml ", "XML", "save its table as CSV"),
    ("<!DOCTYPE html", "a web page", "save its table as CSV"),
];

/// The format of a source that is not yet decoded, if it is a binary one.
pub(super) fn binary(source: &mut Source) -> Result<Option<TableFormat>, Error> {
    let start = source.peek(SNIFFED_BYTES)?;
    let name = Path::new(&*source.name);
    let name = if is_packed(name) { name.with_extension("") } else { name.to_owned() };
    // A heading could start with the letters of a signature, but no control character would follow.
    let is_binary = start.iter().take(SIGNATURE_BYTES).any(is_control);
    Ok(Some(match () {
        () if is_binary && start.starts_with(PARQUET_MAGIC) => TableFormat::Parquet,
        () if is_binary && start.starts_with(ipc::FILE_MAGIC) => TableFormat::Arrow,
        () if start.starts_with(npy::MAGIC) => TableFormat::Npy,
        // Raw records could start with a shorter signature by chance.
        () if is_named_raw(&name) => TableFormat::Raw,
        () if start.starts_with(ipc::CONTINUATION) => TableFormat::Arrow,
        () if is_workbook(&start, &name) => TableFormat::Excel,
        () => {
            let Some((what, advice)) = foreign(&start, is_binary) else { return Ok(None) };
            let cause = format!("this is {what}, a format that is not read; {advice}");
            return Err(Error::of_file(&source.name, cause));
        }
    }))
}

/// Whether a file is a workbook, or another office document that starts as one does.
fn is_workbook(start: &[u8], name: &Path) -> bool {
    let members = ["[Content_Types].xml", "_rels/", "docProps/", "xl/", "opendocument"];
    start.starts_with(workbook::COMPOUND_MAGIC)
        || members.iter().any(|member| has_member(start, member))
        || start.starts_with(ZIP_MAGIC) && ends_in(name, &["xlsx", "xlsm", "xlsb", "ods"])
}

/// A zip archive names its first members near its start.
fn has_member(start: &[u8], name: &str) -> bool {
    start.starts_with(ZIP_MAGIC) && memchr::memmem::find(start, name.as_bytes()).is_some()
}

/// What a file is and what to do about it, if its format is known but not read.
fn foreign(start: &[u8], is_binary: bool) -> Option<(&'static str, &'static str)> {
    if has_member(start, ".npy") {
        return Some(("an .npz archive", "unzip it, and give one of its .npy arrays"));
    }
    let by_text = FOREIGN_TEXT.iter().find(|(signature, ..)| {
        start
            .get(..signature.len())
            .is_some_and(|own| own.eq_ignore_ascii_case(signature.as_bytes()))
    });
    let by_bytes = FOREIGN.iter().find(|(at, signature, ..)| {
        is_binary && start.get(*at..).is_some_and(|own| own.starts_with(signature))
    });
    by_text
        .map(|&(_, what, advice)| (what, advice))
        .or(by_bytes.map(|&(.., what, advice)| (what, advice)))
}

/// The format of a decoded source, if it is not one with delimiters or blanks between its fields.
pub(super) fn text(source: &mut Source, options: &Options) -> Result<Option<TableFormat>, Error> {
    let start = source.peek(SNIFFED_BYTES)?;
    let controls =
        start.iter().filter(|&byte| is_control(byte) && Some(*byte) != options.delimiter);
    if controls.count() > 1 + start.len() / 32 {
        let cause = "this is neither text nor a binary table of a known kind; for packed records give \
             `--input-format raw`, and for UTF-16 without a byte-order mark `--encoding utf-16le`";
        return Err(Error::of_file(&source.name, cause));
    }
    let is_sequences = sequences::is_start(&start, start.len() == SNIFFED_BYTES);
    Ok(if is_sequences { Some(TableFormat::Sequences) } else { json(&start) })
}

/// Which kind of JSON a text starts with, if any. A log's lines may start with a bracket too.
fn json(start: &[u8]) -> Option<TableFormat> {
    let is_cut = start.len() == SNIFFED_BYTES;
    // A value that is cut in two could look malformed.
    let end =
        memchr::memrchr(b',', start).filter(|_| is_cut).map_or(start.len(), |comma| comma + 1);
    let mut text = Vec::new();
    push_with_nulls(&start[..end], &mut text);
    // The error says whether the text is only incomplete.
    let parse = |json: &[u8]| {
        serde_json::from_slice::<IgnoredAny>(json).map(drop).map_err(|error| error.is_eof())
    };
    let mut lines = filled_lines(&text).map(|(_, line)| line.trim_ascii());
    let (first, second) = (lines.next()?, lines.next());
    let (is_whole, goes_on) = (parse(first).is_ok(), parse(first) == Err(true));
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (marks.next()?, marks.next()?) {
        (b'{', b'"' | b'}') if goes_on && second.is_some() => Some(TableFormat::Json),
        (b'{', b'"' | b'}') => Some(TableFormat::Jsonl),
        (b'[', b'{') => Some(TableFormat::Json),
        (b'[', b'[' | b']') if is_whole || goes_on => Some(TableFormat::Json),
        (b'[', _) if first.contains(&b',') && (is_whole || (goes_on && second.is_none())) => {
            Some(TableFormat::Jsonl)
        }
        (b'[', _) if goes_on && parse(&text) != Err(false) => Some(TableFormat::Json),
        // JSON below a stray line would otherwise be split at its commas. That line is an error.
        _ => {
            let line = second?;
            let is_object = line.starts_with(b"{") && line.contains(&b',') && parse(line).is_ok();
            let opens = matches!(line, b"[" | b"{") || line.starts_with(b"[{\"");
            (is_object || opens).then_some(TableFormat::Jsonl)
        }
    }
}

pub(super) fn is_named_raw(path: &Path) -> bool {
    ends_in(path, &["bin", "raw"])
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Whether text has no use for this byte. Logs may have the escapes that colour a terminal.
fn is_control(byte: &u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != 0x1b
}
