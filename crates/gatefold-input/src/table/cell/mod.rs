//! A table's values, whatever its format, and what they mean as numbers, times and fields.
//!
//! A value that suits its field is read without allocating, unless it is text that is not in NFC.

mod bare;
mod calendar;
mod field;
pub(super) mod lanes;
mod number;
mod of_float;
mod quick;
mod shortest;
mod spelling;
mod time;
mod to_float;
mod variant;
mod written_number;
mod written_time;

use half::f16;

pub(super) use bare::Bare;
pub(super) use calendar::{DAY, TIME_RANGE, days_since_1970, time_range};
pub(super) use field::{kmer, listed_text, pattern, quick_pattern, text, truth};
pub(super) use number::{Number, POWERS_OF_TEN};
pub(super) use quick::Written;
pub(super) use shortest::{Float, places_for};
pub(super) use spelling::{Evidence, Spelling};
pub(super) use variant::variant;
pub(super) use written_number::WrittenNumber;
pub(super) use written_time::WrittenTime;

use crate::error::{ENCODING_HINT, quoted};

/// What spreadsheets, R, pandas, databases, logs, statistics offices and people write for a missing value, in any case.
const MISSING: &[&str] = &[
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "\\n",
    "-", "--", "\u{2013}", "\u{2014}", "?", ".", "..", "...", "\u{2026}", ":",
];

/// One value, as its file stores it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Null,
    /// From a format that has only text, and so spells out a missing value too.
    Written(&'a [u8]),
    /// From a format that tells text from numbers and nulls.
    String(&'a [u8]),
    /// A JSON number.
    Literal(&'a [u8]),
    Bool(bool),
    /// Digits, and how many of them are decimal places.
    Scaled(i128, i32),
    Half(f16),
    Single(f32),
    Double(f64),
    /// Seconds since 1970, and the attoseconds after them.
    Time(i64, u64),
    /// A day, as the seconds from 1970 to its start.
    Date(i64),
    /// An item of a list that has this many, where the column's first list has the second number.
    Ragged(usize, usize),
    /// A value of a type that no field has, such as "a list".
    Other(&'static str),
    /// A spreadsheet's error, by a name such as `#DIV/0!`.
    Error(&'a [u8]),
}

/// How many attoseconds a second has. No format has a finer unit.
const ATTOSECONDS: i64 = 10i64.pow(18);

impl Cell<'_> {
    /// The time that lies so many ticks after 1970, with this many ticks in a second.
    #[inline]
    pub(super) fn of_ticks(ticks: i64, per_second: i64) -> Cell<'static> {
        let fraction = ticks.rem_euclid(per_second) * (ATTOSECONDS / per_second);
        Cell::Time(ticks.div_euclid(per_second), fraction as u64)
    }

    /// Whether it stands for no value, in a column that is not read as text.
    pub(super) fn is_missing(self) -> bool {
        match self {
            Cell::Null => true,
            Cell::Written(text) | Cell::String(text) => {
                let text = text.trim_ascii();
                !text.last().is_some_and(u8::is_ascii_digit)
                    && MISSING.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
            }
            Cell::Half(float) => float.is_nan(),
            Cell::Single(float) => float.is_nan(),
            Cell::Double(float) => float.is_nan(),
            _ => false,
        }
    }

    /// Its exact value, unless it is missing. A binary float counts as its shortest decimal.
    #[inline]
    pub(super) fn number(self, spelling: &Spelling) -> Result<Option<Number>, String> {
        let number = match self {
            Cell::Written(text) | Cell::String(text) => WrittenNumber::read(text, spelling)?,
            Cell::Literal(text) => WrittenNumber::plain(text),
            Cell::Bool(truth) => Some(Number::scaled(truth.into(), 0)),
            Cell::Scaled(digits, places) => Some(Number::scaled(digits, places)),
            Cell::Half(float) => Number::of_half(float),
            Cell::Single(float) => Number::of_float(float),
            Cell::Double(float) => Number::of_float(float),
            Cell::Null | Cell::Time(..) | Cell::Date(_) | Cell::Ragged(..) | Cell::Other(_) => None,
            Cell::Error(_) => None,
        };
        if number.is_some() || self.is_missing() { Ok(number) } else { Err(self.is_no("number")) }
    }

    /// Its text, for a `Text` field or a message.
    fn spell(self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        match self {
            Cell::Null => Ok(()),
            Cell::Written(text) | Cell::String(text) | Cell::Literal(text) | Cell::Error(text) => {
                out.write_all(text)
            }
            Cell::Bool(truth) => write!(out, "{truth}"),
            Cell::Scaled(digits, places) => write!(out, "{}", Number::scaled(digits, places)),
            Cell::Half(float) => match Number::of_half(float) {
                Some(number) => write!(out, "{number}"),
                None => write!(out, "{float}"),
            },
            // A precision makes Rust print a whole float's own digits, and not the shortest.
            Cell::Single(float) if Number::of_whole(float.into()).is_some() => {
                write!(out, "{float:.1}")
            }
            Cell::Double(float) if Number::of_whole(float).is_some() => write!(out, "{float:.1}"),
            Cell::Single(float) => write!(out, "{float:?}"),
            Cell::Double(float) => write!(out, "{float:?}"),
            Cell::Time(seconds, _) | Cell::Date(seconds) => {
                match (self, calendar::civil(seconds)) {
                    (_, None) => write!(out, "{seconds}"),
                    (Cell::Time(_, 0), Some(civil)) => write!(out, "{civil}Z"),
                    (Cell::Time(_, mut fraction), Some(civil)) => {
                        let mut places = ATTOSECONDS.ilog10() as usize;
                        while fraction.is_multiple_of(10) {
                            (fraction, places) = (fraction / 10, places - 1);
                        }
                        write!(out, "{civil}.{fraction:0places$}Z")
                    }
                    (_, Some(civil)) => write!(out, "{}", civil.date()),
                }
            }
            Cell::Ragged(length, _) => write!(out, "a list of {length}"),
            Cell::Other(what) => write!(out, "{what}"),
        }
    }

    pub(super) fn spelled(self) -> Vec<u8> {
        let mut text = Vec::new();
        self.spell(&mut text).expect("a vector takes any text");
        text
    }

    /// Its text in quotes, for a message.
    pub(super) fn shown(self) -> String {
        quoted(&self.spelled())
    }

    /// Says that it is missing, and how that was spelled.
    pub(super) fn absence(self) -> String {
        match self.spelled().trim_ascii() {
            [] => "the value is missing".to_owned(),
            text => format!("the value is missing ({})", quoted(text)),
        }
    }

    /// Says that it is not a `kind` of value, and what it is instead where that helps.
    #[cold]
    fn is_no(self, kind: &str) -> String {
        let (shown, spelled) = (self.shown(), self.spelled());
        let Ok(text) = str::from_utf8(&spelled) else {
            return format!("{shown} is invalid UTF-8; {ENCODING_HINT}");
        };
        let text = text.trim();
        match self {
            Cell::Ragged(length, first) => format!(
                "the list has length {length}, but the column's first has length {first}; \
                 lists are read only if all are equally long"
            ),
            Cell::Other(what) => format!("the value is {what}, a type that no field has"),
            Cell::Error(_) => super::workbook::explain_error(text),
            _ if text == "∞" || text.parse().is_ok_and(f64::is_infinite) => {
                format!("{shown} is not a finite number")
            }
            _ => format!("{shown} is not a {kind}"),
        }
    }
}
