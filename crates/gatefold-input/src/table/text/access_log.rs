//! The common and the combined format of Apache's and nginx's access logs:
//!
//! ```text
//! [vhost] host[, proxy...] ident user [time] "request" status bytes ["referer" "agent"] [more...]
//! ```

use super::blanks;
use super::fields::{Copied, Fields};

const COMMON: [&str; 7] = ["host", "ident", "user", "time", "request", "status", "bytes"];
const COMBINED: [&str; 2] = ["referer", "agent"];

/// What one log's lines have beyond the common format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LogFormat {
    has_vhost: bool,
    is_combined: bool,
}

impl LogFormat {
    /// The format of a line, if it is an entry.
    pub(super) fn of(line: &[u8]) -> Option<LogFormat> {
        let (mut fields, mut unescaped) = (Copied::new(), Vec::new());
        let has_vhost = split_entry(line, &mut fields, &mut unescaped)?;
        let common = LogFormat { has_vhost, is_combined: false }.least_fields();
        let fields = fields.view();
        let is_combined = fields.is_quoted(common) && fields.is_quoted(common + 1);
        Some(LogFormat { has_vhost, is_combined })
    }

    /// How many fields the common format's part of a line has.
    pub(super) fn least_fields(self) -> usize {
        usize::from(self.has_vhost) + COMMON.len()
    }

    /// The names of a line's first fields.
    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        let combined = COMBINED.into_iter().filter(move |_| self.is_combined);
        self.has_vhost.then_some("vhost").into_iter().chain(COMMON).chain(combined)
    }

    /// Splits a line, and returns whether it is an entry in this format.
    pub(super) fn split(self, line: &[u8], fields: &mut Copied, unescaped: &mut Vec<u8>) -> bool {
        if split_entry(line, fields, unescaped) != Some(self.has_vhost) {
            return false;
        }
        let (common, fields) = (self.least_fields(), fields.view());
        !self.is_combined
            || fields.len() == common
            || (fields.is_quoted(common) && fields.is_quoted(common + 1))
    }
}

/// Splits an entry, and returns whether it starts with a virtual host.
fn split_entry(line: &[u8], fields: &mut Copied, unescaped: &mut Vec<u8>) -> Option<bool> {
    fields.clear();
    let line = line.trim_ascii();
    let time = memchr::memchr_iter(b'[', line).find(|&at| is_time(&line[at..]))?;
    let has_vhost = push_client(line[..time].strip_suffix(b" ")?, fields)?;
    let first = fields.len();
    blanks::push_fields(&line[time..], fields, unescaped);
    is_request(fields.view(), first).then_some(has_vhost)
}

/// Whether a text starts as `[10/Oct/2000:` does.
fn is_time(text: &[u8]) -> bool {
    matches!(text, [b'[', _, _, b'/', _, _, _, b'/', _, _, _, _, b':', ..])
}

/// Adds the fields before the time. A user's name may have spaces, and so has a list of hosts.
fn push_client(text: &[u8], fields: &mut Copied) -> Option<bool> {
    let (first, rest) = split_hosts(text)?;
    fields.push(first);
    let (has_vhost, rest) = match split_hosts(rest) {
        Some((second, rest)) if is_address(second) && rest.contains(&b' ') => {
            fields.push(second);
            (true, rest)
        }
        _ => (false, rest),
    };
    let (ident, user) = rest.split_at(memchr::memchr(b' ', rest)?);
    let user = &user[1..];
    // Otherwise the spaces come from fields that the format does not have.
    let is_name = !user.contains(&b' ')
        || (ident == b"-" && !user.split(|&byte| byte == b' ').any(|word| word == b"-"));
    fields.push(ident);
    fields.push(user);
    is_name.then_some(has_vhost)
}

/// The first host with any that follow it after commas, and the rest.
fn split_hosts(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = (1..text.len()).find(|&at| text[at] == b' ' && text[at - 1] != b',')?;
    Some((&text[..end], &text[end + 1..]))
}

fn is_address(text: &[u8]) -> bool {
    text == b"localhost" || text.iter().any(|byte| b".:".contains(byte))
}

/// Whether the fields from the time on are a quoted request, a status and a size.
fn is_request(fields: Fields, time: usize) -> bool {
    let field = |at: usize| fields.written(time + at).map_or(&[][..], |field| field.text());
    let is_digits = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    // Where a server was stopped while it wrote, a quote stays open or a second time follows.
    let is_torn = |at: usize| {
        let text = field(at);
        let is_time = text.get(2) == Some(&b'/') && text.get(11) == Some(&b':');
        !fields.is_quoted(time + at) && (text.starts_with(b"\"") || is_time)
    };
    fields.is_quoted(time + 1)
        && field(2).len() == 3
        && is_digits(field(2))
        && (field(3) == b"-" || is_digits(field(3)))
        && !(4..fields.len() - time).any(is_torn)
}
