//! Turns a struct's flags into clap's arguments, and clap's matches back into that struct.

use std::ffi::{OsStr, OsString};

use clap::builder::{
    OsStringValueParser, PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, Error, ValueHint};
use gatefold_tools::flags::{FlagSpec, Flags, Kind};

/// Adds an argument for each flag of `T`.
pub fn declare<T: Flags>(command: Command) -> Command {
    command.args(T::specs().into_iter().map(argument::<T>))
}

/// Applies the flags that the user gave, in the order that they were given.
pub fn read<T: Flags>(matches: &ArgMatches) -> T {
    let mut given = Vec::new();
    for flag in T::specs() {
        if matches.value_source(id(&flag)) == Some(ValueSource::CommandLine) {
            let places = matches.indices_of(id(&flag)).into_iter().flatten();
            let values = places.zip(matches.get_raw(id(&flag)).into_iter().flatten());
            let value_of = |raw| if flag.kind == Kind::Switch { OsStr::new("") } else { raw };
            given.extend(values.map(|(place, raw)| (place, flag.name, value_of(raw))));
        }
    }
    given.sort_by_key(|&(place, ..)| place);
    let mut options = T::default();
    for (_, name, value) in given {
        options.set(name, value).and_then(Result::ok).expect("the parser has tried this value");
    }
    options
}

/// The name of a positional argument has spaces, which completion scripts do not allow in an id.
fn id(flag: &FlagSpec) -> &'static str {
    if flag.name.starts_with('-') { flag.name } else { flag.placeholder }
}

fn argument<T: Flags>(flag: FlagSpec) -> Arg {
    let FlagSpec { name, kind, .. } = flag;
    let arg = Arg::new(id(&flag))
        .long(flag.long.unwrap_or(name).strip_prefix("--"))
        .short(name.strip_prefix('-').and_then(|letter| letter.parse::<char>().ok()))
        .help(flag.help.into_owned())
        .help_heading(flag.heading)
        .hide(flag.is_hidden)
        .required(flag.is_required)
        .requires_all(flag.requires)
        .conflicts_with_all(flag.conflicts);
    let arg = match kind {
        Kind::Switch => return arg.action(ArgAction::SetTrue),
        Kind::Word | Kind::Choice(_) => arg,
        Kind::Text => arg.allow_hyphen_values(true),
        Kind::Path(_) => arg.value_hint(ValueHint::AnyPath),
    };
    let check = move |value: OsString| {
        T::default().set(name, &value).expect("the flag is its own").map(|()| value)
    };
    arg.value_name(flag.placeholder)
        .num_args(1..=if flag.takes_many { usize::MAX } else { 1 })
        .action(if flag.repeats { ArgAction::Append } else { ArgAction::Set })
        .default_value(flag.default)
        .value_parser(Checked { kind, parser: OsStringValueParser::new().try_map(check) })
}

/// Tries a value on the flag itself. For an empty path or an unknown choice, clap words the error.
#[derive(Clone)]
struct Checked<P> {
    kind: Kind,
    parser: P,
}

impl<P: TypedValueParser> TypedValueParser for Checked<P> {
    type Value = P::Value;

    fn parse_ref(&self, cmd: &Command, arg: Option<&Arg>, raw: &OsStr) -> Result<P::Value, Error> {
        if let Kind::Path(_) = self.kind {
            PathBufValueParser::new().parse_ref(cmd, arg, raw)?;
        }
        self.parser.parse_ref(cmd, arg, raw).map_err(|error| {
            let choices = self.possible_values().map(PossibleValuesParser::new);
            choices.and_then(|choices| choices.parse_ref(cmd, arg, raw).err()).unwrap_or(error)
        })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let Kind::Choice(choices) = self.kind else { return None };
        Some(Box::new(choices.iter().map(|&(word, help)| match help {
            "" => PossibleValue::new(word),
            _ => PossibleValue::new(word).help(help),
        })))
    }
}
