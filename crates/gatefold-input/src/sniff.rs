//! Tells from a file's first bytes that it is not the text that a job would take it for.
//!
//! A finding is only ever a reason to stop, so a wrong one cannot give a wrong result.

use std::path::Path;

use crate::compression::Compression;
use crate::{Encoding, wide};

/// How many bytes are looked at.
pub(crate) const SNIFFED_BYTES: usize = 4096;

/// What a job can make sense of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Text,
    /// Any bytes, unless they hide text that a search would then miss.
    Bytes,
}

const ARCHIVES: [(&[u8], &str); 10] = [
    (b"PK\x03\x04", "zip"),
    (b"PK\x05\x06", "zip"),
    (b"PK\x07\x08", "zip"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"MSCF\0\0\0\0", "cabinet"),
    (b"!<arch>\n", "ar"),
    (b"0707010", "cpio"),
    (b"0707020", "cpio"),
    (b"0707070", "cpio"),
];

const COMPRESSIONS: [(&[u8], &str); 10] = [
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"\x02\x21\x4c\x18", "LZ4"),
    (b"\x1f\x9d", "`compress`"),
    (b"\x5d\0\0", "LZMA"),
    (b"LZIP\x01", "lzip"),
    (b"\x89LZO", "lzop"),
    (b"\xff\x06\0\0sNaPpY", "Snappy"),
    (b"\x78\x01", "zlib"),
    (b"\x78\x9c", "zlib"),
    (b"\x78\xda", "zlib"),
];

/// The endings of compressed files that have no signature.
const UNSIGNED_COMPRESSIONS: [&str; 5] = ["br", "snappy", "deflate", "lz4", "lzo_deflate"];

/// Formats that keep their text compressed or in pieces.
const DOCUMENTS: [(&[u8], &str); 5] = [
    (b"\xd0\xcf\x11\xe0", "an Office document"),
    (b"PAR1", "a Parquet table"),
    (b"ORC", "an ORC table"),
    (b"Obj\x01", "an Avro table"),
    (b"ARROW1\0", "an Arrow table"),
];

/// Why a file with this start, after decompression, cannot be read, if it cannot. `encoding` is the
/// one that its mark or the user names.
pub(crate) fn objection(
    name: &str,
    start: &[u8],
    encoding: Option<Encoding>,
    expected: Expected,
) -> Option<String> {
    let has_controls = start.iter().fold(false, |any, &byte| any | is_control(byte));
    let is_utf8 = str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
    let is_undecodable = !is_utf8 && encoding.is_none_or(Encoding::is_utf8);
    if start.starts_with(b"%PDF-1.") || start.starts_with(b"%PDF-2.") {
        return Some(
            "this is a PDF document, not plain text; convert it, as `pdftotext` does".into(),
        );
    } else if start.starts_with(b"!<arch>\n") {
        return container(name, start);
    } else if !has_controls && !is_undecodable {
        return None;
    } else if let Some(order) = wide::utf32_order(start) {
        return Some(format!(
            "this is UTF-32, an encoding that is not read; `iconv -f UTF-32{order} -t UTF-8` converts it"
        ));
    } else if encoding.is_some_and(Encoding::is_utf16) && !is_tar(start) {
        return None;
    }
    let unmarked = || {
        let label = wide::utf16_label(start, has_controls, is_undecodable)?;
        // Shift JIS and GBK have two bytes to a character too, but no control characters.
        let other = if has_controls { "" } else { ", or another such as `shift_jis` or `gbk`" };
        Some(format!(
            "this looks like UTF-16 without a byte-order mark; give `--encoding {label}`{other}"
        ))
    };
    let binary = || {
        (expected == Expected::Text && is_binary(start, is_undecodable))
            .then(|| "this is a binary file, not text; leave it out of the inputs".to_owned())
    };
    container(name, start).or_else(unmarked).or_else(binary)
}

fn container(name: &str, start: &[u8]) -> Option<String> {
    let find = |kinds: &[(&[u8], &'static str)]| {
        kinds.iter().find(|(signature, _)| start.starts_with(signature)).map(|&(_, kind)| kind)
    };
    let ending = Path::new(name).extension().and_then(|ending| ending.to_str());
    let by_ending = ending.filter(|ending| UNSIGNED_COMPRESSIONS.contains(ending));
    if let Some(kind) = is_tar(start).then_some("tar").or_else(|| find(&ARCHIVES)) {
        let document = if kind == "zip" { ", or if it is a document, save it as text" } else { "" };
        Some(format!("this is an archive ({kind}); unpack it and name the folder{document}"))
    } else if Compression::of(start).is_some() {
        Some("this is compressed twice; decompress it once".to_owned())
    } else if let Some(kind) = find(&COMPRESSIONS).or(by_ending) {
        Some(format!(
            "this is compressed ({kind}), but not with gzip, zstd, bzip2 or xz; decompress it"
        ))
    } else {
        // A text could start with the same letters, but no control character would follow.
        let kind =
            find(&DOCUMENTS).filter(|_| start.iter().take(32).any(|&byte| is_control(byte)))?;
        Some(format!("this is {kind}, which is binary and not text; export its text"))
    }
}

/// Old tar files have no signature, but every header has a checksum, in which that field counts as spaces.
fn is_tar(start: &[u8]) -> bool {
    const CHECKSUM: std::ops::Range<usize> = 148..156;
    let Some(header) = start.get(..512) else { return false };
    let summed = |(at, &byte)| u32::from(if CHECKSUM.contains(&at) { b' ' } else { byte });
    let written = String::from_utf8_lossy(&header[CHECKSUM]);
    u32::from_str_radix(written.trim_matches([' ', '\0']), 8)
        == Ok(header.iter().enumerate().map(summed).sum())
}

/// Whether text has no use for this byte. What a terminal shows may have bells, backspaces and escapes.
fn is_control(byte: u8) -> bool {
    (byte < 0x07) | (0x0e..0x20).contains(&byte) & (byte != 0x1b)
}

/// A text may have a few kinds of control character as separators or padding, but not many.
fn is_binary(start: &[u8], is_undecodable: bool) -> bool {
    let controls = || start.iter().filter(|&&byte| is_control(byte));
    let kinds = controls().fold(0u32, |kinds, byte| kinds | 1 << byte).count_ones();
    let is_frequent = controls().count() > start.len() / 64;
    let has_zeros = start.contains(&0);
    // A bright picture has control characters only in its header.
    is_undecodable && has_zeros && kinds > 1
        || is_frequent && (kinds > 4 || is_undecodable && (kinds > 1 || has_zeros))
}
