//! Turns tables of `Flag`s into clap's arguments, and clap's matches back into typed options.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;

use clap::builder::{
    OsStringValueParser, PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches, ValueHint};
use gatefold_tools::{Flag, FlagSpec, FlagValue};

/// Typed options that several commands take.
pub trait Group: Sized {
    /// Adds their arguments to a command.
    fn declare(command: Command) -> Command;

    /// Reads them from what the user gave.
    fn read(matches: &ArgMatches) -> Result<Self, Error>;
}

/// Lets a derived parser flatten a [`Group`], whose own type knows nothing of clap.
pub struct Parsed<T>(pub T);

impl<T> Deref for Parsed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Group> Args for Parsed<T> {
    fn augment_args(command: Command) -> Command {
        T::declare(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::declare(command)
    }
}

impl<T: Group> FromArgMatches for Parsed<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        T::read(matches).map(Parsed)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        T::read(matches).map(|options| self.0 = options)
    }
}

/// An argument for each flag, under this heading of the help. Its id is its name without dashes.
pub fn arguments<T: Default + 'static>(
    heading: Option<&'static str>,
    flags: &[Flag<T>],
) -> impl Iterator<Item = Arg> {
    flags.iter().map(move |flag| argument(flag).help_heading(heading))
}

fn argument<T: Default + 'static>(flag: &Flag<T>) -> Arg {
    let set = flag.set;
    let check = move |value: OsString| set(&mut T::default(), &value).map(|()| value);
    parsed_argument(flag.spec, OsStringValueParser::new().try_map(check))
}

/// The argument for a flag whose values must pass this parser.
pub fn parsed_argument(flag: FlagSpec, parser: impl TypedValueParser<Value = OsString>) -> Arg {
    let FlagSpec { name, value, help, repeats, default } = flag;
    let arg = match name.strip_prefix("--") {
        Some(long) => Arg::new(long).long(long),
        None => Arg::new(id(name)).short(name.chars().nth(1)),
    };
    let arg = match value {
        FlagValue::None => return arg.help(help).action(ArgAction::SetTrue),
        FlagValue::Word(shown) | FlagValue::Choice(shown, _) => arg.value_name(shown),
        FlagValue::Text(shown) => arg.value_name(shown).allow_hyphen_values(true),
        FlagValue::InputFile(shown) | FlagValue::OutputFile(shown) => {
            arg.value_name(shown).value_hint(ValueHint::AnyPath)
        }
    };
    arg.help(help)
        .action(if repeats { ArgAction::Append } else { ArgAction::Set })
        .default_value(default)
        .value_parser(Checked { kind: value, parser })
}

fn id(name: &str) -> &str {
    name.trim_start_matches('-')
}

/// Applies the flags that the user gave, in the order that they were given.
pub fn apply<T>(matches: &ArgMatches, flags: &[Flag<T>], mut options: T) -> T {
    for (flag, value) in given(matches, flags, |flag| flag.spec) {
        (flag.set)(&mut options, value).expect("the parser has tried this value");
    }
    options
}

/// Each use of one of these flags, with its value, in the order that the user gave them.
pub fn given<F: Copy>(
    matches: &ArgMatches,
    flags: impl IntoIterator<Item = F>,
    spec: fn(&F) -> FlagSpec,
) -> impl Iterator<Item = (F, &OsStr)> {
    let mut given = Vec::new();
    for flag in flags {
        let id = id(spec(&flag).name);
        if matches.value_source(id) == Some(ValueSource::CommandLine) {
            let places = matches.indices_of(id).into_iter().flatten();
            let values = places.zip(matches.get_raw(id).into_iter().flatten());
            given.extend(values.map(|(place, value)| (place, flag, value)));
        }
    }
    given.sort_by_key(|&(place, ..)| place);
    given.into_iter().map(move |(_, flag, value)| {
        (flag, if spec(&flag).value == FlagValue::None { OsStr::new("") } else { value })
    })
}

/// Tries a value on the flag itself. For an empty path or an unknown choice, clap words the error.
#[derive(Clone)]
struct Checked<P> {
    kind: FlagValue,
    parser: P,
}

impl<P: TypedValueParser> TypedValueParser for Checked<P> {
    type Value = P::Value;

    fn parse_ref(&self, cmd: &Command, arg: Option<&Arg>, raw: &OsStr) -> Result<P::Value, Error> {
        if let FlagValue::InputFile(_) | FlagValue::OutputFile(_) = self.kind {
            PathBufValueParser::new().parse_ref(cmd, arg, raw)?;
        }
        self.parser.parse_ref(cmd, arg, raw).map_err(|error| {
            let choices = self.possible_values().map(PossibleValuesParser::new);
            choices.and_then(|choices| choices.parse_ref(cmd, arg, raw).err()).unwrap_or(error)
        })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let FlagValue::Choice(_, choices) = self.kind else { return None };
        Some(Box::new(possible_values(choices)))
    }
}

/// The words of a choice, each with its help if it has any.
pub fn possible_values(
    choices: &'static [(&'static str, &'static str)],
) -> impl Iterator<Item = PossibleValue> {
    choices.iter().map(|&(word, help)| match help {
        "" => PossibleValue::new(word),
        _ => PossibleValue::new(word).help(help),
    })
}
