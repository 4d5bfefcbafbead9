//! Options as data. Each is defined once, beside the typed field that it sets. The command line makes
//! its parser, help and completions from these definitions, and the library looks them up by name.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// One option of a `T`.
pub struct Flag<T> {
    /// How a user gives it.
    pub spec: FlagSpec,
    /// Sets it from its value, which is empty for a switch; or says what is wrong with the value.
    pub set: fn(&mut T, &OsStr) -> Result<(), String>,
}

/// What a user sees of an option.
#[derive(Clone, Copy, Debug)]
pub struct FlagSpec {
    /// With its dashes, as in `--table` or `-k`.
    pub name: &'static str,
    /// What follows the name.
    pub value: FlagValue,
    /// One line of help.
    pub help: &'static str,
    /// Whether it may be given more than once.
    pub repeats: bool,
    /// The default that help shows. The default of the options' type must agree with it.
    pub default: Option<&'static str>,
}

/// What an option takes. Each kind has the name that help shows for the value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlagValue {
    /// Nothing: it is a switch.
    None,
    /// A number or another short value.
    Word(&'static str),
    /// Any text, which may start with a dash.
    Text(&'static str),
    /// The path of a file that is read.
    InputFile(&'static str),
    /// The path of a file that is written.
    OutputFile(&'static str),
    /// One of these words, each with its help.
    Choice(&'static str, &'static [(&'static str, &'static str)]),
}

impl<T> Flag<T> {
    /// One that may be given once.
    pub const fn new(
        name: &'static str,
        value: FlagValue,
        help: &'static str,
        set: fn(&mut T, &OsStr) -> Result<(), String>,
    ) -> Flag<T> {
        Flag { spec: FlagSpec { name, value, help, repeats: false, default: None }, set }
    }

    /// The same, but it may be given again.
    pub const fn repeated(mut self) -> Flag<T> {
        self.spec.repeats = true;
        self
    }

    /// The same, with a default for help to show.
    pub const fn with_default(mut self, default: &'static str) -> Flag<T> {
        self.spec.default = Some(default);
        self
    }
}

/// Parses an option's value, with the parser's own words for what is wrong.
pub fn parse_flag<V: std::str::FromStr<Err: ToString>>(value: &OsStr) -> Result<V, String> {
    value.to_str().ok_or("it is not UTF-8")?.parse().map_err(|error: V::Err| error.to_string())
}

/// Parses a path, which need not be UTF-8.
pub fn parse_path(value: &OsStr) -> Result<PathBuf, String> {
    if value.is_empty() { Err("a path cannot be empty".to_owned()) } else { Ok(value.into()) }
}

/// Parses a whole number that must lie in a range.
pub fn parse_in_range(value: &OsStr, range: RangeInclusive<u32>) -> Result<u32, String> {
    let number: i64 = parse_flag(value)?;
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

        impl $name {
            /// Each word, with its help.
            pub const CHOICES: &[(&str, &str)] = &[$(($word, concat!($($help)?).trim_ascii()),)+];

            /// The word that stands for it.
            pub fn name(self) -> &'static str {
                Self::CHOICES[self as usize].0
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
