//! The command line: it parses the arguments, calls the runtime, prints, and sets the exit status.

mod command;
mod completions;
mod console;
mod design;
mod flags;
mod footprint;
mod groups;
mod host;
mod load;
mod manual;
mod owner;
mod run;
mod start;
mod stock;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use gatefold_lang::Report;
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::ErrorKind;
use command::{Cli, Command};
use console::print_line;
use gatefold_runtime::events;

/// Runs the `gatefold` command. It takes over the process, so only the binary and its fuzzer call it.
#[doc(hidden)]
pub fn command_line(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    events::observe(console::show_event);
    let outcome = run(Cli::parse_from(words).command);
    gatefold_store::interruption::stop_if_interrupted();
    outcome.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<()> {
    if command.may_hold_keys() {
        forbid_core_dumps()?;
    }
    footprint::of_command(&command).check()?;
    match command {
        Command::Run(args) => run::run(&args),
        Command::Jobs => start::jobs(),
        Command::New { file } => start::new(&file),
        Command::Check(args) => design::check(&args),
        Command::Plan(args) => design::plan(&args),
        Command::Build(args) => design::build(&args),
        Command::Load(args) => load::load(&args),
        Command::Provision(args) => host::provision(&args),
        Command::Seal(args) => owner::seal(&args),
        Command::Exec(args) => host::exec(&args),
        Command::Open(args) => owner::open(&args),
        Command::Tasks(args) => host::tasks(&args),
        Command::Fingerprint { key } => host::fingerprint(&key),
        Command::Doctor => start::doctor(),
        Command::Completions { shell } => completions::completions(shell),
        Command::Man(args) => manual::man(&args),
    }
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

fn fail(error: &anyhow::Error) -> ExitCode {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    match error.downcast_ref::<Report>() {
        Some(report) if in_colour => print_line(report.coloured()),
        Some(report) => print_line(report),
        None => print_line(format_args!("error: {error:#}")),
    }
    ExitCode::from(match ErrorKind::of(error) {
        ErrorKind::Job | ErrorKind::Failed => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Verification => 3,
    })
}
