//! The flags that send tasks to a cluster.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

/// The arguments that the user gave, as opposed to defaults. It must be its command's first field,
/// because each later one takes its values away.
#[derive(Default)]
pub struct Given(pub Vec<Argument>);

pub struct Argument {
    /// Its field's name.
    pub id: String,
    pub values: Vec<OsString>,
}

impl FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Given, clap::Error> {
        let ids = matches.ids().map(clap::Id::as_str);
        // Groups have the names of their structs.
        let mut ids: Vec<&str> = ids.filter(|id| !id.starts_with(char::is_uppercase)).collect();
        ids.retain(|id| matches.value_source(id) == Some(ValueSource::CommandLine));
        ids.sort_unstable();
        let argument = |id: &str| Argument {
            id: id.to_owned(),
            values: matches.get_raw(id).into_iter().flatten().map(OsString::from).collect(),
        };
        Ok(Given(ids.into_iter().map(argument).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Given::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
