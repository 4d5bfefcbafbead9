//! Parsers for the values of flags.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

/// The words that a flag takes, each with its help, which may be empty.
pub type Choices = &'static [(&'static str, &'static str)];

/// A type whose values are a few fixed words. [`choices!`](crate::choices) defines one.
pub trait Choice: FromStr<Err = String> {
    /// Those words.
    const CHOICES: Choices;
}

/// Parses a value with `FromStr`, and keeps that parser's own words for what is wrong.
pub fn parse<V: FromStr<Err: ToString>>(value: &OsStr) -> Result<V, String> {
    value.to_str().ok_or("it is not UTF-8")?.parse().map_err(|error: V::Err| error.to_string())
}

/// Parses a path, which need not be UTF-8.
pub fn parse_path(value: &OsStr) -> Result<PathBuf, String> {
    if value.is_empty() { Err("a path cannot be empty".to_owned()) } else { Ok(value.into()) }
}

/// Parses a whole number that must lie in a range.
pub fn parse_in_range(value: &OsStr, range: RangeInclusive<u32>) -> Result<u32, String> {
    let number: i64 = parse(value)?;
    let within = u32::try_from(number).ok().filter(|number| range.contains(number));
    within.ok_or_else(|| format!("{number} is not in {range:?}"))
}

/// Defines an enum whose variants are the words that an option takes, as in
/// `Jsonl = "jsonl" | "ndjson"`. A variant's doc comment is its help, and words after the first are
/// aliases that help does not show.
#[macro_export]
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[doc = $help:literal])? $variant:ident = $word:literal $(| $alias:literal)*,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        $visibility enum $name {
            $(#[doc = concat!("`", $word, "`.", $($help)?)] #[serde(rename = $word)] $variant,)+
        }

        impl $crate::flags::Choice for $name {
            const CHOICES: $crate::flags::Choices =
                &[$(($word, concat!($($help)?).trim_ascii()),)+];
        }

        impl $name {
            /// The word that stands for it.
            pub fn name(self) -> &'static str {
                <Self as $crate::flags::Choice>::CHOICES[self as usize].0
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<$name, String> {
                match word {
                    $($word $(| $alias)* => Ok($name::$variant),)+
                    _ => Err(format!("the possible values are {}", [$($word),+].join(", "))),
                }
            }
        }
    };
}
