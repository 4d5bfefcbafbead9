//! Goes through the members of a JSON object or the items of an array, without building either.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{ENCODING_HINT, quoted};
use crate::table::cell::Cell;
use crate::table::scan::is_line_end;

/// How deep objects are looked into.
const MAX_DEPTH: usize = 8;

/// A longer key, with those of the objects around it, makes no column.
const MAX_KEY_BYTES: usize = 4096;

/// Python writes a missing float as `NaN`, which JSON lacks.
pub(super) fn has_nan(json: &[u8]) -> bool {
    memchr::memmem::find(json, b"NaN").is_some()
}

/// Appends the JSON with `null` for each `NaN`.
pub(in crate::table) fn push_with_nulls(json: &[u8], text: &mut Vec<u8>) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for &byte in json {
        is_quoted = (is_quoted != (byte == b'"' && !is_escaped)) && !is_line_end(byte);
        is_escaped = byte == b'\\' && !is_escaped;
        text.push(byte);
        if !is_quoted && text.ends_with(b"NaN") {
            text.splice(text.len() - 3.., *b"null");
        }
    }
}

#[derive(Clone)]
pub(super) enum Value<'a> {
    Plain(Cell<'a>),
    /// A string that had escapes.
    Unescaped(String),
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn of(json: &'a str) -> Result<Value<'a>, String> {
        Ok(Value::Plain(match json.as_bytes() {
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Cell::String(text),
            [b'"', ..] => {
                let broken = |_| format!("{} has half a character", quoted(json.as_bytes()));
                return serde_json::from_str(json).map(Value::Unescaped).map_err(broken);
            }
            [b'[', ..] => Cell::Other("a list"),
            [b'{', ..] => Cell::Other("an object"),
            b"null" => Cell::Null,
            b"true" => Cell::Bool(true),
            b"false" => Cell::Bool(false),
            number => Cell::Literal(number),
        }))
    }

    #[inline]
    pub(super) fn cell(&self) -> Cell<'_> {
        match self {
            Value::Plain(cell) => *cell,
            Value::Unescaped(text) => Cell::String(text.as_bytes()),
        }
    }
}

pub(super) fn is_number(json: &str) -> bool {
    json.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

/// The length of a list that holds only numbers, truth values and nulls, unless it is empty.
pub(super) fn count_numbers(json: &str) -> Option<usize> {
    let inside = json.strip_prefix('[').filter(|inside| !inside.contains(['"', '[', '{']))?;
    (!inside.trim_start().starts_with(']')).then(|| inside.matches(',').count() + 1)
}

type EachMember<'a, 'json> = &'a mut dyn FnMut(&str, &'json str);

/// Gives `each` the key and the JSON of every member of a row's object, and of those inside it.
pub(super) fn members<'json>(
    row: &'json [u8],
    path: &mut String,
    each: EachMember<'_, 'json>,
) -> Result<(), String> {
    path.clear();
    Members { path, depth: 0, each }.read(text(row)?).map_err(|error| explain(row, "object", error))
}

/// Gives `each` the number and the JSON of every item of an array, and counts them.
pub(super) fn items<'json>(
    array: &'json [u8],
    each: &mut dyn FnMut(usize, &'json str),
) -> Result<usize, String> {
    let mut parser = serde_json::Deserializer::from_str(text(array)?);
    let count = parser.deserialize_seq(Items(each)).and_then(|count| parser.end().map(|()| count));
    count.map_err(|error| explain(array, "array", error))
}

fn text(json: &[u8]) -> Result<&str, String> {
    str::from_utf8(json).map_err(|_| format!("invalid UTF-8; {ENCODING_HINT}"))
}

fn explain(row: &[u8], kind: &str, error: serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
    let line = row.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1));
    let rest = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
    let place = if row.contains(&b'\n') { "row" } else { "line" };
    let (message, rest) = (message.escape_debug(), quoted(rest.unwrap_or_default()));
    format!("the {place} is not one JSON {kind}: {message} at {rest}")
}

struct Members<'a, 'json> {
    /// The keys of the objects around, each with a point after it.
    path: &'a mut String,
    depth: usize,
    each: EachMember<'a, 'json>,
}

impl<'json> Members<'_, 'json> {
    fn read(self, object: &'json str) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(object);
        parser.deserialize_map(self).and_then(|()| parser.end())
    }
}

/// Borrowed, unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'json> Visitor<'json> for Members<'_, 'json> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'json>>(self, mut map: M) -> Result<(), M::Error> {
        let around = self.path.len();
        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            if around + key.len() > MAX_KEY_BYTES {
                continue;
            }
            let is_object = value.get().starts_with('{');
            // Most members are in no other object and hold none, and so need no path.
            if around == 0 && !is_object {
                (self.each)(&key, value.get());
                continue;
            }
            self.path.truncate(around);
            self.path.push_str(&key);
            (self.each)(self.path, value.get());
            if is_object && self.depth < MAX_DEPTH {
                self.path.push('.');
                let inner = Members { path: self.path, depth: self.depth + 1, each: self.each };
                inner.read(value.get()).map_err(serde::de::Error::custom)?;
            }
        }
        Ok(())
    }
}

struct Items<'a, 'json>(&'a mut dyn FnMut(usize, &'json str));

impl<'json> Visitor<'json> for Items<'_, 'json> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<S: SeqAccess<'json>>(self, mut items: S) -> Result<usize, S::Error> {
        let mut count = 0;
        while let Some(item) = items.next_element::<&RawValue>()? {
            (self.0)(count, item.get());
            count += 1;
        }
        Ok(count)
    }
}
