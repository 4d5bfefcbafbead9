//! Bounds a header before the library reads it, which would reserve whatever size it claims, and
//! takes twice as long for each level of brackets. It also takes every header for UTF-8.

use crate::Error;
use crate::source::Source;

pub(in crate::table) const MAGIC: &[u8] = b"\x93NUMPY";

const MAX_BYTES: usize = 1 << 20;
/// Each level of records takes two.
const MAX_BRACKETS: usize = 12;

/// The magic, the version, and from version 2 on the four bytes of the length.
const PREFIX_BYTES: usize = 12;

/// Takes the header, as the format's third version has it: in UTF-8, where earlier ones have Latin-1.
/// If the file has no header, this takes enough bytes for the library to report that.
pub(super) fn take(source: &mut Source) -> Result<Vec<u8>, Error> {
    let prefix = source.peek(PREFIX_BYTES)?;
    let (start, length) = match prefix.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (PREFIX_BYTES - 2, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[_, _, a, b, c, d]) => (PREFIX_BYTES, u32::from_le_bytes([a, b, c, d])),
        _ => return Ok(prefix),
    };
    let cause = if length as usize > MAX_BYTES {
        format!("its header is longer than {} MiB", MAX_BYTES >> 20)
    } else if depth(&source.peek(start + length as usize)?[start..]) > MAX_BRACKETS {
        format!("its header nests brackets more than {MAX_BRACKETS} deep")
    } else {
        let header = source.take_items(1, start + length as usize)?;
        if !matches!(header[MAGIC.len()], 1 | 2) || header.len() < start + length as usize {
            return Ok(header);
        }
        let text: String = header[start..].iter().copied().map(char::from).collect();
        return Ok([MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat());
    };
    Err(Error::of_file(&source.name, cause))
}

/// How deep a Python literal's brackets go, outside its strings.
fn depth(literal: &[u8]) -> usize {
    let (mut bytes, mut quote, mut open, mut deepest) = (literal.iter(), None, 0usize, 0);
    while let Some(&byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', Some(_)) => _ = bytes.next(),
            (_, Some(opening)) => quote = quote.filter(|_| byte != opening),
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'(' | b'[' | b'{', None) => open += 1,
            (b')' | b']' | b'}', None) => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}
