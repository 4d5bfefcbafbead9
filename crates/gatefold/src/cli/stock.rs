//! Gathers the stock jobs' flags into the parser. The job that is named parses their values.

use clap::builder::OsStringValueParser;
use clap::{Arg, ArgMatches, Command, Error};
use gatefold_stock::{JOBS, StockOptions, all_flags};
use gatefold_tools::{FlagSpec, FlagValue};

use super::flags::{Group, given, parsed_argument};

impl Group for StockOptions {
    fn declare(command: Command) -> Command {
        let flags = all_flags(JOBS).into_iter();
        command.args(flags.map(|(flag, help)| argument(flag, help).help_heading("Stock jobs")))
    }

    fn read(matches: &ArgMatches) -> Result<StockOptions, Error> {
        Ok(read(matches, all_flags(JOBS)))
    }
}

/// The flags with which `open` sends a job's side outputs to other files.
#[derive(Default)]
pub struct Redirects {
    pub options: StockOptions,
}

impl Group for Redirects {
    fn declare(command: Command) -> Command {
        command.args(side_output_flags().map(|(flag, help)| {
            argument(flag, format!("{help}, not to the one that `seal` was given"))
        }))
    }

    fn read(matches: &ArgMatches) -> Result<Redirects, Error> {
        Ok(Redirects { options: read(matches, side_output_flags()) })
    }
}

fn side_output_flags() -> impl Iterator<Item = (FlagSpec, String)> {
    all_flags(JOBS).into_iter().filter(|(flag, _)| matches!(flag.value, FlagValue::OutputFile(_)))
}

fn argument(flag: FlagSpec, help: String) -> Arg {
    parsed_argument(flag, OsStringValueParser::new()).help(help)
}

fn read(matches: &ArgMatches, flags: impl IntoIterator<Item = (FlagSpec, String)>) -> StockOptions {
    let mut options = StockOptions::default();
    for (flag, value) in given(matches, flags.into_iter().map(|(flag, _)| flag), |&flag| flag) {
        options.push(flag, value);
    }
    options
}
