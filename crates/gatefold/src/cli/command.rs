//! What every command is, and the steps that come before any of them.

use anyhow::{Context, Result};
use clap::ArgMatches;
use gatefold_runtime::Footprint;
use gatefold_tools::flags::Flags;
use rustix::process::{Resource, Rlimit, setrlimit};

use super::parser;

/// A command's arguments, and what it does with them.
pub trait Command: Flags {
    fn run(&self) -> Result<()>;

    /// Whether its results go to standard output, which then may not be one of its other files.
    fn prints_results(&self) -> bool {
        true
    }

    /// Whether it may come to hold a job's key or a device's.
    fn may_hold_keys(&self) -> bool {
        true
    }
}

/// A [`Command`] with its type erased, so that all can be in one list.
pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    pub declare: fn(clap::Command) -> clap::Command,
    pub run: fn(&ArgMatches) -> Result<()>,
}

pub const fn entry<C: Command>(name: &'static str, about: &'static str) -> Entry {
    Entry { name, about, declare: parser::declare::<C>, run: run::<C> }
}

fn run<C: Command>(matches: &ArgMatches) -> Result<()> {
    let command: C = parser::read(matches);
    if command.may_hold_keys() {
        forbid_core_dumps()?;
    }
    Footprint::of(&command).with_streams(command.prints_results()).check()?;
    command.run()
}

/// Keeps keys and plaintext out of the dumps of this process and of its tools.
fn forbid_core_dumps() -> Result<()> {
    let forbidden = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // A dump that is piped to a program ignores that limit.
    #[cfg(target_os = "linux")]
    let forbidden = forbidden.and_then(|()| {
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)
    });
    forbidden.context("cannot turn core dumps off")
}
