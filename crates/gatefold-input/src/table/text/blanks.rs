//! Splits a line at runs of spaces and tabs.

use super::fields::Copied;

/// Adds a line's fields. One in quotes or square brackets stays whole, and loses them.
pub(super) fn push_fields(line: &[u8], fields: &mut Copied, unescaped: &mut Vec<u8>) {
    // Once one is not closed, no later one is, and looking again would take quadratic time.
    let (mut rest, mut quotes_close, mut brackets_close) = (line.trim_ascii(), true, true);
    while let Some(first) = rest.first() {
        let mut enclosed = None;
        if *first == b'"' && quotes_close {
            enclosed = unquote(rest, unescaped).map(|length| (&unescaped[..], length));
            quotes_close = enclosed.is_some();
        } else if *first == b'[' && brackets_close {
            let end = memchr::memchr_iter(b']', rest).find(|&at| ends_field(rest, at));
            enclosed = end.map(|end| (&rest[1..end], end + 1));
            brackets_close = enclosed.is_some();
        }
        let (field, length) = enclosed.unwrap_or_else(|| {
            let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
            (&rest[..length], length)
        });
        if *first == b'"' && quotes_close {
            fields.push_unescaped(field);
        } else {
            fields.push(field);
        }
        rest = rest[length..].trim_ascii_start();
    }
}

/// Copies what the quotes at the start hold, and returns the length with them. Servers write a
/// quote inside as `\"`, and pandas as `""`.
fn unquote(text: &[u8], inside: &mut Vec<u8>) -> Option<usize> {
    inside.clear();
    let mut from = 1;
    loop {
        let at = from + memchr::memchr2(b'"', b'\\', &text[from..])?;
        inside.extend(&text[from..at]);
        let length = match text[at..] {
            [b'\\', b'"' | b'\\', ..] | [b'"', b'"', ..] => 2,
            [b'"', ..] if ends_field(text, at) => return Some(at + 1),
            _ => 1,
        };
        from = at + length;
        inside.push(text[from - 1]);
    }
}

fn ends_field(text: &[u8], at: usize) -> bool {
    text.get(at + 1).is_none_or(u8::is_ascii_whitespace)
}
