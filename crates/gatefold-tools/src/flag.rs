//! Options as data. Each is defined once, beside the typed field that it sets. The command line makes
//! its parser, help and completions from these definitions, and the library looks them up by name.

use std::ffi::OsStr;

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
        Flag { spec: FlagSpec { name, value, help, repeats: false }, set }
    }

    /// The same, but it may be given again.
    pub const fn repeated(mut self) -> Flag<T> {
        self.spec.repeats = true;
        self
    }
}

/// Parses an option's value, with the parser's own words for what is wrong.
pub fn parse_flag<V: std::str::FromStr<Err: ToString>>(value: &OsStr) -> Result<V, String> {
    value.to_str().ok_or("it is not UTF-8")?.parse().map_err(|error: V::Err| error.to_string())
}
